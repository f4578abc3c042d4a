"""From a frame's voxels to voxels of another size.

Voxel `i` of the result is centred on the frame's coordinate `(i + 0.5) * step - 0.5`.
"""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from morula.images import Shape, VoxelSize

Steps = tuple[float, float, float]
"""How many of the frame's voxels one new voxel spans, along z, y and x."""

SIZE_TOLERANCE = 0.1
"""A step this close to a whole number, as a fraction, is rounded: networks bear that better than interpolation."""


def steps_between(voxel_size: VoxelSize, target: VoxelSize) -> Steps:
    """The steps that take a frame to the target voxel size, or near enough."""
    exact = np.divide(target, voxel_size)
    whole = np.maximum(np.round(exact), 1)
    z, y, x = np.where(np.abs(whole / exact - 1) <= SIZE_TOLERANCE, whole, exact).tolist()
    return z, y, x


def resampled_shape(shape: Shape, steps: Steps) -> Shape:
    """The shape of a frame after resampling."""
    z, y, x = (max(1, round(size / step)) for size, step in zip(shape, steps, strict=True))
    return z, y, x


def resample(voxels: NDArray[Any], steps: Steps) -> NDArray[np.float32]:
    """Average the voxels over whole steps, and interpolate linearly for the rest."""
    shape = resampled_shape((voxels.shape[0], voxels.shape[1], voxels.shape[2]), steps)
    result = binned(voxels, bins := whole_steps(steps))
    for axis, size in enumerate(shape):
        result = interpolated(result, axis, binned_places(np.arange(size), steps[axis], bins[axis]))
    return result


def whole_steps(steps: Steps) -> Shape:
    """The bins that a frame is averaged over before it is interpolated."""
    z, y, x = (max(1, int(step)) for step in steps)
    return z, y, x


def binned_places(indices: NDArray[Any], step: float, bins: int) -> NDArray[np.float64]:
    """Where some of the result's voxels lie along one axis of the binned frame."""
    return np.asarray((indices + 0.5) * step / bins - 0.5, np.float64)


def resample_labels(labels: NDArray[Any], steps: Steps) -> NDArray[Any]:
    """Labels on the grid of `resample`, each from the nearest voxel."""
    shape = resampled_shape((labels.shape[0], labels.shape[1], labels.shape[2]), steps)
    nearest = (
        np.minimum(((np.arange(new) + 0.5) * step).astype(int), old - 1)
        for new, old, step in zip(shape, labels.shape, steps, strict=True)
    )
    return labels[np.ix_(*nearest)]


def interpolated(voxels: NDArray[np.float32], axis: int, places: NDArray[Any]) -> NDArray[np.float32]:
    """The values at fractional places along one axis; beyond the ends, the end's value."""
    if np.array_equal(places, np.arange(voxels.shape[axis])):
        return voxels
    places = np.clip(places, 0, voxels.shape[axis] - 1)
    below = places.astype(int)
    result: NDArray[np.float32] = voxels.take(below, axis)
    if (share := (places - below).astype(np.float32)).any():
        rise = voxels.take(below + 1, axis, mode="clip") - result
        rise *= share.reshape(-1, *[1] * (voxels.ndim - 1 - axis))
        result += rise
    return result


def binned(voxels: NDArray[Any], bins: Shape) -> NDArray[np.float32]:
    """The mean of each block of voxels; the last block on an axis may be smaller."""
    if bins == (1, 1, 1):
        return voxels.astype(np.float32)
    return np.asarray(_block_means(frozen(voxels), *bins))


def frozen(voxels: NDArray[Any]) -> NDArray[Any]:
    """A contiguous read-only view, so that Numba compiles a loop once for each type of voxel."""
    view = np.ascontiguousarray(voxels).view()
    view.flags.writeable = False
    return view


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _block_means(voxels: NDArray[Any], deep: int, high: int, wide: int) -> NDArray[np.float32]:
    planes, rows, columns = voxels.shape
    means = np.empty((-(-planes // deep), -(-rows // high), -(-columns // wide)), np.float32)
    sums = np.empty(columns, np.float32)
    for z in range(means.shape[0]):
        for y in range(means.shape[1]):
            sums[:] = 0
            count = 0
            for plane in range(z * deep, min((z + 1) * deep, planes)):
                for row in range(y * high, min((y + 1) * high, rows)):
                    line = voxels[plane, row]
                    count += 1
                    for column in range(columns):
                        sums[column] += np.float32(line[column])
            whole = columns // wide
            out = means[z, y]
            out[:] = 0
            for phase in range(wide):
                for x in range(whole):
                    out[x] += sums[np.uint64(x * wide + phase)]
            for x in range(whole):
                out[x] /= np.float32(count * wide)
            for column in range(whole * wide, columns):
                out[whole] += sums[column] / (count * (columns - whole * wide))
    return means
