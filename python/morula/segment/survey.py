"""A coarse, smooth view of a whole frame, in which even a dim nucleus stands well above the noise."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.images import Shape, VoxelSize
from morula.segment.padding import fill_padding
from morula.segment.resampling import binned

CELL_UM = 1.7
SMOOTHING = 3
"""Cells along each axis that are averaged."""
WIDEST_UM = 40.0
"""Light that is even over more than this is the local background: haze, or an unevenly lit field."""
MAD_TO_SD = 1.4826


@dataclass(frozen=True, eq=False)
class Survey:
    """Intensities are those of the frame."""

    smooth: NDArray[np.float32]
    cell_um: VoxelSize
    noise: float
    """The standard deviation of `smooth` where there is nothing."""
    padding: float | None
    """In a frame that is padded with zeros, the value that stands in for them."""

    @classmethod
    def of(cls, cells: NDArray[np.float32], cell_um: VoxelSize) -> "Survey":
        """The survey of a frame that is binned by `cell_bins`."""
        cells = without_hot_pixels(cells)
        padding = fill_padding(cells, cell_um)
        smooth = ndimage.uniform_filter(cells, SMOOTHING)
        # The first estimate sees a camera's stripes, but in a crowded frame also the nuclei; the second caps it.
        striped = noise_along_x(smooth, SMOOTHING, padded=padding is not None)
        noise = min(striped, noise_along_x(cells, padded=padding is not None) / np.sqrt(SMOOTHING).item())
        return cls(smooth, cell_um, noise, padding)

    @cached_property
    def floor(self) -> NDArray[np.float32]:
        """The local background, for each 2 x 2 x 2 cells."""
        window = tuple(2 * round(WIDEST_UM / (4 * size)) + 1 for size in self.cell_um)
        return np.asarray(ndimage.grey_opening(binned(self.smooth, (2, 2, 2)), window))


def cell_bins(voxel_size: VoxelSize) -> Shape:
    """How many voxels make a cell, along each axis."""
    z, y, x = (max(1, round(CELL_UM / size)) for size in voxel_size)
    return z, y, x


def survey_of(voxels: NDArray[Any], voxel_size: VoxelSize) -> Survey:
    """The survey of a frame in memory."""
    z, y, x = bins = cell_bins(voxel_size)
    return Survey.of(binned(voxels, bins), (z * voxel_size[0], y * voxel_size[1], x * voxel_size[2]))


def without_hot_pixels(voxels: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each value is lowered to the highest of its four neighbours in the plane."""
    padded = np.pad(voxels, ((0, 0), (1, 1), (1, 1)), mode="reflect")
    highest = np.maximum(padded[:, :-2, 1:-1], padded[:, 2:, 1:-1])
    np.maximum(highest, padded[:, 1:-1, :-2], out=highest)
    np.maximum(highest, padded[:, 1:-1, 2:], out=highest)
    return np.minimum(voxels, highest, out=highest)


def noise_along_x(voxels: NDArray[Any], lag: int = 1, *, padded: bool = False) -> float:
    """A robust standard deviation, from the differences between voxels `lag` apart in a sample of the rows."""
    rows = voxels[:: max(1, len(voxels) // 16), :: max(1, voxels.shape[1] // 32)].astype(np.float32)
    steps = np.abs(rows[..., lag:] - rows[..., :-lag])
    if padded:
        steps = steps[steps > 0]
    return MAD_TO_SD * float(np.median(steps) / np.sqrt(2)) if steps.size else 0.0
