"""Resampling labels under an affine map, for which SciPy's `affine_transform` takes several times as long."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray


@numba.njit(cache=True, nogil=True)
def nearest_voxels(
    source: NDArray[Any], matrix: NDArray[np.float64], offset: NDArray[np.float64], target: NDArray[Any]
) -> None:
    """Give the target's voxel p the source's voxel nearest to `matrix @ p + offset`, unless that is outside."""
    depth, height, width = source.shape
    step_z, step_y, step_x = matrix[0, 2], matrix[1, 2], matrix[2, 2]
    for plane in range(target.shape[0]):
        for row in range(target.shape[1]):
            first_z = matrix[0, 0] * plane + matrix[0, 1] * row + offset[0] + 0.5
            first_y = matrix[1, 0] * plane + matrix[1, 1] * row + offset[1] + 0.5
            first_x = matrix[2, 0] * plane + matrix[2, 1] * row + offset[2] + 0.5
            for column in range(target.shape[2]):
                z, y, x = first_z + step_z * column, first_y + step_y * column, first_x + step_x * column
                if 0 <= z < depth and 0 <= y < height and 0 <= x < width:
                    target[plane, row, column] = source[int(z), int(y), int(x)]
