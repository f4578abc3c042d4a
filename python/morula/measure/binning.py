"""Coarser pixels, which are less noisy and fewer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def bin_planes(voxels: NDArray[Any], step: int) -> NDArray[np.float32]:
    """The means of squares of `step` pixels in each plane. Rows and columns that fill no square are dropped."""
    planes, height, width = len(voxels), voxels.shape[1] // step, voxels.shape[2] // step
    rows = voxels[:, : height * step, : width * step].reshape(planes, height, step, width * step)
    summed = rows.sum(axis=2, dtype=np.float32).reshape(planes, height, width, step)
    return np.asarray(summed @ np.full(step, step**-2.0, np.float32))
