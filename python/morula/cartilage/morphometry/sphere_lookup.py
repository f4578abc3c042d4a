"""For each voxel, the first sphere of a list that contains it.

Painting every sphere would cost the cube of its radius. Here the voxels are halved again and again; each half keeps the
spheres that reach its box, up to the first that holds all of it. So the inside of a thick part costs almost nothing.
"""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

LEAF_VOXELS = 128
"""So few voxels are tested against the spheres directly."""
COLUMNS = 5
Z, Y, X, SQUARE, VALUE = range(COLUMNS)
"""The columns of the spheres: the centre in voxels, the squared radius, and what a voxel inside gets."""
FEW_SPHERES = 256
"""A shorter list is not worth thinning further."""
SAMPLED_SPHERES = 32
"""About so many of a list give the middle of its centres. Any point would be right; a central one drops most."""
FAR = 1e12
"""A distance in voxels that is beyond every sphere."""
INDEX = 3
"""The column of the voxels, after their coordinates, that says where their values go."""


@numba.njit(cache=True, nogil=True, fastmath=True)
def look_up_spheres(
    starts: NDArray[Any],
    places: NDArray[Any],
    height: int,
    width: int,
    slices: tuple[int, int],
    spheres: NDArray[np.float32],
    weights: NDArray[np.float32],
    out: NDArray[np.float32],
) -> None:
    """Give a value to the voxels of a sparse mask, in this range of slices, that lie in a sphere and still have 0."""
    origin = starts[slices[0] * height]
    out = out[origin : starts[slices[1] * height]]
    voxels, count = np.empty((len(out), 4), np.int32), 0
    for z in range(*slices):
        for y in range(height):
            for voxel in range(starts[z * height + y], starts[z * height + y + 1]):
                if out[voxel - origin] == 0:
                    voxels[count, Z], voxels[count, Y], voxels[count, X] = z, y, places[voxel] - y * width
                    voxels[count, INDEX] = voxel - origin
                    count += 1
    if not count:
        return
    # The lists of spheres, of the present part and of the parts that it was cut from, stand end to end.
    pool = np.empty((2 * len(spheres), COLUMNS), np.float32)
    waiting = [(0, count, 0, -1)]
    low, high = np.empty(3, np.float32), np.empty(3, np.float32)
    while waiting:
        first, stop, begin, end = waiting.pop()
        _bound(voxels, first, stop, low, high)
        if 2 * end - begin > len(pool):
            larger = np.empty((4 * end, COLUMNS), np.float32)
            for row in range(end):
                for column in range(COLUMNS):
                    larger[row, column] = pool[row, column]
            pool = larger
        candidates, begin = (spheres, 0) if end < 0 else (pool[begin:end], end)
        reaching, held = _reaching(candidates, low, high, weights, pool[begin:])
        if reaching > max(stop - first, FEW_SPHERES):
            reaching = _touching(voxels[first:stop], pool[begin : begin + reaching], low, high, weights)
            held = False
        end = begin + reaching
        if not reaching:
            continue
        if held and reaching == 1:
            for voxel in range(first, stop):
                out[voxels[voxel, INDEX]] = pool[begin, VALUE]
            continue
        if stop - first <= LEAF_VOXELS:
            _assign(voxels, first, stop, pool[begin:end], weights, out)
            continue
        axis = 0
        for other in (1, 2):
            if weights[other] * (high[other] - low[other]) ** 2 > weights[axis] * (high[axis] - low[axis]) ** 2:
                axis = other
        middle = _split(voxels, first, stop, axis, int((low[axis] + high[axis]) / 2))
        waiting.append((first, middle, begin, end))
        waiting.append((middle, stop, begin, end))


@numba.njit(cache=True, nogil=True)
def _bound(voxels: NDArray[Any], first: int, stop: int, low: NDArray[Any], high: NDArray[Any]) -> None:
    z0, y0, x0 = z1, y1, x1 = voxels[first, Z], voxels[first, Y], voxels[first, X]
    for voxel in range(first, stop):
        z, y, x = voxels[voxel, Z], voxels[voxel, Y], voxels[voxel, X]
        z0, y0, x0, z1, y1, x1 = min(z0, z), min(y0, y), min(x0, x), max(z1, z), max(y1, y), max(x1, x)
    low[Z], low[Y], low[X], high[Z], high[Y], high[X] = z0, y0, x0, z1, y1, x1


@numba.njit(cache=True, nogil=True)
def _split(voxels: NDArray[Any], first: int, stop: int, axis: int, last: int) -> int:
    """Move the voxels up to `last` along the axis to the front, and return where the others start."""
    for voxel in range(first, stop):
        if voxels[voxel, axis] <= last:
            for column in range(4):
                voxels[first, column], voxels[voxel, column] = voxels[voxel, column], voxels[first, column]
            first += 1
    return first


