"""A camera behind a beam splitter, or on the opposite objective, sees the embryo mirrored."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.images import WHOLE, Region, Volume

MIRRORS = {"x": (2,), "y": (1,), "xy": (1, 2)}
"""The axes that each reverses."""


class Mirrored(Volume):
    """A frame with these axes reversed."""

    def __init__(self, volume: Volume, axes: tuple[int, ...]) -> None:
        self._volume, self._axes = volume, axes
        self.shape, self.dtype, self.chunks = volume.shape, volume.dtype, volume.chunks

    def read(self, region: Region = WHOLE) -> NDArray[Any]:
        parts = list(region)
        for axis in self._axes:
            start, stop, _ = region[axis].indices(self.shape[axis])
            parts[axis] = slice(self.shape[axis] - stop, self.shape[axis] - start)
        return np.flip(self._volume.read((parts[0], parts[1], parts[2])), self._axes)
