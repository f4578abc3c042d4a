"""Tiles that cover the wanted part of an image, in 2D or 3D, with as few voxels as a size limit allows."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from morula.networks.boxes import Box, BrickMask, coarser, extent, grown, seen_along
from morula.networks.layers import Sizes

WORTH_SPLITTING = 0.93
"""A tile is cut in two if the parts, with their halos, have less than this share of its voxels."""


@dataclass(frozen=True)
class Tile:
    """The network runs on `outer`, and its result is right in `core`. No two cores overlap."""

    core: Box
    outer: Box


@dataclass(frozen=True)
class Tiler:
    """How one network's input may be cut."""

    halo: Sizes
    """Voxels of context around a core."""
    alignment: Sizes
    """Tiles start and end on multiples of this."""
    most_voxels: int
    """The most voxels in a tile, halo included. Tiles are larger only where one brick and its halo are."""

    def cover(self, wanted: BrickMask, part: Box, image: Box) -> Iterator[Tile]:
        """Tiles whose cores hold what is wanted in a part of the image, and whose halos stay in the image."""
        if (core := wanted.bounds(part)) is None:
            return
        outer = grown(core, self.halo, self.alignment, image)
        cut = self._saving_cut(wanted, core, image)
        if cut is None and math.prod(extent(outer)) > self.most_voxels:
            cut = self._even_cut(wanted.brick, core, image)
        if cut is None:
            yield Tile(core, outer)
            return
        axis, place = cut
        for half in (slice(core[axis].start, place), slice(place, core[axis].stop)):
            yield from self.cover(wanted, (*core[:axis], half, *core[axis + 1 :]), image)

    def _saving_cut(self, wanted: BrickMask, core: Box, image: Box) -> tuple[int, int] | None:
        """The axis and the place of the cut that leaves out the most empty space, if it is worth making."""
        flags = wanted.inside(core)
        best, least = None, WORTH_SPLITTING
        for axis in (axis for axis, size in enumerate(flags.shape) if size > 1):
            # The voxels of a tile around the first n slices of bricks, and of one around the slices from n on.
            before, after = np.ones(flags.shape[axis]), np.ones(flags.shape[axis])
            for other, size in enumerate(flags.shape):
                plan = np.diag(seen_along(flags, axis)) if other == axis else seen_along(flags, axis, other)
                first = np.where(plan, np.arange(size), size).min(axis=1)
                last = np.where(plan, np.arange(size), -1).max(axis=1)
                for voxels, way in ((before, slice(None)), (after, slice(None, None, -1))):
                    bricks = np.maximum.accumulate(last[way]) - np.minimum.accumulate(first[way]) + 1
                    length = bricks[way] * wanted.brick[other] + 2 * self.halo[other] + self.alignment[other] - 1
                    voxels *= np.minimum(length, extent(image)[other])
            shares = (before[:-1] + after[1:]) / before[-1]
            if shares.min() < least:
                step = wanted.brick[axis]
                best, least = (axis, (core[axis].start // step + int(shares.argmin()) + 1) * step), shares.min()
        return best

    def _even_cut(self, brick: Sizes, core: Box, image: Box) -> tuple[int, int] | None:
        """One cut of the regular grid of tiles that fits the limit with the fewest voxels."""
        bricks = coarser(core, brick)
        choices = []
        for count, step, halo, alignment, room in zip(
            extent(bricks), brick, self.halo, self.alignment, extent(image), strict=True
        ):
            margin = 2 * halo + 2 * (alignment - math.gcd(alignment, step, halo))
            parts = sorted({-(-count // size) for size in range(1, count + 1)})
            choices.append(
                [(n, min(room, -(-count // n) * step + margin), count * step + (n - 1) * margin) for n in parts]
            )
        fitting = (grid for grid in itertools.product(*choices) if math.prod(a[1] for a in grid) <= self.most_voxels)
        finest = tuple(choice[-1] for choice in choices)
        counts = [a[0] for a in min(fitting, key=lambda grid: math.prod(a[2] for a in grid), default=finest)]
        axis = counts.index(max(counts))
        if counts[axis] == 1:
            return None
        before = extent(bricks)[axis] * (counts[axis] // 2) // counts[axis]
        return axis, (bricks[axis].start + before) * brick[axis]
