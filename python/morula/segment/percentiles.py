"""StarDist's customary input scaling: two percentiles of the whole frame become 0 and 1."""

from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from morula.segment.resampling import frozen

PERCENTILES = (1.0, 99.8)
BLASTOSPIM_SHIFT = 4
"""Bits that BlastoSPIM drops from a camera's values before it caps them at 8 bits."""
SAMPLE = 2**22
"""About how many voxels give the percentiles of a frame whose values cannot be counted."""


@dataclass(frozen=True)
class Percentiles:
    """The intensities that a network sees as 0 and 1; after the shift and the cap, if `capped`."""

    low: float
    high: float
    capped: bool

    def scale(self, voxels: NDArray[Any]) -> NDArray[np.float32]:
        """The voxels as a network takes them."""
        scaled: NDArray[np.float32] = np.subtract(
            _capped(voxels) if self.capped else voxels, self.low, dtype=np.float32
        )
        scaled /= np.float32(self.high - self.low)
        return scaled


class Histogram:
    """The grey values of a frame that is read in parts. It is exact for 8 and 16 bits; other types are sampled."""

    def __init__(self, dtype: np.dtype[Any], voxels: int) -> None:
        self._dtype = dtype
        self._counts = np.zeros(2**16, np.int64)
        self._samples: list[NDArray[Any]] = []
        self._stride = voxels // SAMPLE | 1

    def add(self, part: NDArray[Any]) -> None:
        """Count some more voxels."""
        if self._dtype in (np.uint8, np.uint16):
            self._counts += _count(frozen(part).ravel()).sum(axis=0, dtype=np.int64)
        else:
            self._samples.append(part.ravel()[:: self._stride].copy())

    def percentiles(self, *, blastospim: bool) -> Percentiles:
        """BlastoSPIM's shift is for a camera's whole numbers: 8-bit and floating-point frames are past that step."""
        values, counts = np.arange(2**16), self._counts
        if self._samples:
            values, counts = np.unique(np.concatenate(self._samples), return_counts=True)
        if capped := blastospim and self._dtype.kind in "iu" and self._dtype.itemsize > 1:
            values = _capped(values)
        ranks, ends = np.array(PERCENTILES) / 100 * (counts.sum() - 1), np.cumsum(counts)
        below, above = (
            values[np.searchsorted(ends, side(ranks), "right")].astype(float) for side in (np.floor, np.ceil)
        )
        low, high = (below + ranks % 1 * (above - below)).tolist()
        if high == low:  # Under 0.2% of the frame is above a flat background.
            high = top if (top := float(values[counts > 0][-1])) > low else low + 1
        return Percentiles(low, high, capped)


def _capped(voxels: NDArray[Any]) -> NDArray[Any]:
    whole = voxels >> BLASTOSPIM_SHIFT if voxels.dtype.kind in "iu" else voxels // 2**BLASTOSPIM_SHIFT
    return np.asarray(np.minimum(whole, 255))


@numba.njit(cache=True, nogil=True)
def _count(values: NDArray[Any]) -> NDArray[np.uint32]:
    # Neighbours often hold the same value; in separate tables their counts need not wait for each other.
    counts = np.zeros((4, 2**16), np.uint32)
    for index in range(len(values)):
        counts[index & 3, values[index]] += 1
    return counts
