"""Scenes cut from labelled frames: turned in the plane, scaled, grid-warped and degraded. Patches add flips."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from morula.images import Labels, Shape
from morula.networks.boxes import full_box
from morula.segment.model_input import ModelInput
from morula.segment.preparation import prepare
from morula.segment.resampling import interpolated, resample_labels
from morula.segment.size import zoom_for
from morula.simulate.microscope import wide_blur
from morula.train.batches import Example
from morula.train.labelled import LabelledFrame
from morula.train.unlabelled import unknown_places, without_scraps

KEPT_VOXELS = 500_000_000
"""The voxels that are held of all frames together, at two bytes each. Past their share, frames are cut down to the box
around their nuclei."""
PLACES = 2000
"""Centres for scenes, drawn once for each frame."""
PLACE_SHARES = (0.75, 0.15, 0.1)
"""The shares of those centres that lie in a nucleus; in something bright that is not one; anywhere."""
WARP_KNOTS = 5
WARP_SHARE = 0.02
"""Standard deviation of a knot's displacement, as a share of the scene's width."""
SCALE_SD = 0.1
ZOOMING_SCALE_SD = 0.19
"""Standard deviations of the logarithm of a scene's scale. The second is for a model that frames are zoomed for, since
their size is only estimated."""
STRETCH_SD = 0.1
"""The standard deviation of the logarithm of a further scale, along z alone."""
SMOOTH_SHARE = 0.65
"""The share of the scenes that are interpolated. That smooths the noise, which the network must learn to bear."""
LARGEST_VALUE = 1e4
"""Scaled intensities are clipped to this, which 16-bit floats can hold."""
NOISE = 0.3
"""The largest standard deviation of added noise, as a share of a nucleus's brightness."""
DEGRADED_SHARE = 0.2
"""This share of the scenes get each of: smoothing, haze, fading with depth, and another contrast."""


@dataclass(frozen=True, eq=False)
class WarpSource:
    """A labelled frame on a model's grid."""

    image: NDArray[np.float16]
    labels: Labels
    unknown: Labels
    """1 where there may be a nucleus without a label."""
    places: NDArray[np.intp]
    scale_sd: float