@numba.njit(cache=True, nogil=True, fastmath=True)
def _reaching(
    spheres: NDArray[Any], low: NDArray[Any], high: NDArray[Any], weights: NDArray[Any], kept: NDArray[Any]
) -> tuple[int, bool]:
    """Copy the spheres that reach the box, up to the first that holds it. Return how many, and whether one does."""
    z0, y0, x0, z1, y1, x1 = low[Z], low[Y], low[X], high[Z], high[Y], high[X]
    wz, wy, wx, zero = weights[Z], weights[Y], weights[X], np.float32(0)
    count = 0
    for at in range(len(spheres)):
        z, y, x, square = spheres[at, Z], spheres[at, Y], spheres[at, X], spheres[at, SQUARE]
        for column in range(COLUMNS):
            kept[count, column] = spheres[at, column]
        dz, dy, dx = max(z0 - z, z - z1, zero), max(y0 - y, y - y1, zero), max(x0 - x, x - x1, zero)
        count += wz * dz * dz + wy * dy * dy + wx * dx * dx < square
        dz, dy, dx = max(z - z0, z1 - z), max(y - y0, y1 - y), max(x - x0, x1 - x)
        if wz * dz * dz + wy * dy * dy + wx * dx * dx < square:
            return count, True
    return count, False


@numba.njit(cache=True, nogil=True, fastmath=True)
def _touching(
    voxels: NDArray[Any], spheres: NDArray[Any], low: NDArray[Any], high: NDArray[Any], weights: NDArray[Any]
) -> int:
    """Drop spheres that reach the box but none of its voxels, and return how many are left at the front.

    The box of a slanting patch of surface juts into the structure, where many large spheres pass. For a point m among
    their centres, |v - c|^2 = |v - m|^2 + 2 (v - m) . (m - c) + |m - c|^2: only the middle term needs the box.
    """
    sample = spheres[:: len(spheres) // SAMPLED_SPHERES]
    mz, my, mx = np.float64(sample[:, Z].mean()), np.float64(sample[:, Y].mean()), np.float64(sample[:, X].mean())
    wz, wy, wx, nearest = weights[Z], weights[Y], weights[X], FAR
    for at in range(len(voxels)):
        dz, dy, dx = voxels[at, Z] - mz, voxels[at, Y] - my, voxels[at, X] - mx
        nearest = min(nearest, wz * dz * dz + wy * dy * dy + wx * dx * dx)
    z0, y0, x0 = 2 * (low[Z] - mz), 2 * (low[Y] - my), 2 * (low[X] - mx)
    z1, y1, x1 = 2 * (high[Z] - mz), 2 * (high[Y] - my), 2 * (high[X] - mx)
    count = 0
    for at in range(len(spheres)):
        dz, dy, dx = mz - spheres[at, Z], my - spheres[at, Y], mx - spheres[at, X]
        least = nearest + wz * (dz * dz + min(dz * z0, dz * z1)) + wy * (dy * dy + min(dy * y0, dy * y1))
        touches = least + wx * (dx * dx + min(dx * x0, dx * x1)) < spheres[at, SQUARE]
        for column in range(COLUMNS):
            spheres[count, column] = spheres[at, column]
        count += touches
    return count


@numba.njit(cache=True, nogil=True, fastmath=True)
def _assign(
    voxels: NDArray[Any], first: int, stop: int, spheres: NDArray[Any], weights: NDArray[Any], out: NDArray[Any]
) -> None:
    """Go down the spheres until each of a few voxels has one."""
    wz, wy, wx = weights[Z], weights[Y], weights[X]
    # A list of fixed length, filled up with points that nothing reaches, is tested many voxels to an instruction.
    points = np.full((3, LEAF_VOXELS), FAR, np.float32)
    zs, ys, xs = points[Z], points[Y], points[X]
    left = stop - first
    for at in range(left):
        zs[at], ys[at], xs[at] = voxels[first + at, Z], voxels[first + at, Y], voxels[first + at, X]
    for sphere in range(len(spheres)):
        z, y, x, square = spheres[sphere, Z], spheres[sphere, Y], spheres[sphere, X], spheres[sphere, SQUARE]
        hit = False
        for at in range(LEAF_VOXELS):
            hit |= wz * (zs[at] - z) ** 2 + wy * (ys[at] - y) ** 2 + wx * (xs[at] - x) ** 2 < square
        if hit:
            for at in range(stop - first):
                if wz * (zs[at] - z) ** 2 + wy * (ys[at] - y) ** 2 + wx * (xs[at] - x) ** 2 < square:
                    out[voxels[first + at, INDEX]], zs[at] = spheres[sphere, VALUE], FAR
                    left -= 1
            if not left:
                return
