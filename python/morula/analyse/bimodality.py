"""Do these values fall into two kinds, and where?"""

import numpy as np
import pandas as pd

from morula.arrays import Floats

LEAST_CELLS = 8
"""The fewest values among which two modes are looked for."""
LEAST_IN_MODE = 3
"""The fewest values in a mode. One or two may be outliers."""
LEAST_SHARE_IN_MODE = 0.1
"""The least share of the values in a mode, so that a long tail is none."""
HIGHEST_VALLEY = 0.95
"""The density between two modes must fall to this share of the lower one, which few samples of one mode do."""
CLEAR_VALLEY = 0.8
"""This deeper valley is asked for wherever noise has a second chance. A split above it is called weak."""
GRID_POINTS = 512
"""The points at which the density is computed."""


def split_modes(
    values: Floats, highest_valley: float = HIGHEST_VALLEY, least_above: float = LEAST_SHARE_IN_MODE
) -> tuple[pd.DataFrame, float | None]:
    """A Gaussian kernel density with Scott's bandwidth, and the bottom of its clearest valley if it has one.

    `least_above` is the share of the values that the upper mode must have.
    """
    if len(values) < LEAST_CELLS or np.ptp(values) <= 1e-9 * np.abs(values).max():
        return pd.DataFrame({"scaled": [], "density": []}), None
    width = values.std(ddof=1) * len(values) ** -0.2
    grid = np.linspace(values.min() - 3 * width, values.max() + 3 * width, GRID_POINTS)
    density = np.exp(-(((grid[:, None] - values) / width) ** 2) / 2).mean(axis=1) / (width * np.sqrt(2 * np.pi))
    lower_mode = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    below = np.searchsorted(np.sort(values), grid)
    populous = below >= max(LEAST_IN_MODE, LEAST_SHARE_IN_MODE * len(values))
    populous &= len(values) - below >= max(LEAST_IN_MODE, least_above * len(values))
    valley = np.where(populous, density / lower_mode, 1.0)
    threshold = float(grid[valley.argmin()]) if valley.min() <= highest_valley else None
    return pd.DataFrame({"scaled": grid, "density": density}), threshold


def dim_and_bright(values: Floats) -> tuple[float, float]:
    """The medians on each side of Otsu's threshold. Unlike the mean, they do not depend on how many are bright."""
    ordered, sizes = np.sort(values), np.arange(LEAST_IN_MODE, len(values) - LEAST_IN_MODE + 1)
    if not len(sizes):
        return float(np.median(values)), float(np.median(values))
    lower_sums = np.cumsum(ordered - ordered.mean())[sizes - 1]
    size = sizes[np.argmax(lower_sums**2 / (sizes * (len(values) - sizes)))]
    return float(np.median(ordered[:size])), float(np.median(ordered[size:]))