def load_source(frame: LabelledFrame, expects: ModelInput, patch: Shape, frames: int) -> WarpSource:
    """One of `frames` frames that are held in memory together."""
    with frame.opened() as (volume, truth):
        prepared = prepare(volume, frame.voxel_size, expects, zoom=zoom_for(frame.size_um, expects))
        labels = Labels.from_array(resample_labels(truth.read(), prepared.steps))
        z, y, x = full_box(prepared.shape)
        if np.prod(prepared.shape) * frames > KEPT_VOXELS:
            z, y, x = (
                slice(max(part.start - side // 2, 0), min(part.stop + side // 2, size))
                for part, side, size in zip(labels.region, patch, prepared.shape, strict=True)
            )
        image, voxels = prepared.scaled((z, y, x)), labels.read((z, y, x))
    unknown = np.isin(voxels, frame.guessed)
    voxels[unknown] = 0
    voxels = np.searchsorted(np.union1d(voxels, [0]), voxels).astype(np.uint32)
    if not frame.is_complete:
        voxels, scraps = without_scraps(voxels)
        unknown |= unknown_places(image, voxels, scraps)
    rng = np.random.default_rng(0)
    sample = rng.integers(image.size, size=100 * PLACES)
    stray = np.maximum(image.ravel()[sample], 1e-3) ** 2 * (voxels.ravel()[sample] == 0) + 1e-9
    inside = np.flatnonzero(voxels) if voxels.any() else sample
    counts = [round(share * PLACES) for share in PLACE_SHARES]
    places = [rng.choice(inside, counts[0]), rng.choice(sample, counts[1], p=stray / stray.sum()), sample[: counts[2]]]
    centres = np.column_stack(np.unravel_index(np.concatenate(places), image.shape))
    sd = ZOOMING_SCALE_SD if expects.nucleus_size_um else SCALE_SD
    masks = Labels.from_array(voxels), Labels.from_array(unknown.astype(np.uint8))
    return WarpSource(np.clip(image, -LARGEST_VALUE, LARGEST_VALUE).astype(np.float16), *masks, centres, sd)


def warped_example(source: WarpSource, shape: Shape, rng: Generator) -> Example:
    """A new scene. What lies outside its frame is background."""
    z, y, x = rng.choice(source.places)
    scale = rng.lognormal(0, source.scale_sd)
    heights = (np.arange(shape[0]) - (shape[0] - 1) / 2) * scale * rng.lognormal(0, STRETCH_SD)
    last = len(source.image) - 1
    heights += np.clip(z, min(heights[-1], last / 2), max(last - heights[-1], last / 2))
    shown = np.flatnonzero(np.abs(heights - last / 2) < len(source.image) / 2)
    points = _warped_plane(shape[1:], rng) * scale + np.array([y, x])[:, None, None]
    low = np.maximum(np.floor(points.min(axis=(1, 2))), 0).astype(int)
    high = np.ceil(points.max(axis=(1, 2))).astype(int) + 1
    first = max(int(heights[0]), 0)
    region = (slice(first, int(heights[-1]) + 2), slice(low[0], high[0]), slice(low[1], high[1]))
    heights, points = heights[shown] - first, points - low[:, None, None]

    def sampled(voxels: NDArray[Any], *, smooth: bool) -> NDArray[Any]:
        stack = np.zeros(shape, voxels.dtype)
        if voxels.any():
            planes = (
                interpolated(voxels, 0, heights)
                if smooth
                else voxels.take(np.rint(heights).astype(int), 0, mode="clip")
            )
            stack[shown] = [ndimage.map_coordinates(plane, points, order=1 if smooth else 0) for plane in planes]
        return stack

    image = sampled(source.image[region].astype(np.float32), smooth=rng.random() < SMOOTH_SHARE)
    labels, unknown = (sampled(mask.read(region), smooth=False) for mask in (source.labels, source.unknown))
    return Example(_degraded(image, rng), labels, unknown > 0)


def _degraded(image: NDArray[np.float32], rng: Generator) -> NDArray[np.float32]:
    """The image as another microscope might show it."""
    smoothing, haze, fading, contrast = rng.random(4) < DEGRADED_SHARE
    if haze:
        strength, width_voxels = np.float32(rng.uniform(0.1, 0.9)), rng.uniform(4, 14) * np.array([0.8, 1, 1])
        image = image + strength * wide_blur(image, width_voxels)
    if fading:
        top_gain, bottom_gain = 1.2, rng.uniform(0.3, 1)
        image = image * np.geomspace(top_gain, bottom_gain, len(image), dtype=np.float32)[:, None, None]
    image += rng.standard_normal(image.shape, np.float32) * np.float32(NOISE * rng.random() ** 3)
    if smoothing:
        blur_voxels = rng.uniform(0.3, 0.9) * np.array([rng.random(), 1, 1])
        image = ndimage.gaussian_filter(image, blur_voxels)
    if contrast:
        gamma = np.float32(rng.uniform(0.8, 1.25))
        image = np.sign(image) * np.abs(image) ** gamma
    return image


def _warped_plane(shape: tuple[int, ...], rng: Generator) -> NDArray[np.float64]:
    """For each pixel of a scene's plane, the place that it shows, measured from the scene's centre."""
    sides = np.array(shape)[:, None, None]
    knots = rng.normal(0, WARP_SHARE, (2, WARP_KNOTS, WARP_KNOTS)) * sides
    warp = np.stack([ndimage.zoom(along, np.divide(shape, WARP_KNOTS), mode="nearest") for along in knots])
    angle = rng.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return np.tensordot(turn, np.indices(shape) - sides / 2 + warp, 1)
