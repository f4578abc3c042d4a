"""The label voxels of one frame, held as the box around the nuclei: most of a frame is empty."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.images.movie import WHOLE, Region, Shape


@dataclass(frozen=True, eq=False)
class Labels:
    """Label 0 is background, and so is everything outside the box."""

    voxels: NDArray[Any]
    """Unsigned integers, inside the box."""
    offset: Shape
    """The box's first voxel in the frame."""
    shape: Shape
    """Of the whole frame."""

    @classmethod
    def empty(cls, shape: Shape) -> "Labels":
        """A frame without nuclei."""
        return cls(np.zeros((0, 0, 0), np.uint16), (0, 0, 0), shape)

    @classmethod
    def from_array(cls, voxels: NDArray[Any]) -> "Labels":
        """From the voxels of a whole frame."""
        return cls(voxels, (0, 0, 0), (voxels.shape[0], voxels.shape[1], voxels.shape[2])).trimmed()

    @property
    def region(self) -> Region:
        """The box in the frame."""
        z, y, x = (slice(start, start + size) for start, size in zip(self.offset, self.voxels.shape, strict=True))
        return z, y, x

    def trimmed(self) -> "Labels":
        """The same labels in the smallest box."""
        if not self.voxels.size or not (plan := self.voxels.max(axis=0)).any():
            return Labels.empty(self.shape)
        y, x = _span(plan.any(axis=1)), _span(plan.any(axis=0))
        z = _span(self.voxels[:, y, x].any(axis=(1, 2)))
        offset = (self.offset[0] + z.start, self.offset[1] + y.start, self.offset[2] + x.start)
        return Labels(self.voxels[z, y, x].copy(), offset, self.shape)

    def read(self, region: Region = WHOLE) -> NDArray[Any]:
        """A copy of the voxels in any region of the frame."""
        start, stop = np.array([part.indices(size)[:2] for part, size in zip(region, self.shape, strict=True)]).T
        voxels = np.zeros(np.maximum(stop - start, 0), self.voxels.dtype)
        low, high = np.maximum(start, self.offset), np.minimum(stop, np.add(self.offset, self.voxels.shape))
        if (low < high).all():
            inside = tuple(map(slice, low - self.offset, high - self.offset))
            voxels[tuple(map(slice, low - start, high - start))] = self.voxels[inside]
        return voxels


def _span(occupied: NDArray[Any]) -> slice:
    places = np.flatnonzero(occupied)
    return slice(int(places[0]), int(places[-1]) + 1)
