"""The part of a frame that a click, a stroke or an outline concerns."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morula.arrays import Bools
from morula.errors import MorulaError
from morula.images.movie import Region, Shape
from morula.images.rois.outlines import fill

Point = tuple[float, float, float]
"""z, y and x in voxels, where a whole number is a voxel's centre."""


def region_around(shape: Shape, points: ArrayLike, reach: ArrayLike) -> Region:
    """The voxels of a frame that are within `reach` of the points' box."""
    low = np.clip(np.round(np.min(points, axis=0) - np.asarray(reach)), 0, shape).astype(int)
    high = np.clip(np.round(np.max(points, axis=0) + np.asarray(reach)) + 1, low, shape).astype(int)
    z, y, x = map(slice, low.tolist(), high.tolist())
    return z, y, x


def within(region: Region, point: Point) -> Point:
    """A point of the frame, counted from the region's first voxel."""
    return point[0] - region[0].start, point[1] - region[1].start, point[2] - region[2].start


def stroke(shape: tuple[int, int], path: NDArray[np.float64], radius: float) -> Bools:
    """The pixels that a round brush covers along a path of (y, x) points. It always covers those under the path."""
    mask = np.zeros(shape, bool)
    reach = max(radius, np.sqrt(0.5))
    for start, end in zip(path, [*path[1:], path[-1]], strict=True):
        low = np.clip(np.minimum(start, end) - reach, 0, shape).astype(int)
        high = np.clip(np.maximum(start, end) + reach + 1, 0, shape).astype(int)
        y, x = np.arange(low[0], high[0])[:, None] - start[0], np.arange(low[1], high[1]) - start[1]
        dy, dx = end - start
        along = np.clip((y * dy + x * dx) / max(dy**2 + dx**2, 1e-12), 0, 1)
        mask[low[0] : high[0], low[1] : high[1]] |= np.hypot(y - along * dy, x - along * dx) <= reach
    return mask


def brushed(shape: Shape, z: int, path: ArrayLike, radius: float) -> tuple[Region, Bools]:
    """A region of one slice, and the pixels in it that a brush covers along a path of (y, x)."""
    points = _checked(shape, z, path)
    if not 0 <= radius < np.inf:
        raise MorulaError(f"A brush cannot have the radius {radius}. Give it in pixels, from 0.")
    region = _, y, x = region_around(shape, np.insert(points, 0, z, axis=1), (0, radius + 1, radius + 1))
    if y.start == y.stop or x.start == x.stop:
        raise MorulaError("That stroke is outside the frame. Draw inside the image.")
    return region, stroke((y.stop - y.start, x.stop - x.start), points - (y.start, x.start), radius)


def enclosed(shape: Shape, z: int, path: ArrayLike) -> tuple[Region, Bools]:
    """A region of one slice, and the pixels in it that a closed path of (y, x) goes round."""
    (y, x), mask = fill([_checked(shape, z, path)[:, ::-1] + 0.5], shape[1:])
    if not mask.any():
        raise MorulaError("That outline encloses nothing. Drag all the way round.")
    return (slice(z, z + 1), slice(y, y + mask.shape[0]), slice(x, x + mask.shape[1])), mask


def _checked(shape: Shape, z: int, path: ArrayLike) -> NDArray[np.float64]:
    if not 0 <= z < shape[0]:
        raise MorulaError(f"There is no slice z={z}. Count from 0 to {shape[0] - 1}.")
    points = np.asarray(path, float)
    if points.ndim != 2 or points.shape[1] != 2 or not len(points) or not np.isfinite(points).all():
        raise MorulaError("A path is a list of (y, x) points.")
    return points
