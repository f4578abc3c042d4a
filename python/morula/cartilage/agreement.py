"""How well two masks of one scan agree: their overlap, and the distance between their surfaces."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.cartilage.sparse import SparseMask
from morula.images import VoxelSize
from morula.threads import THREADS

PARALLEL = 0.99
"""The least cosine between two axes that are the same."""

DenseOrSparse = SparseMask | NDArray[Any]
"""An array is (z, y, x), and not 0 in the mask."""


@dataclass(frozen=True)
class SurfaceDistance:
    """The distances from each surface voxel of either mask to the nearest of the other, pooled.

    NaN if a mask has no surface.
    """

    mean_um: float
    p95_um: float
    max_um: float


def dice_of(both: Any, predicted: Any, true: Any) -> NDArray[np.float64]:
    """Twice the voxels in `both` masks, over the sum of their voxels. Two empty masks agree, so they score 1."""
    total = np.asarray(predicted + true)
    return np.where(total > 0, 2 * both / np.maximum(total, 1), 1.0)


def slice_counts(predicted: DenseOrSparse, truth: DenseOrSparse) -> NDArray[np.int64]:
    """A row for each slice: the voxels in both masks, in the predicted one, and in the true one."""
    ours, true = _sparse(predicted), _sparse(truth)
    assert ours.shape == true.shape
    counts = []
    for z in range(ours.shape[0]):
        here, there = ours.places[ours.span(z, z + 1)], true.places[true.span(z, z + 1)]
        counts.append((np.count_nonzero(true.plane(z).ravel()[here]), len(here), len(there)))
    return np.array(counts, np.int64).reshape(-1, 3)


def surface_distance(predicted: DenseOrSparse, truth: DenseOrSparse, voxel_size: VoxelSize) -> SurfaceDistance:
    """The edge of the image is no surface, so for masks of one slice this compares their outlines."""
    from scipy.spatial import KDTree

    ours, true = (_surface(_sparse(mask)) * np.array(voxel_size, float) for mask in (predicted, truth))
    if not len(ours) or not len(true):
        return SurfaceDistance(math.nan, math.nan, math.nan)
    distances = np.concatenate(
        [
            KDTree(goal, balanced_tree=False).query(start, workers=THREADS)[0]
            for start, goal in ((ours, true), (true, ours))
        ]
    )
    return SurfaceDistance(float(distances.mean()), float(np.percentile(distances, 95)), float(distances.max()))


def same_orientation(first: NDArray[np.float64], second: NDArray[np.float64]) -> bool:
    """Whether each axis points the same way in two affines."""
    a, b = first[:3, :3], second[:3, :3]
    return bool(((a * b).sum(axis=0) >= PARALLEL * np.linalg.norm(a, axis=0) * np.linalg.norm(b, axis=0)).all())


def _surface(mask: SparseMask) -> NDArray[np.int32]:
    """The coordinates of the voxels that share a face with the background. The edge of the image is none."""
    voxels, sides = mask.exposed()
    points = mask.coordinates(voxels)
    for axis, length in enumerate(mask.shape):
        sides[:, axis, 0] &= points[:, axis] > 0
        sides[:, axis, 1] &= points[:, axis] < length - 1
    return points[np.flatnonzero(sides.any(axis=(1, 2)))]


def _sparse(mask: DenseOrSparse) -> SparseMask:
    return mask if isinstance(mask, SparseMask) else SparseMask.of(mask)
