"""Local thickness (Hildebrand and Rüegsegger 1997), with the diameter found between voxels.

A voxel's sphere is the largest that contains it, is centred on a voxel and has no background voxel inside. Twice its
radius is up to 1.5 voxels off, as a wall's middle happens to fall on the grid or not. So the sphere may move by half a
voxel along each axis to where it is widest, and `OVERSHOOT` is taken off.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.cartilage.sparse import SparseMask
from morula.cartilage.walls.covering import cover
from morula.cartilage.walls.distances import Squares, across_slices, within_slices
from morula.cartilage.walls.spheres import INSIDE, maximal_centres, widen
from morula.images import VoxelSize
from morula.images.blocks import in_threads
from morula.progress import Progress, counted, silent

OVERSHOOT = 0.5
"""Voxels. A diameter reaches past the surface by 1 in a flat wall along the grid, and by 0 in a large curved one."""
SLAB_SLICES = 16
"""So many slices are covered at a time."""
FIRST_ROUND, GROWTH, LARGEST_ROUND = 2**15, 4, 2**22
"""Spheres are taken in rounds, largest first. The few largest cover most voxels, which later rounds then leave out."""


def local_thickness(mask: SparseMask, voxel_size: VoxelSize, progress: Progress = silent) -> NDArray[np.float32]:
    """Micrometres for each voxel of a mask that has both voxels and background."""
    unit = min(voxel_size)
    weights = (np.array(voxel_size, float) / unit) ** 2
    centres, squares, widest = _spheres(mask, weights, progress)
    thickness = np.zeros(len(mask), np.float32)
    for least, most in counted(list(_rounds(squares)), "Measuring thickness", progress):
        taken = np.flatnonzero((squares >= least) & (squares <= most))
        # The bits of positive floats sort as the floats do. Of equal spheres, the one that widens most comes first.
        order = np.argsort(squares[taken].view(np.uint32).astype(np.uint64) << 32 | widest[taken].view(np.uint32))
        diameters = (2 * np.sqrt(widest[taken], dtype=float) - OVERSHOOT) * unit
        spheres = np.stack([*mask.coordinates(centres[taken]).T, squares[taken] * INSIDE, diameters], 1, dtype="f4")
        _cover_slabs(mask, spheres.take(order[::-1], axis=0), weights.astype(np.float32), thickness)
    return thickness


def _spheres(
    mask: SparseMask, weights: NDArray[np.float64], progress: Progress
) -> tuple[NDArray[np.uint32], Squares, Squares]:
    """The centres of the spheres that matter, their squared radii, and those after moving to where they are widest."""
    flat, distances = np.empty(len(mask), np.float32), np.empty(len(mask), np.float32)
    shifts = list(itertools.product((False, True), repeat=3))
    for half_y, half_x, half_z in counted(shifts, "Fitting spheres", progress):
        if not half_z:
            within_slices(mask, weights, half_y, half_x, flat)
        across_slices(mask, weights, half_z, flat, distances)
        if not (half_z or half_y or half_x):
            centres = maximal_centres(mask, weights, distances)
            squares, widest = distances[centres], distances[centres]
        else:
            widen(mask, centres, (half_z, half_y, half_x), distances, widest)
    return centres, squares, widest


def _rounds(squares: Squares) -> Iterator[tuple[float, float]]:
    """Ranges of squared radii, so that equal spheres are in one round."""
    ordered, size = np.sort(squares), FIRST_ROUND
    while len(ordered):
        least = ordered[max(len(ordered) - size, 0)]
        yield float(least), float(ordered[-1])
        ordered, size = ordered[: np.searchsorted(ordered, least)], min(size * GROWTH, LARGEST_ROUND)


def _cover_slabs(
    mask: SparseMask, spheres: NDArray[np.float32], weights: NDArray[Any], out: NDArray[np.float32]
) -> None:
    depth, height, width = mask.shape

    def cover_slab(first: int) -> None:
        cover(mask.starts, mask.places, height, width, (first, min(first + SLAB_SLICES, depth)), spheres, weights, out)

    in_threads(cover_slab, range(0, depth, SLAB_SLICES))
