"""Random patches of labelled slices, with the paper's augmentations: turn, flip, scale, elastic warp and gamma."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.transform import Rotation

from morula.cartilage.intensities import BRIGHT
from morula.cartilage.neighbours import offsets_px
from morula.cartilage.resampling import resized

STORED_UNIT = 1 / 1024
"""Standardised values are held as whole numbers of this, in half the memory of float32."""
FULL_MASK = 255
"""The value of a pixel that is all structure."""
ON_STRUCTURE = 0.75
"""The share of patches that are placed on the structure; the others are anywhere."""
SPOTS = 20_000
"""About so many pixels of a slab's structure are listed to place patches on."""
TILTED = 0.5
"""The share of patches that are cut at any angle through a thick slab, so that a specimen may lie in any pose."""
THICK_SLICES = 16
"""A slab of so many slices is thick. A tilted patch of a thinner one would have few labelled pixels."""
CHANCE = 0.5
"""The chance that each augmentation is applied to a patch."""
SCALE, GAMMA, GAIN = 1.2, 1.3, 1.3
"""The largest factors, either way, on a patch's size, on the power of its grey values, and on those values."""
MOST_HAZE = 0.1 * BRIGHT
"""The dark parts are raised to up to this, as soft tissue or agarose around the structure would."""
WARP_CELL_PX, WARP_SD_PX = 32, 2.0
"""The elastic warp moves the corners of cells of this side at random, with this standard deviation."""
SHADING_SD, MOST_NOISE_SD = 0.03 * BRIGHT, 0.03 * BRIGHT
"""The standard deviations of smooth shading and, at most, of each pixel's noise, in standardised values."""


