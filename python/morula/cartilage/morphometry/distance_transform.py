"""The exact Euclidean distance transform of a sparse mask, one axis at a time (Felzenszwalb and Huttenlocher 2012).

A distance is squared, and ends at the centre of a background voxel. Beyond the edge of the image there is no
background. Along a `halfway` axis it starts between a voxel and the next, and k + 1/2 steps count as k (k + 1): without
that, a point between two thick slices would seem far from a wall that runs right past it.
"""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from morula.cartilage.sparse import SparseMask
from morula.threads import in_threads

Squares = NDArray[np.float32]


def within_slices(mask: SparseMask, weights: NDArray[np.float64], half_y: bool, half_x: bool, out: Squares) -> None:
    """Fill `out` with each voxel's distance in its own slice. `weights` are the squared sides of a voxel."""
    depth, height, width = mask.shape

    def one_slice(z: int) -> None:
        rows = np.arange(z * height, (z + 1) * height)
        _along_rows(mask.starts, mask.places, rows, height, width, weights[2], half_x, out)
        _across_rows(mask.starts, mask.places, rows, height, width, weights[1], int(half_y), out, out[None])

    in_threads(one_slice, range(depth))


def across_slices(mask: SparseMask, weights: NDArray[np.float64], flat: Squares, out: Squares) -> None:
    """From the distances within slices, fill `out[0]` with those in 3D and `out[1]` with those halfway along z."""
    depth, height, width = mask.shape

    def one_height(y: int) -> None:
        rows = np.arange(y, depth * height, height)
        _across_rows(mask.starts, mask.places, rows, height, width, weights[0], 0, flat, out)

    in_threads(one_height, range(height))


@numba.njit(cache=True, nogil=True)
def _along_rows(
    starts: NDArray[Any],
    places: NDArray[Any],
    rows: NDArray[Any],
    height: int,
    width: int,
    weight: float,
    halfway: bool,
    out: Squares,
) -> None:
    for row in rows:
        first, end = starts[row], starts[row + 1]
        while first < end:
            stop = first + 1
            while stop < end and places[stop] == places[stop - 1] + 1:
                stop += 1
            x = places[first] - row % height * width
            before = 1.0 if x > 0 else np.inf
            after = 0.0 if x + stop - first < width else np.inf
            for voxel in range(first, stop):
                steps = min(voxel - first + before, stop - voxel - halfway + after)
                out[voxel] = weight * steps * (steps + halfway)
            first = stop


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _across_rows(
    starts: NDArray[Any],
    places: NDArray[Any],
    rows: NDArray[Any],
    height: int,
    width: int,
    weight: float,
    first_half: int,
    given: Squares,
    out: Squares,
) -> None:
    """For each unbroken run of voxels across the rows, take the lower envelope of the parabolas that stand on them.

    Row n of `out` gets its height `first_half` + n half steps after each voxel.
    """
    count = len(rows)
    # Link each voxel to the one at the same x in the next row; -1 ends a run.
    total = 0
    for row in rows:
        total += starts[row + 1] - starts[row]
    voxels, following = np.empty(total, np.uint32), np.full(total, -1, np.int32)
    runs, before = np.empty((total, 2), np.int32), np.empty(total, np.float32)
    latest, latest_row = np.empty(width, np.int64), np.full(width, -2, np.int64)
    link = run_count = 0
    for at in range(count):
        origin = rows[at] % height * width
        for voxel in range(starts[rows[at]], starts[rows[at] + 1]):
            x = places[voxel] - origin
            if latest_row[x] == at - 1:
                following[latest[x]] = link
            else:
                runs[run_count, 0], runs[run_count, 1] = link, at
                run_count += 1
            voxels[link], latest[x], latest_row[x] = voxel, link, at
            before[link] = given[voxel]
            link += 1

    members = np.empty(count, np.uint32)
    heights = np.empty(count + 2)
    sites, bases, limits = np.empty(count + 2, np.int64), np.empty(count + 2), np.empty(count + 3)
    for run in range(run_count):
        link, length = runs[run, 0], 0
        while link >= 0:
            members[length] = voxels[link]
            length += 1
            heights[length] = before[link]
            link = following[link]
        heights[0] = 0.0 if runs[run, 1] > 0 else np.inf
        heights[length + 1] = 0.0 if runs[run, 1] + length < count else np.inf
        top = -1
        for site in range(length + 2):
            if heights[site] == np.inf:
                continue
            base, crossing = heights[site] + weight * site * site, -np.inf
            while top >= 0:
                crossing = (base - bases[top]) / (2 * weight * (site - sites[top]))
                if crossing > limits[top]:
                    break
                top -= 1
            top += 1
            sites[top], bases[top], limits[top] = site, base, crossing
        if top < 0:  # No background in this whole plane.
            top = sites[0] = 0
        limits[top + 1] = np.inf
        for row in range(len(out)):
            half, lowest = first_half + row, 0
            for at in range(1, length + 1):
                while limits[lowest + 1] < at + 0.5 * half:
                    lowest += 1
                steps = at - sites[lowest]
                out[row, members[at - 1]] = heights[sites[lowest]] + weight * steps * (steps + half)
