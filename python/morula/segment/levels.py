"""Input scaling by a frame's background and foreground, which do not depend on how empty the frame is."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.images import VoxelSize
from morula.segment.resampling import binned

SCALED_RANGE = (-2.0, 5.0)
"""Scaled values are clipped to this, so that hot pixels and polar bodies cannot swamp a network."""
CELL_UM = 1.7
"""Levels are read from means over 3 x 3 x 3 cells of about this width."""
BRIGHT_SPECKS_UM3 = 2500.0
"""The search for the foreground starts below this much of the brightest volume: polar bodies and debris."""
SIGNIFICANT = 5.0
"""Standard deviations of the smoothed background above which a value may be foreground."""
LEAST_CONTRAST = 1.0
"""The foreground lies at least this many times a voxel's noise above the background, even in an empty frame."""
ROUNDS = 8
MAD_TO_SD = 1.4826


@dataclass(frozen=True)
class Levels:
    """The intensities that a network sees as 0 and 1."""

    background: float
    foreground: float

    def scale(self, voxels: NDArray[Any]) -> NDArray[np.float32]:
        """A network's input."""
        scaled = np.subtract(voxels, self.background, dtype=np.float32)
        scaled /= np.float32(self.foreground - self.background)
        return np.clip(scaled, *SCALED_RANGE, out=scaled)


def find_levels(voxels: NDArray[Any], voxel_size: VoxelSize) -> Levels:
    """The levels of a whole frame that has been resampled to the model's voxel size."""
    z, y, x = (max(1, round(CELL_UM / size)) for size in voxel_size)
    smooth = ndimage.uniform_filter(without_hot_pixels(binned(voxels, (z, y, x))), 3)
    values = np.sort(smooth, axis=None)
    specks = int(BRIGHT_SPECKS_UM3 / (z * y * x * np.prod(voxel_size)))

    background = float(values[len(values) // 2])
    foreground = float(values[-1 - min(specks, len(values) // 20)])
    for _ in range(ROUNDS):
        # The background is the median of the darkest quarter of the range, the foreground that of the brighter half.
        dark = values[: max(1, _rank(values, background + (foreground - background) / 4))]
        background = float(dark[len(dark) // 2])
        spread = MAD_TO_SD * (background - float(dark[len(dark) // 4]))
        cut = max((foreground - background) / 2, min(SIGNIFICANT * spread, foreground - background))
        bright = values[min(_rank(values, background + cut), len(values) - 1) :]
        foreground = float(bright[len(bright) // 2])
    contrast = max(foreground - background, LEAST_CONTRAST * _voxel_noise(voxels))
    return Levels(background, background + (contrast or 1.0))


def without_hot_pixels(voxels: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each value is lowered to the highest of its four neighbours in the plane."""
    padded = np.pad(voxels, ((0, 0), (1, 1), (1, 1)), mode="reflect")
    highest = np.maximum(padded[:, :-2, 1:-1], padded[:, 2:, 1:-1])
    np.maximum(highest, padded[:, 1:-1, :-2], out=highest)
    np.maximum(highest, padded[:, 1:-1, 2:], out=highest)
    return np.minimum(voxels, highest, out=highest)


def _rank(ordered: NDArray[np.float32], value: float) -> int:
    return int(np.searchsorted(ordered, np.float32(value), side="right"))


def _voxel_noise(voxels: NDArray[Any]) -> float:
    rows = voxels[:: max(1, len(voxels) // 16), :: max(1, voxels.shape[1] // 32)].astype(np.float32)
    return MAD_TO_SD * float(np.median(np.abs(np.diff(rows)))) / np.sqrt(2).item() if rows.shape[2] > 1 else 0.0
