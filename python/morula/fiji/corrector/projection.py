"""All slices in one picture: the brightest voxel at each place, and the uppermost nucleus."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from morula.arrays import Voxels
from morula.correct.frames import RecentFrames
from morula.images import Labels, Region
from morula.images.regions import Point

SLAB_SLICES = 8
"""Read at once, so that a large frame is never in memory whole."""
CLICK_PIXELS = 2
"""Around a click on no nucleus, so many are averaged before the brightest slice is chosen."""


def brightest(read: Callable[[Region], Voxels], region: Region) -> Voxels:
    """Project a region along z, into one slice."""
    slabs = (np.fmax.reduce(read(slab), axis=0, keepdims=True) for slab in _slabs(region))
    return np.asarray(reduce(np.fmax, slabs))


def uppermost(labels: Labels, region: Region) -> Voxels:
    """Give the first label along z at each place of a region, as one slice."""
    slices = (each for slab in _slabs(region) for each in labels.read(slab))
    return np.expand_dims(reduce(lambda above, below: np.where(above != 0, above, below), slices), 0)


def depth_at(recent: RecentFrames, t: int, point: Point) -> float:
    """Give the slice of what a projection shows at a point: the middle of its nucleus, or else its brightest place."""
    labels = recent.labels(t)
    y, x = np.clip(np.round(point[1:]).astype(int), 0, np.subtract(labels.shape[1:], 1)).tolist()
    column = labels.read((slice(0, labels.shape[0]), slice(y, y + 1), slice(x, x + 1))).ravel()
    if column.any():
        own = np.flatnonzero(column == column[np.flatnonzero(column)[0]])
        return float(own[len(own) // 2])
    around = (slice(max(at - CLICK_PIXELS, 0), at + CLICK_PIXELS + 1) for at in (y, x))
    image = recent.image(t, (slice(0, labels.shape[0]), next(around), next(around)))
    return point[0] if image is None else float(np.nan_to_num(image).mean(axis=(1, 2)).argmax())


def _slabs(region: Region) -> list[Region]:
    z, y, x = region
    return [(slice(top, min(top + SLAB_SLICES, z.stop)), y, x) for top in range(z.start, z.stop, SLAB_SLICES)]
