"""Which nucleus a stroke is meant for: 0 stands for a new one. `depth` is how many slices a drawing may skip."""

import numpy as np
from numpy.typing import NDArray

from morula.arrays import Voxels
from morula.errors import MorulaError
from morula.images import Labels
from morula.images.regions import brushed, enclosed, region_around

OUTLINED_SHARE = 0.3
"""An outline is a nucleus's if they share this much of the larger one's area."""

Stroke = NDArray[np.float64]


def brush_owner(labels: Labels, selected: int, z: int, path: Stroke, radius: float, depth: float) -> int:
    """The selected nucleus if the stroke touches it; else the one where it starts; else the selected one if nearby."""
    region, mask = brushed(labels.shape, z, path, radius + 1)
    if selected and selected in labels.read(region)[0][mask]:
        return selected
    return int(_column(labels, z, path[0], 0).sum()) or selected * (selected in _column(labels, z, path[0], depth))


def eraser_owner(labels: Labels, selected: int, z: int, path: Stroke, radius: float) -> int:
    """The selected nucleus if the stroke covers any of it; else the one that it covers most of."""
    region, mask = brushed(labels.shape, z, path, radius)
    under = labels.read(region)[0][mask]
    found, counts = np.unique(under[under != 0], return_counts=True)
    if not len(found):
        raise MorulaError("There is no nucleus under the eraser.")
    return selected if selected in found else int(found[counts.argmax()])


def outline_owner(labels: Labels, selected: int, z: int, path: Stroke, depth: float) -> int:
    """The nucleus that the outline goes round; else the selected one if that is at or near the outline's middle."""
    region, mask = enclosed(labels.shape, z, path)
    under, plane = labels.read(region)[0][mask], labels.read((region[0], *labels.region[1:]))
    found, counts = np.unique(under[under != 0], return_counts=True)
    shares = {int(label): n / max(under.size, (plane == label).sum()) for label, n in zip(found, counts, strict=True)}
    if (best := max(shares, key=shares.__getitem__, default=0)) and shares[best] >= OUTLINED_SHARE:
        return selected if shares.get(selected, 0) >= OUTLINED_SHARE else best
    return selected * (selected in _column(labels, z, path.mean(axis=0), depth))


def _column(labels: Labels, z: int, point: Stroke, depth: float) -> Voxels:
    return labels.read(region_around(labels.shape, [(z, *point)], (depth, 0, 0)))
