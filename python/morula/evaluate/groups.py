"""The groups in which frames are scored: by the embryo's stage, and by how far its nuclei stand out of the noise."""

import bisect
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.images import Labels

STAGES = {"up to 11 nuclei": 0, "12 to 23": 12, "24 to 47": 24, "48 to 95": 48, "96 or more": 96}
"""Each group's least count of true nuclei: the 8-, 16-, 32- and 64-cell stages and later, cut in mid-division."""
CONTRASTS = {"dim (under 3)": -math.inf, "moderate (3 to 10)": 3.0, "bright (over 10)": 10.0}
"""Each group's least contrast, in standard deviations of the background's noise."""
SAMPLED_ROWS = 4
"""One row in so many is used."""
MEAN_STEP_PER_SD = 2 / math.sqrt(math.pi)
"""The mean size of the difference between two values of Gaussian noise."""


def group_of(value: float, groups: dict[str, Any]) -> str | None:
    """The last group whose least value is reached."""
    return None if math.isnan(value) else list(groups)[bisect.bisect_right(list(groups.values()), value) - 1]


def contrast(image: NDArray[Any], truth: Labels) -> float:
    """The nuclei's mean above the background's median, over the noise. `image` is the part inside the labels' box."""
    voxels, inside = image[:, ::SAMPLED_ROWS].astype(np.float32), truth.voxels[:, ::SAMPLED_ROWS] != 0
    between = ~inside[..., 1:] & ~inside[..., :-1]
    if not inside.any() or not between.any():
        return math.nan
    # Steps between neighbours measure the noise, and not the haze around the nuclei.
    noise = float(np.abs(np.diff(voxels))[between].mean()) / MEAN_STEP_PER_SD
    signal = float(voxels[inside].mean() - np.median(voxels[~inside]))
    return signal / noise if noise else math.inf if signal > 0 else 0.0
