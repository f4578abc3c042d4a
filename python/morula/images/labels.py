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
    """The shape of the whole frame."""

    @classmethod
    def empty(cls, shape: Shape) -> "Labels":
        """A frame without nuclei."""
        return cls(np.zeros((0, 0, 0), np.uint16), (0, 0, 0), shape)

    @classmethod
    def from_array(cls, voxels: NDArray[Any]) -> "Labels":
        """Make labels from the voxels of a whole frame."""
        return cls(voxels, (0, 0, 0), (voxels.shape[0], voxels.shape[1], voxels.shape[2])).trimmed()

    @property
    def region(self) -> Region:
        """The box in the frame."""
        z, y, x = (slice(start, start + size) for start, size in zip(self.offset, self.voxels.shape, strict=True))
        return z, y, x

    @property
    def corners(self) -> list[list[int]]:
        """The first and the last voxel of the box."""
        return [[part.start for part in self.region], [part.stop - 1 for part in self.region]]

    @property
    def middle(self) -> NDArray[np.intp]:
        """The voxel at the centroid of all labels, of which there must be one."""
        return np.asarray(np.round(np.argwhere(self.voxels).mean(axis=0) + self.offset), np.intp)

    def trimmed(self) -> "Labels":
        """The same labels in the smallest box."""
        if not self.voxels.size or not (columns := _occupied(self.voxels, (0, 1))).any():
            return Labels.empty(self.shape)
        x = _span(columns)
        rows = _occupied(self.voxels[:, :, x], (2,))
        z, y = _span(rows.any(axis=1)), _span(rows.any(axis=0))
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

    def at(self, voxel: NDArray[Any]) -> int:
        """The label of one voxel of the frame."""
        inside = voxel - self.offset
        return int(self.voxels[*inside]) if ((inside >= 0) & (inside < self.voxels.shape)).all() else 0

    def only(self, label: int) -> "Labels":
        """One nucleus as the label 1, in its own box."""
        return Labels((self.voxels == label).view(np.uint8), self.offset, self.shape).trimmed()

    def painted(self, mask: "Labels", old: int, new: int) -> "Labels":
        """These labels, but that the voxels of `old` under the mask have the label `new`."""
        if not mask.voxels.size:
            return self
        boxes = [each.region for each in (self, mask) if each.voxels.size]
        z, y, x = (slice(min(p.start for p in parts), max(p.stop for p in parts)) for parts in zip(*boxes, strict=True))
        voxels = self.read((z, y, x)).astype(np.promote_types(self.voxels.dtype, np.min_scalar_type(new)), copy=False)
        first = np.subtract(mask.offset, (z.start, y.start, x.start))
        under = voxels[tuple(map(slice, first, first + mask.voxels.shape))]
        under[(mask.voxels > 0) & (under == old)] = new
        return Labels(voxels, (z.start, y.start, x.start), self.shape)

    def runs(self) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[Any]]:
        """Each stretch of one label along x: its first voxel in the frame, its length and its label."""
        flat = self.voxels.ravel()
        begins = np.ones(flat.size, bool)
        np.not_equal(flat[1:], flat[:-1], out=begins[1:])
        begins[:: max(self.voxels.shape[2], 1)] = True
        starts = np.flatnonzero(begins)
        lengths, inside = np.diff(starts, append=flat.size), flat[starts] != 0
        places = np.column_stack(np.unravel_index(starts[inside], self.voxels.shape)) + self.offset
        return places, lengths[inside], flat[starts[inside]]

    def centres(self) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The labels in order, and the mean voxel of each in the frame."""
        starts, lengths, values = self.runs()
        labels, which = np.unique(values, return_inverse=True)
        middles = starts + np.outer((lengths - 1) / 2, [0, 0, 1])
        sums = np.column_stack([np.bincount(which, axis * lengths) for axis in middles.T])
        return labels.astype(np.int64), sums / np.bincount(which, lengths)[:, None]

    def renumbered(self, old: NDArray[Any], new: NDArray[Any]) -> "Labels":
        """Each of the labels `old` becomes its entry in `new`, and any other becomes background."""
        if not len(old):
            return Labels.empty(self.shape)
        order, inside = np.argsort(old), self.voxels != 0
        values = self.voxels[inside]
        at = order[np.searchsorted(old, values, sorter=order).clip(max=len(old) - 1)]
        voxels = np.zeros(self.voxels.shape, np.promote_types(np.uint16, np.min_scalar_type(new.max())))
        voxels[inside] = np.where(old[at] == values, new[at], 0)
        return Labels(voxels, self.offset, self.shape)


def _occupied(voxels: NDArray[Any], axes: tuple[int, ...]) -> NDArray[Any]:
    """`any`, but several times faster on integers, which that converts one by one."""
    return np.asarray(np.bitwise_or.reduce(voxels, axes) if voxels.dtype.kind in "iu" else voxels.any(axes))


def _span(occupied: NDArray[Any] | np.bool_) -> slice:
    places = np.nonzero(occupied)[0]
    return slice(int(places[0]), int(places[-1]) + 1)