@dataclass(frozen=True, eq=False)
class Slab:
    """Labelled slices that follow each other, at the model's pixel size."""

    image: NDArray[np.int16]
    """The slices with their neighbours. No slice is skipped in a slab of `THICK_SLICES`."""
    rows: NDArray[np.int64]
    """For each labelled slice, the place in `image` of each of the network's channels."""
    mask: NDArray[np.uint8]
    """The share of each pixel that is structure, out of `FULL_MASK`."""
    step_px: float
    """The distance from one slice to the next, in the model's pixels."""
    weight: float = 1.0
    """How often it is chosen, relative to others."""
    erased: NDArray[np.bool_] | None = None
    """What a person took out of a model's mask. It may lie far from the structure, where few patches would go."""

    @cached_property
    def spots(self) -> NDArray[np.intp]:
        """The z, y and x of pixels of the structure, and of erased ones."""
        marked = self.mask if self.erased is None else self.mask | self.erased
        every = max(1, int(np.count_nonzero(marked)) // SPOTS)
        found = [z * plane.size + np.flatnonzero(plane)[::every] for z, plane in enumerate(marked)]
        return np.stack(np.unravel_index(np.concatenate(found), self.mask.shape), axis=1)

    @cached_property
    def is_dark(self) -> bool:
        """Whether haze would hide the structure, as it would empty vessels in stained tissue."""
        z, y, x = self.spots.T
        values = self.image[self.rows[z, self.rows.shape[1] // 2], y, x][self.mask[z, y, x] > 0]
        return bool(values.size and np.median(values) * STORED_UNIT < MOST_HAZE)


def cut_patches(
    slabs: Sequence[Slab], count: int, shape: tuple[int, int], augment: bool, rng: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Images, and targets whose two channels are the mask and where it is known. Channels are last."""
    images, targets = (np.empty((count, *shape, size), np.float32) for size in (slabs[0].rows.shape[1], 2))
    for image, target in zip(images, targets, strict=True):
        slab, centre = _place(slabs, shape, rng)
        points, normal = _points(slab, centre, shape, rng) if augment else (_square(centre, shape), None)
        known = (points[0] >= 0) & (points[0] <= len(slab.mask) - 1)
        if normal is None:
            values = _flat_channels(slab, centre[0], points[1:], rng.choice([-1, 1]) if augment else 1)
        else:
            values = _tilted_channels(slab, points, normal)
        values *= STORED_UNIT
        image[:] = np.moveaxis(_recoloured(values, not slab.is_dark, rng) if augment else values, 0, -1)
        target[..., 0], target[..., 1] = known & (_sampled(slab.mask, points) > FULL_MASK / 2), known
    return images, targets


def _place(slabs: Sequence[Slab], shape: tuple[int, int], rng: np.random.Generator) -> tuple[Slab, NDArray[Any]]:
    on_structure = rng.random() < ON_STRUCTURE and any(len(slab.spots) for slab in slabs)
    odds = np.array([slab.weight * (not on_structure or len(slab.spots) > 0) for slab in slabs])
    slab = slabs[rng.choice(len(slabs), p=odds / odds.sum())]
    if not on_structure:
        return slab, rng.integers(slab.mask.shape)
    reach = np.minimum([0, *shape], slab.mask.shape) // 4
    return slab, rng.choice(slab.spots) + rng.integers(-reach, reach, endpoint=True)


def _square(centre: NDArray[Any], shape: tuple[int, int]) -> NDArray[np.float32]:
    """The z, y and x of each pixel of an upright patch."""
    corner = centre - np.array([0, *shape]) // 2
    return np.asarray(np.indices((1, *shape))[:, 0] + corner[:, None, None], np.float32)


def _points(
    slab: Slab, centre: NDArray[Any], shape: tuple[int, int], rng: np.random.Generator
) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """The z, y and x of each pixel of a patch, and for a tilted one the step of a pixel at right angles to it."""
    offsets, normal = _square(np.zeros(3, int), shape)[1:], None
    if rng.random() < CHANCE:
        offsets += [_smooth_noise(shape, rng) * WARP_SD_PX for _ in "yx"]
    if len(slab.mask) >= THICK_SLICES and rng.random() < TILTED:
        turn = Rotation.random(rng=rng).as_matrix() / [[slab.step_px], [1], [1]]
        normal, axes = turn[:, 0] * rng.choice([-1, 1]), turn[:, 1:]
    else:
        # Quarter turns keep a thin wall as sharp as it is in the slices that will be segmented.
        angle = rng.uniform(0, 2 * np.pi) if rng.random() < CHANCE else rng.integers(4) * np.pi / 2
        axes = np.array([[0, 0], [np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        axes *= [rng.choice([-1, 1]), 1]
    return np.asarray(np.einsum("ab,byx->ayx", axes * _factor(SCALE, rng), offsets) + centre[:, None, None]), normal


def _flat_channels(slab: Slab, z: int, points: NDArray[Any], direction: int) -> NDArray[np.float32]:
    rows = slab.rows[z, ::direction]
    return np.stack([_interpolated(slab.image[row], points) for row in rows])


def _tilted_channels(slab: Slab, points: NDArray[Any], normal: NDArray[Any]) -> NDArray[np.float32]:
    neighbours = slab.rows.shape[1] // 2
    z, y, x = points[:, None] + np.outer(normal, offsets_px(neighbours))[..., None, None]
    return _interpolated(slab.image, [z + slab.rows[0, neighbours], y, x])


def _sampled(volume: NDArray[Any], points: NDArray[Any]) -> NDArray[np.float32]:
    if not np.ptp(points[0]):
        volume, points = volume[int(points[0, 0, 0])], points[1:]
    return _interpolated(volume, points)


def _interpolated(image: NDArray[Any], points: Any) -> NDArray[np.float32]:
    """The image goes on in its mirror image. A dark border would look like a dark structure, and teach nothing."""
    return ndimage.map_coordinates(image, points, np.float32, order=1, mode="mirror")


def _recoloured(values: NDArray[Any], hazy: bool, rng: np.random.Generator) -> NDArray[Any]:
    values = np.sign(values) * np.abs(values / BRIGHT) ** _factor(GAMMA, rng) * (BRIGHT * _factor(GAIN, rng))
    if hazy and rng.random() < CHANCE:
        values = np.maximum(values, rng.uniform(0, MOST_HAZE))
    if rng.random() < CHANCE:
        values += SHADING_SD * _smooth_noise(values.shape[1:], rng)
    if rng.random() < CHANCE:
        values += rng.uniform(0, MOST_NOISE_SD) * rng.standard_normal(values.shape, np.float32)
    return np.asarray(values)


def _factor(most: float, rng: np.random.Generator) -> float:
    return float(most ** rng.uniform(-1, 1)) if rng.random() < CHANCE else 1.0


def _smooth_noise(shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[np.float32]:
    return resized(rng.standard_normal([size // WARP_CELL_PX + 1 for size in shape]), shape)
