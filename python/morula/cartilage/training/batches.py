"""The batch of each step, from as many labelled slices as fit in memory at a time."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.cartilage.resampling import resized
from morula.cartilage.training.patches import FULL_MASK, STORED_UNIT, THICK_SLICES, Slab, cut_patches
from morula.cartilage.training.recipe import CartilageRecipe
from morula.cartilage.training.specimens import LabelledScan, runs

MOST_HELD_PX = 600_000_000
"""The most pixels in memory, neighbours included, at up to 3 bytes each. More are dealt into shares of every n-th
slice, which take turns."""
STEPS_FOR_A_SHARE = 200
"""A share stays for so many steps, so that reading it takes little of the time."""


class SliceBatches:
    """A step's batch depends on its number alone, so a resumed training sees what an unbroken one would."""

    def __init__(self, specimens: Sequence[LabelledScan], recipe: CartilageRecipe, outputs: int) -> None:
        self._specimens, self._recipe, self._outputs = specimens, recipe, outputs
        self._shares, most = 1, max(len(each.indices) for each in specimens)
        while self._shares < most and (held := _held_px(specimens, self._shares, recipe)) > MOST_HELD_PX:
            self._shares = min(most, math.ceil(self._shares * held / MOST_HELD_PX))
        self._share: int | None = None
        self._slabs: list[Slab] = []

    def __call__(self, step: int) -> tuple[Any, ...]:
        recipe = self._recipe
        if (share := step // STEPS_FOR_A_SHARE % self._shares) != self._share:
            self._slabs.clear()
            for specimen in self._specimens:
                self._slabs += _slabs(specimen, _in_share(specimen, share, self._shares), recipe)
            self._share = share
        rng = np.random.default_rng([recipe.seed, step])
        images, targets = cut_patches(self._slabs, recipe.batch, recipe.patch_shape, recipe.augment, rng)
        return images, [targets] * self._outputs


def _seen(specimen: LabelledScan, run: list[int], recipe: CartilageRecipe) -> tuple[list[int], NDArray[np.int64]]:
    """The slices that the patches of a run of labelled slices need, and the places of each one's neighbours in them."""
    rows = specimen.scan.neighbourhoods(run, recipe.architecture.neighbours, recipe.model_voxel_size)
    needed = np.arange(rows.min(), rows.max() + 1) if len(run) >= THICK_SLICES else np.unique(rows)
    return needed.tolist(), np.searchsorted(needed, rows)


def _in_share(specimen: LabelledScan, share: int, shares: int) -> list[int]:
    """A specimen with few slices, such as corrected ones, has one of them in every share."""
    return specimen.indices[share % len(specimen.indices) :: shares]


def _held_px(specimens: Sequence[LabelledScan], shares: int, recipe: CartilageRecipe) -> int:
    return sum(
        len(_seen(each, run, recipe)[0]) * math.prod(each.scan.shape_at(recipe.model_voxel_size))
        for each in specimens
        for run in runs(_in_share(each, 0, shares))
    )


def _slabs(specimen: LabelledScan, indices: list[int], recipe: CartilageRecipe) -> Iterator[Slab]:
    scan, pixel_um = specimen.scan, recipe.model_voxel_size
    shape, masks = scan.shape_at(pixel_um), specimen.masks(indices)
    for run in runs(indices):
        needed, rows = _seen(specimen, run, recipe)
        image, mask = np.empty((len(needed), *shape), np.int16), np.empty((len(run), *shape), np.uint8)
        for place, values in enumerate(scan.standardised(needed, pixel_um)):
            image[place] = values / STORED_UNIT
        for place in range(len(run)):
            mask[place] = np.rint(resized(next(masks), shape) * FULL_MASK)
        erased = None
        if computed := specimen.computed:
            erased = np.stack([resized(computed(index), shape) > 0 for index in run]) & (mask == 0)
        # Every specimen weighs the same, or a few corrected slices would be lost beside a fully drawn scan.
        yield Slab(image, rows, mask, scan.voxel_size[0] / pixel_um, len(run) / len(indices), erased)
