"""Input scaling by a frame's background and foreground, which do not depend on how empty the frame is."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.images import VoxelSize
from morula.segment.model_input import ModelInput
from morula.segment.survey import MAD_TO_SD, Survey, noise_along_x, survey_of

SCALED_RANGE = (-2.0, 5.0)
"""Scaled values are clipped to this, so that hot pixels and polar bodies cannot swamp a network."""
LOG_RANGE = (-2.0, 30.0)
"""Scaled values that are then compressed are clipped to this instead."""
LINEAR_BELOW = 0.25
"""Compression is linear below about this share of a nucleus's contrast, and logarithmic above."""
BRIGHT_SPECKS_UM3 = 2500.0
"""The search for the foreground starts below this much of the brightest volume: polar bodies and debris."""
SPECKS_ONE_IN = 20
"""In a small frame, no more than one part in so many is passed over as such specks."""
SIGNIFICANT = 5.0
"""Standard deviations of the smoothed background above which a value may be foreground."""
LEAST_CONTRAST = 1.0
"""The foreground lies at least this many times a voxel's noise above the background, even in an empty frame."""
ROUNDS = 8


@dataclass(frozen=True)
class Levels:
    """The intensities that a network sees as 0 and 1."""

    background: float
    foreground: float
    padding: float | None = None
    """The value that stands in for 0, in a frame that is padded with zeros."""

    def scale(self, voxels: NDArray[Any], expects: ModelInput) -> NDArray[np.float32]:
        """A network's input, before any compression."""
        if self.padding is not None:
            voxels = np.where(voxels == 0, np.float32(self.padding), voxels)
        scaled: NDArray[np.float32] = np.subtract(voxels, self.background, dtype=np.float32)
        scaled /= np.float32(self.foreground - self.background)
        return np.clip(scaled, *(LOG_RANGE if expects.scaling == "log_levels" else SCALED_RANGE), out=scaled)


def as_input(scaled: NDArray[np.float32], expects: ModelInput) -> NDArray[np.float32]:
    """The values, compressed if the model expects it: 0 and 1 stay, and dim edges become as steep as bright ones."""
    if expects.scaling != "log_levels":
        return scaled
    result: NDArray[np.float32] = np.arcsinh(scaled * np.float32(1 / LINEAR_BELOW))
    result /= np.float32(np.arcsinh(1 / LINEAR_BELOW))
    return result


def find_levels(voxels: NDArray[Any], voxel_size: VoxelSize) -> Levels:
    """The levels of a whole frame that has been resampled to the model's voxel size."""
    return levels_of(survey_of(voxels, voxel_size), voxels)


def levels_of(survey: Survey, rows: NDArray[Any]) -> Levels:
    """The levels of a surveyed frame; `rows` are some of its voxels, which give its noise."""
    values = np.sort(survey.smooth, axis=None)
    specks = int(BRIGHT_SPECKS_UM3 / np.prod(survey.cell_um))

    background = float(values[len(values) // 2])
    foreground = float(values[-1 - min(specks, len(values) // SPECKS_ONE_IN)])
    for _ in range(ROUNDS):
        # The background is the median of the darkest quarter of the range, the foreground that of the brighter half.
        dark = values[: max(1, _rank(values, background + (foreground - background) / 4))]
        background = float(dark[len(dark) // 2])
        spread = MAD_TO_SD * (background - float(dark[len(dark) // 4]))
        cut = max((foreground - background) / 2, min(SIGNIFICANT * spread, foreground - background))
        bright = values[min(_rank(values, background + cut), len(values) - 1) :]
        foreground = float(bright[len(bright) // 2])
    contrast = max(foreground - background, LEAST_CONTRAST * noise_along_x(rows, padded=survey.padding is not None))
    return Levels(background, background + (contrast or 1.0), survey.padding)


def _rank(ordered: NDArray[np.float32], value: float) -> int:
    return int(np.searchsorted(ordered, np.float32(value), side="right"))
