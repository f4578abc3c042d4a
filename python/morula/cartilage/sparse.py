"""A 3D mask as the list of its voxels, so that memory and time follow the tissue and not the size of the scan."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.images import Shape


@dataclass(frozen=True, eq=False)
class SparseMask:
    """The voxels in reading order. An array with one value for each, in that order, is called `values`."""

    shape: Shape
    places: NDArray[np.uint32]
    """Each voxel's place in its slice: y * width + x."""
    starts: NDArray[np.int64]
    """Row y of slice z has the voxels from `starts[z * height + y]` up to the next start."""

    @classmethod
    def of(cls, planes: Iterable[NDArray[Any]]) -> "SparseMask":
        """The voxels that are not 0 in a (z, y, x) array, or in slices that come one by one."""
        places, counts = bytearray(), [np.zeros(1, np.int64)]
        height = width = 0
        for plane in planes:
            height, width = plane.shape
            found = np.flatnonzero(plane.astype(bool, copy=False))
            places += found.astype(np.uint32).data
            counts.append(np.diff(np.searchsorted(found, np.arange(height + 1) * width)))
        shape = (len(counts) - 1, height, width)
        return cls(shape, np.frombuffer(places, np.uint32), np.concatenate(counts).cumsum())

    def __len__(self) -> int:
        return len(self.places)

    def span(self, first: int, stop: int) -> slice:
        """The voxels of the slices from `first` up to `stop`."""
        depth, height, _ = self.shape
        return slice(int(self.starts[first * height]), int(self.starts[min(stop, depth) * height]))

    def plane(self, z: int, values: NDArray[Any] | None = None) -> NDArray[Any]:
        """One slice: true in the mask, or with these values there."""
        span = self.span(z, z + 1)
        plane = np.zeros(self.shape[1:], bool if values is None else values.dtype)
        plane.ravel()[self.places[span]] = True if values is None else values[span]
        return plane

    def planes(self, values: NDArray[Any] | None = None) -> Iterator[NDArray[Any]]:
        """Every slice in turn."""
        return (self.plane(z, values) for z in range(self.shape[0]))

    def coordinates(self, voxels: NDArray[np.integer[Any]]) -> NDArray[np.int32]:
        """The z, y and x of the voxels with these indices, a row for each."""
        _, height, width = self.shape
        z = np.searchsorted(self.starts[::height], voxels, side="right") - 1
        return np.stack([z, *np.divmod(self.places[voxels], width)], axis=1, dtype=np.int32, casting="unsafe")

    def exposed(self) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """The voxels with a face to the background or the image's edge, and which: [voxel, axis, before or after]."""
        depth, height, width = self.shape
        blank = np.zeros((height, width), bool)
        voxels, sides = [], []
        before, here = blank, self.plane(0)
        for z in range(depth):
            after, around = self.plane(z + 1) if z + 1 < depth else blank, np.pad(here, 1)
            beside = (before, after, around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:])
            span = self.span(z, z + 1)
            found = np.flatnonzero(~reduce(np.logical_and, beside).ravel()[self.places[span]])
            y, x = np.divmod(self.places[span][found].astype(np.intp), width)
            voxels.append(span.start + found)
            sides.append(~np.stack([neighbour[y, x] for neighbour in beside], axis=1))
            before, here = here, after
        return np.concatenate(voxels), np.concatenate(sides).reshape(-1, 3, 2)
