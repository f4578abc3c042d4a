"""Local thickness (Hildebrand and Rüegsegger 1997), with the diameter found between voxels.

A voxel's sphere is the largest that contains it, is centred on a voxel and has no background voxel inside. Twice its
radius is up to 1.5 voxels off, as a wall's middle happens to fall on the grid or not. So the sphere may move by half a
voxel along each axis to where it is widest, and `OVERSHOOT` is taken off.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.cartilage.morphometry.distance_transform import Squares, across_slices, within_slices
from morula.cartilage.morphometry.sphere_lookup import look_up_spheres
from morula.cartilage.morphometry.spheres import INSIDE, maximal_centres, widen
from morula.cartilage.sparse import SparseMask
from morula.images import VoxelSize
from morula.progress import Progress, counted, silent
from morula.threads import THREADS, in_threads

OVERSHOOT = 0.5
"""The voxels taken off each diameter. A diameter reaches past the surface by 1 in a flat wall along the grid, and by 0
in a large curved one."""
MOST_GAIN = 0.9
"""The most voxels that a thickness may lie over twice the radius. It keeps every value within a voxel of what other
programs define."""
SLAB_VOXELS = 2**21
"""About so many voxels are looked up at a time. Each slab has to look at every sphere of a round."""
FEWEST_IN_ROUND, MOST_IN_ROUND, GROWTH = 2**15, 2**22, 4
"""Spheres are taken in rounds, largest first. The few largest hold most voxels, which later rounds then leave out."""
FIRST_ROUND_AREA = 2**29
"""The first round's spheres times their squared radius, in voxels. Small spheres are cheap to try, so thin walls need
few rounds."""


def local_thickness(mask: SparseMask, voxel_size: VoxelSize, progress: Progress = silent) -> NDArray[np.float32]:
    """The thickness in micrometres at each voxel of a mask that has both voxels and background."""
    unit = min(voxel_size)
    weights = (np.array(voxel_size, float) / unit) ** 2
    centres, squares, widest = _spheres(mask, weights, progress)
    thickness = np.zeros(len(mask), np.float32)
    for least, most in counted(list(_rounds(squares)), "Measuring thickness", progress):
        if thickness.min() > 0:
            continue
        taken = np.flatnonzero((squares >= least) & (squares <= most))
        # The bits of positive floats sort as the floats do. Of equal spheres, the one that widens most comes first.
        order = np.argsort(squares[taken].view(np.uint32).astype(np.uint64) << 32 | widest[taken].view(np.uint32))
        widened = (2 * np.sqrt(widest[taken], dtype=float) - OVERSHOOT) * unit
        diameters = np.minimum(widened, 2 * np.sqrt(squares[taken], dtype=float) * unit + MOST_GAIN * max(voxel_size))
        spheres = np.stack([*mask.coordinates(centres[taken]).T, squares[taken] * INSIDE, diameters], 1, dtype="f4")
        _look_up_slabs(mask, spheres.take(order[::-1], axis=0), weights.astype(np.float32), thickness)
    return thickness


def _spheres(
    mask: SparseMask, weights: NDArray[np.float64], progress: Progress
) -> tuple[NDArray[np.uint32], Squares, Squares]:
    """The centres of the spheres that matter, their squared radii, and those after moving to where they are widest."""
    flat, distances = np.empty(len(mask), np.float32), np.empty((2, len(mask)), np.float32)
    for half_y, half_x in counted(list(itertools.product((False, True), repeat=2)), "Fitting spheres", progress):
        within_slices(mask, weights, half_y, half_x, flat)
        across_slices(mask, weights, flat, distances)
        if not (half_y or half_x):
            centres = maximal_centres(mask, weights, distances[0])
            squares = distances[0][centres]
            widest = squares.copy()
        else:
            widen(mask, centres, (False, half_y, half_x), distances[0], widest)
        widen(mask, centres, (True, half_y, half_x), distances[1], widest)
    return centres, squares, widest


def _rounds(squares: Squares) -> Iterator[tuple[float, float]]:
    """Ranges of squared radii, so that equal spheres are in one round."""
    ordered = np.sort(squares)
    size = int(np.clip(FIRST_ROUND_AREA / ordered[-1], FEWEST_IN_ROUND, MOST_IN_ROUND))
    while len(ordered):
        least = ordered[max(len(ordered) - size, 0)]
        yield float(least), float(ordered[-1])
        ordered, size = ordered[: np.searchsorted(ordered, least)], min(size * GROWTH, MOST_IN_ROUND)


def _look_up_slabs(
    mask: SparseMask, spheres: NDArray[np.float32], weights: NDArray[Any], out: NDArray[np.float32]
) -> None:
    depth, height, width = mask.shape
    left = len(out) - int(np.count_nonzero(out.view(np.uint32)))
    slices = math.ceil(depth / max(left / SLAB_VOXELS, 2 * THREADS))

    def look_up_slab(first: int) -> None:
        look_up_spheres(
            mask.starts, mask.places, height, width, (first, min(first + slices, depth)), spheres, weights, out
        )

    in_threads(look_up_slab, range(0, depth, slices))
