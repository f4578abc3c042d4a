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
from morula.cartilage.resampling import resized

STORED_UNIT = 1 / 1024
"""Standardised values are held as whole numbers of this, in half the memory of float32."""
ON_STRUCTURE = 0.75
"""The share of patches that are placed on the structure; the others are anywhere."""
SPOTS = 20_000
"""In a slab: about so many pixels of the structure are listed to place patches on."""
TILTED = 0.5
"""The share of patches that are cut at any angle through a thick slab, so that a specimen may lie in any pose."""
THICK_SLICES = 16
CHANCE = 0.5
"""Of each augmentation."""
SCALE, GAMMA, GAIN = 1.2, 1.3, 1.3
"""The largest factors, either way."""
MOST_HAZE = 0.1 * BRIGHT
"""The dark parts are raised to up to this, as soft tissue or agarose around the structure would."""
WARP_CELL_PX, WARP_SD_PX = 32, 2.0
SHADING_SD, MOST_NOISE_SD = 0.03 * BRIGHT, 0.03 * BRIGHT


@dataclass(frozen=True, eq=False)
class Slab:
    """Labelled slices that follow each other, at the model's pixel size."""

    image: NDArray[np.int16]
    mask: NDArray[np.uint8]
    """The share of each pixel that is structure, out of 255."""
    step_px: float
    """From one slice to the next."""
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


def cut_patches(
    slabs: Sequence[Slab], count: int, shape: tuple[int, int], augment: bool, rng: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Images, and targets whose two channels are the mask and where it is known. Channels are last."""
    images, targets = np.empty((count, *shape, 1), np.float32), np.empty((count, *shape, 2), np.float32)
    for image, target in zip(images, targets, strict=True):
        slab, centre = _place(slabs, shape, rng)
        points = _points(slab, centre, shape, rng) if augment else _square(centre, shape)
        known = (points[0] >= 0) & (points[0] <= len(slab.image) - 1)
        values = _sampled(slab.image, points) * STORED_UNIT
        image[..., 0] = _recoloured(values, rng) if augment else values
        target[..., 0], target[..., 1] = _sampled(slab.mask, points) > 255 / 2, known
    return images, targets


def _place(slabs: Sequence[Slab], shape: tuple[int, int], rng: np.random.Generator) -> tuple[Slab, NDArray[Any]]:
    on_structure = rng.random() < ON_STRUCTURE and any(len(slab.spots) for slab in slabs)
    odds = np.array([slab.weight * (not on_structure or len(slab.spots) > 0) for slab in slabs])
    slab = slabs[rng.choice(len(slabs), p=odds / odds.sum())]
    if not on_structure:
        return slab, rng.integers(slab.image.shape)
    reach = np.minimum([0, *shape], slab.image.shape) // 4
    return slab, rng.choice(slab.spots) + rng.integers(-reach, reach, endpoint=True)


def _square(centre: NDArray[Any], shape: tuple[int, int]) -> NDArray[np.float32]:
    """The z, y and x of each pixel of an upright patch."""
    corner = centre - np.array([0, *shape]) // 2
    return np.asarray(np.indices((1, *shape))[:, 0] + corner[:, None, None], np.float32)


def _points(slab: Slab, centre: NDArray[Any], shape: tuple[int, int], rng: np.random.Generator) -> NDArray[Any]:
    offsets = _square(np.zeros(3, int), shape)[1:]
    if rng.random() < CHANCE:
        offsets += [_smooth_noise(shape, rng) * WARP_SD_PX for _ in "yx"]
    if len(slab.image) >= THICK_SLICES and rng.random() < TILTED:
        axes = Rotation.random(rng=rng).as_matrix()[:, 1:] / [[slab.step_px], [1], [1]]
    else:
        # Quarter turns keep a thin wall as sharp as it is in the slices that will be segmented.
        angle = rng.uniform(0, 2 * np.pi) if rng.random() < CHANCE else rng.integers(4) * np.pi / 2
        axes = np.array([[0, 0], [np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        axes *= [rng.choice([-1, 1]), 1]
    return np.asarray(np.einsum("ab,byx->ayx", axes * _factor(SCALE, rng), offsets) + centre[:, None, None])


def _sampled(volume: NDArray[Any], points: NDArray[Any]) -> NDArray[np.float32]:
    if not np.ptp(points[0]):
        volume, points = volume[int(points[0, 0, 0])], points[1:]
    return ndimage.map_coordinates(volume, points, np.float32, order=1)


def _recoloured(values: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    values = np.sign(values) * np.abs(values / BRIGHT) ** _factor(GAMMA, rng) * (BRIGHT * _factor(GAIN, rng))
    if rng.random() < CHANCE:
        values = np.maximum(values, rng.uniform(0, MOST_HAZE))
    if rng.random() < CHANCE:
        values += SHADING_SD * _smooth_noise(values.shape, rng)
    if rng.random() < CHANCE:
        values += rng.uniform(0, MOST_NOISE_SD) * rng.standard_normal(values.shape, np.float32)
    return np.asarray(values)


def _factor(most: float, rng: np.random.Generator) -> float:
    return float(most ** rng.uniform(-1, 1)) if rng.random() < CHANCE else 1.0


def _smooth_noise(shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[np.float32]:
    return resized(rng.standard_normal([size // WARP_CELL_PX + 1 for size in shape]), shape)
