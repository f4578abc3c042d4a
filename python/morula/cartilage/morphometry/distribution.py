"""How a mask's volume is spread over thickness, and how alike two such distributions are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.images import VoxelSize

MIN_BINS_TO_CORRELATE = 3
"""The ranks of two bins always correlate fully."""
UM3_PER_MM3 = 1e9


@dataclass(frozen=True)
class Statistics:
    """The volume and wall thickness of one mask. Each voxel counts once, so thick parts weigh by their volume."""

    voxels: int
    volume_mm3: float
    mean_um: float
    sd_um: float
    p5_um: float
    median_um: float
    p95_um: float
    max_um: float


@dataclass(frozen=True, eq=False)
class Distribution:
    """The thicknesses that occur, in rising order, and how many voxels have each."""

    thickness_um: NDArray[np.float64]
    voxels: NDArray[np.int64]
    voxel_size: VoxelSize

    @classmethod
    def of(cls, thickness_um: NDArray[np.float32], voxel_size: VoxelSize) -> "Distribution":
        """Count the voxels that have each thickness."""
        values, counts = np.unique(thickness_um, return_counts=True)
        return cls(values.astype(float), counts.astype(np.int64), voxel_size)

    def percentile(self, percent: float) -> float:
        """The least thickness that so many of the voxels do not exceed."""
        return float(np.percentile(self.thickness_um, percent, weights=self.voxels, method="inverted_cdf"))

    def statistics(self) -> Statistics:
        """The numbers that a paper would give."""
        count, mean = int(self.voxels.sum()), float(np.average(self.thickness_um, weights=self.voxels))
        sd = math.sqrt(np.average((self.thickness_um - mean) ** 2, weights=self.voxels))
        volume = count * math.prod(self.voxel_size) / UM3_PER_MM3
        return Statistics(count, volume, mean, sd, *map(self.percentile, (5, 50, 95, 100)))


def histograms(distributions: Sequence[Distribution], prefixes: Sequence[str]) -> pd.DataFrame:
    """A table of histograms in common bins, one voxel wide, from 0 to the largest thickness.

    Each one's columns start with its prefix.
    """
    width = min(distributions[0].voxel_size)
    bins = int(max(each.thickness_um[-1] for each in distributions) / width) + 1
    table = pd.DataFrame({"from_um": np.arange(bins) * width, "to_um": np.arange(1, bins + 1) * width})
    for each, prefix in zip(distributions, prefixes, strict=True):
        voxels = np.bincount((each.thickness_um / width).astype(int), each.voxels, bins).astype(np.int64)
        table[f"{prefix}voxels"], table[f"{prefix}percent"] = voxels, 100 * voxels / voxels.sum()
    return table


def spearman(first: "pd.Series[int]", second: "pd.Series[int]") -> tuple[float, float]:
    """The rank correlation of two histograms' counts, and its p. NaN where there is nothing to rank.

    Bins that are empty in both are left out: they would make any two masks seem alike.
    """
    from scipy.stats import spearmanr

    used = (first > 0) | (second > 0)
    if used.sum() < MIN_BINS_TO_CORRELATE or first[used].nunique() < 2 or second[used].nunique() < 2:
        return math.nan, math.nan
    result = spearmanr(first[used], second[used])
    return float(result.statistic), float(result.pvalue)
