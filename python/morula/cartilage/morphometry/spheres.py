"""The spheres inside a mask that can be the largest around some voxel, and their diameters."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from morula.cartilage.morphometry.distance_transform import Squares
from morula.cartilage.sparse import SparseMask
from morula.threads import in_threads

INSIDE = 1 - 2e-6
"""A voxel is inside a sphere below this share of its squared radius. One right on it stays out despite rounding."""
MAX_TABLE_ROWS = 2**20
"""The most squared radii in the table of `_reach_from_neighbours`, which then takes 67 MB."""


def maximal_centres(mask: SparseMask, weights: NDArray[np.float64], squares: Squares) -> NDArray[np.uint32]:
    """The voxels whose sphere has a voxel that no larger neighbour's has. The others decide nothing."""
    depth, height, width = mask.shape
    largest = float(squares.max())
    step = max(1.0, largest / MAX_TABLE_ROWS)
    reach = _reach_from_neighbours(np.array(mask.shape), weights, step, int(np.ceil(largest / step)) + 1)

    def in_slice(z: int) -> NDArray[np.uint32]:
        kept = _maximal(mask.starts, mask.places, z, depth, height, width, squares, reach, step)
        return np.asarray(np.flatnonzero(kept) + mask.span(z, z + 1).start, np.uint32)

    return np.concatenate(in_threads(in_slice, range(depth)))


def widen(mask: SparseMask, centres: NDArray[np.uint32], halves: tuple[bool, ...], at: Squares, best: Squares) -> None:
    """Raise `best` to the distances `at` the points half a voxel from each centre, both ways on the axes `halves`."""
    depth, height, width = mask.shape
    half_z, half_y, half_x = map(int, halves)
    firsts = np.searchsorted(centres, mask.starts[::height].astype(np.uint32))

    def in_slice(z: int) -> None:
        part = slice(firsts[z], firsts[z + 1])
        _widen(mask.starts, mask.places, z, depth, height, width, half_z, half_y, half_x, centres[part], at, best[part])

    in_threads(in_slice, range(depth))


@numba.njit(cache=True, nogil=True)
def _reach_from_neighbours(shape: NDArray[Any], weights: NDArray[Any], step: float, rows: int) -> NDArray[Any]:
    """[k, n]: the squared distance from neighbour n to the farthest voxel of a sphere of squared radius k * step.

    The bits of n say along which of z, y and x the neighbour lies one voxel off.
    """
    reach = np.zeros((rows + 1, 8))
    for z in range(shape[0]):
        for y in range(shape[1]):
            for x in range(shape[2]):
                square = weights[0] * z * z + weights[1] * y * y + weights[2] * x * x
                row = int(square / step) + 1
                if row > rows:
                    break
                for n in range(8):
                    further = (n >> 2) * weights[0] * (2 * z + 1) + (n >> 1 & 1) * weights[1] * (2 * y + 1)
                    reach[row, n] = max(reach[row, n], square + further + (n & 1) * weights[2] * (2 * x + 1))
    for row in range(rows):
        for n in range(8):
            reach[row + 1, n] = max(reach[row + 1, n], reach[row, n])
    return reach


@numba.njit(cache=True, nogil=True)
def _maximal(
    starts: NDArray[Any],
    places: NDArray[Any],
    z: int,
    depth: int,
    height: int,
    width: int,
    squares: Squares,
    reach: NDArray[Any],
    step: float,
) -> NDArray[np.bool_]:
    first = starts[z * height]
    kept = np.zeros(starts[(z + 1) * height] - first, np.bool_)
    if not len(kept):
        return kept
    # The three slices around, with a margin, so that a neighbour is one addition away.
    line, sheet = width + 2, (height + 2) * (width + 2)
    around = np.zeros(3 * sheet, np.float32)
    for near in range(max(z - 1, 0), min(z + 2, depth)):
        for y in range(height):
            origin = (near - z + 1) * sheet + line + 1 + 2 * y
            for voxel in range(starts[near * height + y], starts[near * height + y + 1]):
                around[origin + places[voxel]] = squares[voxel]
    for y in range(height):
        for voxel in range(starts[z * height + y], starts[z * height + y + 1]):
            at, own = sheet + line + 1 + 2 * y + places[voxel], squares[voxel]
            row = int(np.ceil(own / step))
            swallowed = False
            for dz in range(-1, 2):
                for dy in range(-1, 2):
                    for dx in range(-1, 2):
                        other = around[at + dz * sheet + dy * line + dx]
                        swallowed |= (other > own) & (other * INSIDE > reach[row, 4 * dz * dz + 2 * dy * dy + dx * dx])
            kept[voxel - first] = not swallowed
    return kept


@numba.njit(cache=True, nogil=True)
def _widen(
    starts: NDArray[Any],
    places: NDArray[Any],
    z: int,
    depth: int,
    height: int,
    width: int,
    half_z: int,
    half_y: int,
    half_x: int,
    centres: NDArray[Any],
    at: Squares,
    best: Squares,
) -> None:
    """A point halfway belongs to the voxel before it. Those beyond the last voxel of an axis are left out."""
    points = np.zeros(height * width if len(centres) else 0, np.float32)
    for near in range(max(z - half_z, 0), min(z + 1, depth - half_z) if len(centres) else 0):
        for y in range(height - half_y):
            for voxel in range(starts[near * height + y], starts[near * height + y + 1]):
                if places[voxel] < (y + 1) * width - half_x:
                    points[places[voxel]] = max(points[places[voxel]], at[voxel])
    for sphere in range(len(centres)):
        for back_y in range(half_y + 1):
            for back_x in range(half_x + 1):
                # A step back from the start of a row lands on the end of the row before, where no point is.
                place = np.int64(places[centres[sphere]]) - back_y * width - back_x
                if place >= 0:
                    best[sphere] = max(best[sphere], points[place])
