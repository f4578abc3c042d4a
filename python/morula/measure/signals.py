"""A signal's intensity in each nucleus."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.arrays import Floats
from morula.images import Labels, Region, Volume, VoxelSize
from morula.measure.background import background_level, cut_edges
from morula.measure.voxel_runs import Runs

Shift = tuple[int, int]
"""A shift in pixels: the signal's camera sees at (y, x) + shift what the histone camera sees at (y, x)."""

INTENSITIES = ["mean", "total", "net", "saturated"]
CYTOPLASM_UM = 8.0
"""How far the box is grown beyond the nuclei, so that its corners are outside a signal in the cytoplasm."""
LEAST_SEEN = 0.5
"""The share of a nucleus that must be in the signal's frame."""
LOWEST_CEILING = 255
"""A frame whose highest value is below so many counts is dim, however many voxels have it."""
SATURATED_VOXELS, SATURATED_SHARE = 5, 0.01
"""A nucleus with so many voxels, and such a share of them, at the frame's highest value has reached the ceiling."""


def measure_signal(labels: Labels, signal: Volume, shift: Shift, voxel_size: VoxelSize) -> Floats:
    """For each label in order: the label, its mean, total, mean less the background, and saturated share."""
    whole = Runs(labels.voxels)
    z, y, x = labels.offset
    moved = replace(labels, offset=(z, y + shift[0], x + shift[1]))
    region = surroundings(moved, round(CYTOPLASM_UM / voxel_size[1]), round(CYTOPLASM_UM / voxel_size[2]))
    visible, means, background = moved.read(region), np.full(len(whole.labels), np.nan), np.nan
    saturated = means.copy()
    if len(whole.labels) and visible.size:
        image, seen = signal.read(region), Runs(visible)
        rows = np.searchsorted(whole.labels, seen.labels)
        means[rows] = np.where(seen.voxel_counts >= LEAST_SEEN * whole.voxel_counts[rows], seen.mean_of(image), np.nan)
        background = background_level(image, visible, cut_edges(moved))
        saturated[rows] = _saturated_shares(image, seen)
    return np.column_stack([whole.labels, means, means * whole.voxel_counts, means - background, saturated])


def surroundings(labels: Labels, margin_y: int, margin_x: int) -> Region:
    """The labels' box with a margin of so many pixels, cut to the frame."""
    z, y, x = (
        slice(min(max(part.start - margin, 0), size), min(max(part.stop + margin, 0), size))
        for part, margin, size in zip(labels.region, (0, margin_y, margin_x), labels.shape, strict=True)
    )
    return z, y, x


def _saturated_shares(image: NDArray[Any], nuclei: Runs) -> Floats:
    """A file's type does not tell its camera's ceiling, such as 4,095; but noise never repeats its highest value."""
    ceiling = image.max()
    if not ceiling >= LOWEST_CEILING or np.count_nonzero(at_ceiling := image == ceiling) < SATURATED_VOXELS:
        return np.zeros(len(nuclei.labels))
    shares = nuclei.mean_of(at_ceiling)
    return shares * (shares >= np.maximum(SATURATED_SHARE, SATURATED_VOXELS / nuclei.voxel_counts))
