"""The largest value near some voxels of a sparse mask."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from morula.cartilage.sparse import SparseMask
from morula.threads import in_threads


def largest_near(
    mask: SparseMask, values: NDArray[np.float32], points: NDArray[np.int32], steps: int
) -> NDArray[np.float32]:
    """For each point (z, y, x; in reading order), among the voxels that so many steps along the axes reach."""
    firsts = np.searchsorted(points[:, 0], np.arange(mask.shape[0] + 1))

    def in_slice(z: int) -> NDArray[np.float32]:
        return _largest(mask.starts, mask.places, *mask.shape, values, points[firsts[z] : firsts[z + 1]], steps)

    return np.concatenate(in_threads(in_slice, range(mask.shape[0])))


@numba.njit(cache=True, nogil=True)
def _largest(
    starts: NDArray[Any],
    places: NDArray[Any],
    depth: int,
    height: int,
    width: int,
    values: NDArray[np.float32],
    points: NDArray[np.int32],
    steps: int,
) -> NDArray[np.float32]:
    """The points of one slice are in reading order, so each row near them is walked once for each offset."""
    largest = np.zeros(len(points), np.float32)
    for dz in range(-steps, steps + 1):
        for dy in range(abs(dz) - steps, steps - abs(dz) + 1):
            dx, row, voxel = steps - abs(dz) - abs(dy), -1, 0
            for at in range(len(points)):
                z, y, x = points[at, 0] + dz, points[at, 1] + dy, points[at, 2]
                if not (0 <= z < depth and 0 <= y < height):
                    continue
                if row != z * height + y:
                    row = z * height + y
                    voxel = starts[row]
                end, place = starts[row + 1], y * width + x
                while voxel < end and places[voxel] < place - dx:
                    voxel += 1
                for near in range(voxel, min(voxel + 2 * dx + 1, end)):
                    if places[near] <= place + dx:
                        largest[at] = max(largest[at], values[near])
    return largest
