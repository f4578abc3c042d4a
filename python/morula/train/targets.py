"""What a StarDist network should say at each voxel: how central it is in its nucleus, and how far the surface is."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.images import VoxelSize

RIM_DEVIATIONS = 2.6
"""Standard deviations of a nucleus's voxels from its centroid at which centrality ends; a ball's rim is at 2.24."""


def centrality(labels: NDArray[Any], anisotropy: VoxelSize) -> NDArray[np.float32]:
    """1 at the heart of each nucleus, falling towards its surface; 0 outside.

    StarDist's own target is the depth below the surface, which is level all across a flat nucleus. Closeness to the
    centroid is averaged in, to give each nucleus one peak.
    """
    result = np.zeros(labels.shape, np.float32)
    for label, box in enumerate(ndimage.find_objects(labels), start=1):
        if box is None:
            continue
        inside = labels[box] == label
        depth = ndimage.distance_transform_edt(np.pad(inside, 1), anisotropy)[1:-1, 1:-1, 1:-1][inside]
        offsets = np.argwhere(inside).astype(float)
        offsets -= offsets.mean(axis=0)
        covariance = offsets.T @ offsets / len(offsets) + np.eye(3) / 12
        deviations = np.sqrt((offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1))
        score = depth / depth.max() + np.maximum(1 - deviations / RIM_DEVIATIONS, 0)
        result[box][inside] = score / score.max()
    return result


@numba.njit(cache=True, nogil=True, fastmath=True)
def ray_lengths(
    labels: NDArray[Any], starts: NDArray[np.int64], directions: NDArray[np.float64]
) -> NDArray[np.float32]:
    """The distance in voxels from the centre of each start voxel, along each direction, to the face where its label
    ends."""
    lengths = np.empty((len(starts), len(directions)), np.float32)
    depth, height, width = labels.shape
    for ray in range(len(directions)):
        dz, dy, dx = directions[ray]
        span_z, span_y, span_x = 1 / max(abs(dz), 1e-9), 1 / max(abs(dy), 1e-9), 1 / max(abs(dx), 1e-9)
        for row in range(len(starts)):
            z, y, x = starts[row, 0], starts[row, 1], starts[row, 2]
            label, length = labels[z, y, x], 0.0
            next_z, next_y, next_x = span_z / 2, span_y / 2, span_x / 2
            while 0 <= z < depth and 0 <= y < height and 0 <= x < width and labels[z, y, x] == label:
                length = min(next_z, next_y, next_x)
                if length == next_x:
                    x, next_x = x + (1 if dx > 0 else -1), next_x + span_x
                elif length == next_y:
                    y, next_y = y + (1 if dy > 0 else -1), next_y + span_y
                else:
                    z, next_z = z + (1 if dz > 0 else -1), next_z + span_z
            lengths[row, ray] = length
    return lengths
