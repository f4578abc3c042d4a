"""The batch of each step, from as many labelled slices as fit in memory at a time."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from morula.cartilage.resampling import resized
from morula.cartilage.training.labelled import runs
from morula.cartilage.training.patches import STORED_UNIT, Slab, cut_patches
from morula.cartilage.training.recipe import Recipe
from morula.cartilage.training.specimens import Specimen

MOST_HELD_PX = 600_000_000
"""At 3 bytes each. More are dealt into shares, each with every n-th slice, which take turns."""
STEPS_FOR_A_SHARE = 200


class Batches:
    """A step's batch depends on its number alone, so a resumed training sees what an unbroken one would."""

    def __init__(self, specimens: Sequence[Specimen], recipe: Recipe, outputs: int) -> None:
        self._specimens, self._recipe, self._outputs = specimens, recipe, outputs
        pixels = sum(len(each.indices) * math.prod(each.scan.shape_at(recipe.model_voxel_size)) for each in specimens)
        self._shares = math.ceil(pixels / MOST_HELD_PX)
        self._share: int | None = None
        self._slabs: list[Slab] = []

    def __call__(self, step: int) -> tuple[Any, ...]:
        recipe = self._recipe
        if (share := step // STEPS_FOR_A_SHARE % self._shares) != self._share:
            self._slabs.clear()
            for specimen in self._specimens:
                # A specimen with few slices, such as corrected ones, is in every share.
                every = self._shares if len(specimen.indices) > self._shares else 1
                self._slabs += _slabs(specimen, specimen.indices[share % every :: every], recipe.model_voxel_size)
            self._share = share
        rng = np.random.default_rng([recipe.seed, step])
        images, targets = cut_patches(self._slabs, recipe.batch, recipe.patch_shape, recipe.augment, rng)
        return images, [targets] * self._outputs


def _slabs(specimen: Specimen, indices: list[int], pixel_um: float) -> list[Slab]:
    scan, shape = specimen.scan, specimen.scan.shape_at(pixel_um)
    images, masks = np.empty((len(indices), *shape), np.int16), np.empty((len(indices), *shape), np.uint8)
    for place, (image, mask) in enumerate(zip(scan.planes.stream(indices), specimen.masks(indices), strict=True)):
        images[place] = resized(scan.intensities.standardised(image), shape) / STORED_UNIT
        masks[place] = np.rint(resized(mask, shape) * 255)
    ends = np.cumsum([len(run) for run in runs(indices)])[:-1]
    erased: list[Any] = [None] * (len(ends) + 1)
    if computed := specimen.computed:
        erased = np.split(np.stack([resized(computed(index), shape) > 0 for index in indices]) & (masks == 0), ends)
    parts = zip(np.split(images, ends), np.split(masks, ends), erased, strict=True)
    step_px = scan.voxel_size[0] / pixel_um
    # Every specimen weighs the same, or a few corrected slices would be lost beside a fully drawn scan.
    return [Slab(image, mask, step_px, len(image) / len(images), gone) for image, mask, gone in parts]
