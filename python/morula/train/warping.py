"""Scenes cut from labelled frames: turned in the plane, scaled and grid-warped. Flips are added to each patch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from morula.images import Labels, Shape
from morula.networks.boxes import whole
from morula.segment.model_input import ModelInput
from morula.segment.resampling import resample_labels
from morula.train.batches import Example
from morula.train.labelled import LabelledFrame

KEPT_VOXELS = 500_000_000
"""Of all frames together, at two bytes each. Past their share, frames are cut down to the box around their nuclei."""
PLACES = 2000
"""Centres for scenes, drawn once for each frame."""
PLACE_SHARES = (0.75, 0.15, 0.1)
"""Of those centres: in a nucleus; in something bright that is not one; anywhere."""
WARP_KNOTS = 5
WARP_SHARE = 0.02
"""Standard deviation of a knot's displacement, as a share of the scene's width."""
SCALE_SPREAD = 0.1
NOISE = 0.08
"""At most; its standard deviation is a share of a nucleus's brightness."""


@dataclass(frozen=True, eq=False)
class Source:
    """A labelled frame on a model's grid."""

    image: NDArray[np.float16]
    labels: Labels
    places: NDArray[np.intp]


def load_source(frame: LabelledFrame, expects: ModelInput, patch: Shape, frames: int) -> Source:
    """One of `frames` frames that are held in memory together."""
    with frame.prepared(expects) as (prepared, truth):
        labels = Labels.from_array(resample_labels(truth.read(), prepared.steps))
        z, y, x = whole(prepared.shape)
        if np.prod(prepared.shape) * frames > KEPT_VOXELS:
            z, y, x = (
                slice(max(part.start - side // 2, 0), min(part.stop + side // 2, size))
                for part, side, size in zip(labels.region, patch, prepared.shape, strict=True)
            )
        image, voxels = prepared.read((z, y, x)), labels.read((z, y, x))
    rng = np.random.default_rng(0)
    sample = rng.integers(image.size, size=100 * PLACES)
    stray = np.maximum(image.ravel()[sample], 1e-3) ** 2 * (voxels.ravel()[sample] == 0) + 1e-9
    inside = np.flatnonzero(voxels) if voxels.any() else sample
    counts = [round(share * PLACES) for share in PLACE_SHARES]
    places = [rng.choice(inside, counts[0]), rng.choice(sample, counts[1], p=stray / stray.sum()), sample[: counts[2]]]
    centres = np.column_stack(np.unravel_index(np.concatenate(places), image.shape))
    return Source(np.clip(image, -1e4, 1e4).astype(np.float16), Labels.from_array(voxels), centres)


def warped_example(sources: Sequence[Source], shape: Shape, rng: Generator) -> Example:
    """A new scene. What lies outside its frame is background."""
    source = sources[int(rng.integers(len(sources)))]
    z, y, x = rng.choice(source.places)
    first = int(np.clip(z - shape[0] // 2, 0, max(len(source.image) - shape[0], 0)))
    points = _warped_plane(shape[1:], rng) + np.array([y, x])[:, None, None]
    low = np.maximum(np.floor(points.min(axis=(1, 2))), 0).astype(int)
    high = np.ceil(points.max(axis=(1, 2))).astype(int) + 1
    region = (slice(first, first + shape[0]), slice(low[0], high[0]), slice(low[1], high[1]))
    points -= low[:, None, None]

    image, labels = np.zeros(shape, np.float32), np.zeros(shape, source.labels.voxels.dtype)
    # Interpolation smooths the noise, which the network must learn to bear, so half the scenes go without it.
    smooth = rng.random() < 0.5
    planes = zip(source.image[region].astype(np.float32), source.labels.read(region), strict=True)
    for plane, (intensities, numbers) in enumerate(planes, start=max(shape[0] - len(source.image), 0) // 2):
        image[plane] = ndimage.map_coordinates(intensities, points, order=1 if smooth else 0)
        labels[plane] = ndimage.map_coordinates(numbers, points, order=0)
    image += rng.standard_normal(shape, np.float32) * np.float32(NOISE * rng.random() ** 2)
    renumbered = np.searchsorted(np.union1d(labels, [0]), labels).astype(np.uint32)
    return Example(image, renumbered)


def _warped_plane(shape: tuple[int, ...], rng: Generator) -> NDArray[np.float64]:
    """For each pixel of a scene's plane, the place that it shows, measured from the scene's centre."""
    sides = np.array(shape)[:, None, None]
    knots = rng.normal(0, WARP_SHARE, (2, WARP_KNOTS, WARP_KNOTS)) * sides
    warp = np.stack([ndimage.zoom(along, np.divide(shape, WARP_KNOTS), mode="nearest") for along in knots])
    angle = rng.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * rng.lognormal(0, SCALE_SPREAD)
    return np.tensordot(turn, np.indices(shape) - sides / 2 + warp, 1)
