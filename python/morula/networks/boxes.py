"""Parts of an image, in 2D or 3D: boxes, and coarse masks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.networks.layers import Sizes

Box = tuple[slice, ...]


@dataclass(frozen=True, eq=False)
class BrickMask:
    """A part of an image, coarsely: a flag for each brick of voxels."""

    flags: NDArray[np.bool_]
    brick: Sizes

    @classmethod
    def full(cls, shape: Sizes, brick: Sizes) -> "BrickMask":
        """The mask that covers all of an image."""
        return cls(np.ones([-(-size // step) for size, step in zip(shape, brick, strict=True)], bool), brick)

    def inside(self, box: Box) -> NDArray[np.bool_]:
        """The flags of the bricks that a box touches."""
        return self.flags[coarser(box, self.brick)]

    def bounds(self, box: Box) -> Box | None:
        """The smallest box around the flagged part of a box, if it has any."""
        flags = self.inside(box)
        spans = []
        for axis, (part, step) in enumerate(zip(box, self.brick, strict=True)):
            places = np.flatnonzero(seen_along(flags, axis)) + part.start // step
            if not places.size:
                return None
            spans.append(slice(max(part.start, int(places[0]) * step), min(part.stop, (int(places[-1]) + 1) * step)))
        return tuple(spans)

    def islands(self, image: Box) -> list[Box]:
        """Boxes that do not overlap, around the groups of flagged bricks that touch."""
        boxes = np.empty((0, 2, len(self.brick)), int)
        for found in ndimage.find_objects(ndimage.label(self.flags)[0]):
            box = np.array([(part.start, part.stop) for part in found]).T
            while (meets := ((boxes[:, 0] < box[1]) & (boxes[:, 1] > box[0])).all(axis=1)).any():
                group = np.concatenate([boxes[meets], [box]])
                boxes, box = boxes[~meets], np.array([group[:, 0].min(axis=0), group[:, 1].max(axis=0)])
            boxes = np.concatenate([boxes, [box]])
        stops = [part.stop for part in image]
        return [tuple(map(slice, *np.minimum(box * self.brick, stops).tolist())) for box in boxes]


def full_box(shape: Sizes) -> Box:
    """The box of a whole image."""
    return tuple(slice(0, size) for size in shape)


def extent(box: Box) -> Sizes:
    """A box's shape."""
    return tuple(part.stop - part.start for part in box)


def relative(box: Box, outer: Box) -> Box:
    """Where a box lies in the array that holds another."""
    return tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(box, outer, strict=True))


def coarser(box: Box, spacing: Sizes) -> Box:
    """The cells that a box touches, on a grid of one cell for each `spacing` voxels."""
    return tuple(slice(part.start // step, -(-part.stop // step)) for part, step in zip(box, spacing, strict=True))


def finer(box: Box, spacing: Sizes) -> Box:
    """The voxels of a box of cells."""
    return tuple(slice(part.start * step, part.stop * step) for part, step in zip(box, spacing, strict=True))


def grown(box: Box, margin: Sizes, alignment: Sizes, image: Box) -> Box:
    """A box with a margin, widened to multiples of the alignment, inside the image."""
    return tuple(
        slice(
            max(limit.start, (part.start - more) // step * step), min(limit.stop, -(-(part.stop + more) // step) * step)
        )
        for part, more, step, limit in zip(box, margin, alignment, image, strict=True)
    )


def seen_along(flags: NDArray[np.bool_], *axes: int) -> NDArray[Any]:
    """The flags projected onto some axes, in the order given."""
    projected = np.asarray(flags.any(axis=tuple(axis for axis in range(flags.ndim) if axis not in axes)))
    return projected if list(axes) == sorted(axes) else projected.T
