"""The surface of a mask with the wall thickness under it: as a mesh, and as seen along the axes."""

import math
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from morula.cartilage.sparse import SparseMask
from morula.images import VoxelSize
from morula.threads import in_threads

LOOK_UNDER_VOXELS = 2
"""The surface shows the largest thickness this near. Only small spheres reach into the steps of a mask that was drawn
slice by slice, and the steps' own values would stripe it."""
SQUARE_CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1))


@dataclass(frozen=True, eq=False)
class Mesh:
    """A closed surface."""

    points_um: NDArray[np.float32]
    """z, y and x, from the centre of the scan's first voxel."""
    triangles: NDArray[np.int32]
    """The points of each triangle, anticlockwise from outside, when the axes are taken as x, y, z."""
    thickness_um: NDArray[np.float32]
    """The wall's thickness at each point."""
    step: int
    """Voxels from one point to the next."""


@dataclass(frozen=True, eq=False)
class Surface:
    """The voxels that have an open face."""

    voxels: NDArray[np.int32]
    sides: NDArray[np.bool_]
    """[voxel, axis, before or after]: whether that face is open."""
    thickness_um: NDArray[np.float32]
    """The thickness of the wall under each voxel."""
    voxel_size: VoxelSize

    @classmethod
    def of(cls, mask: SparseMask, thickness_um: NDArray[np.float32], voxel_size: VoxelSize) -> "Surface":
        """The surface of a mask, given a thickness for each of its voxels."""
        voxels, sides = mask.exposed()
        points = mask.coordinates(voxels)
        return cls(points, sides, largest_near(mask, thickness_um, points, LOOK_UNDER_VOXELS), voxel_size)

    def mesh(self, max_triangles: int) -> Mesh:
        """Surface nets (Gibson 1998): a square for each open face, its corners at the mean of the faces around them.

        A coarser mesh takes the faces on every nth line of voxels. A wall thinner than that stays, as a sheet.
        """
        step = math.ceil(math.sqrt(2 * np.count_nonzero(self.sides) / max_triangles))
        low = self.voxels.min(axis=0)
        voxels = self.voxels - low
        cells = voxels.max(axis=0) // step + 3
        strides = np.array([int(cells[1]) * int(cells[2]), cells[2], 1])
        on_line = voxels % step == 0
        corners, faces = [], []
        for axis in range(3):
            u, v = (axis + 1) % 3, (axis + 2) % 3
            around = np.array([du * strides[u] + dv * strides[v] for du, dv in SQUARE_CORNERS])
            for after in (0, 1):
                chosen = np.flatnonzero(self.sides[:, axis, after] & on_line[:, u] & on_line[:, v])
                outward = np.eye(3, dtype=np.int32)[axis]
                # Cell k lies between the lines k - 1 and k.
                cell = (voxels[chosen] + outward * (step - 1 + after)) // step
                corners.append((cell @ strides)[:, None] + around[:: -1 if after else 1])
                centres = (self.voxels[chosen] + outward * (after - 0.5)) * self.voxel_size
                faces.append(np.column_stack([centres, self.thickness_um[chosen]]))
        _, point_of, uses = np.unique(np.concatenate(corners).ravel(), return_inverse=True, return_counts=True)
        means = [np.bincount(point_of, np.repeat(column, 4)) / uses for column in np.concatenate(faces).T]
        triangles = point_of.astype(np.int32).reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        return Mesh(np.stack(means[:3], axis=1, dtype=np.float32), triangles, means[3].astype(np.float32), step)

    def view(self, axis: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Looking along an axis at the mask's box: the depth in micrometres and the thickness; NaN where nothing is."""
        facing = np.flatnonzero(self.sides[:, axis, 0])
        across = np.delete(self.voxels[facing], axis, axis=1)
        across -= across.min(axis=0)
        # In reading order, the first voxel of a line is the nearest.
        first = np.full(across.max(axis=0) + 1, len(self.voxels))
        np.minimum.at(first, tuple(across.T), facing)
        depth = np.append(self.voxels[:, axis] * self.voxel_size[axis], np.nan).astype(np.float32)
        return depth[first], np.append(self.thickness_um, np.float32(np.nan))[first]


def largest_near(
    mask: SparseMask, values: NDArray[np.float32], points: NDArray[np.int32], steps: int
) -> NDArray[np.float32]:
    """The largest value within so many steps along the axes of each point (z, y, x; in reading order)."""
    firsts = np.searchsorted(points[:, 0], np.arange(mask.shape[0] + 1))

    def in_slice(z: int) -> NDArray[np.float32]:
        return _largest_in_slice(
            mask.starts, mask.places, *mask.shape, values, points[firsts[z] : firsts[z + 1]], steps
        )

    return np.concatenate(in_threads(in_slice, range(mask.shape[0])))


@numba.njit(cache=True, nogil=True)
def _largest_in_slice(
    starts: NDArray[Any],
    places: NDArray[Any],
    depth: int,
    height: int,
    width: int,
    values: NDArray[np.float32],
    points: NDArray[np.int32],
    steps: int,
) -> NDArray[np.float32]:
    """The points of one slice are in reading order, so each row near them is walked once for each offset."""
    largest = np.zeros(len(points), np.float32)
    for dz in range(-steps, steps + 1):
        for dy in range(abs(dz) - steps, steps - abs(dz) + 1):
            dx, row, voxel = steps - abs(dz) - abs(dy), -1, 0
            for at in range(len(points)):
                z, y, x = points[at, 0] + dz, points[at, 1] + dy, points[at, 2]
                if not (0 <= z < depth and 0 <= y < height):
                    continue
                if row != z * height + y:
                    row = z * height + y
                    voxel = starts[row]
                end, place = starts[row + 1], y * width + x
                while voxel < end and places[voxel] < place - dx:
                    voxel += 1
                for near in range(voxel, min(voxel + 2 * dx + 1, end)):
                    if places[near] <= place + dx:
                        largest[at] = max(largest[at], values[near])
    return largest
