"""How well two masks of one scan agree: their overlap, and the distance between their surfaces."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.cartilage.sparse import SparseMask
from morula.images import VoxelSize
from morula.images.blocks import THREADS

Mask = SparseMask | NDArray[Any]
"""An array is (z, y, x), and not 0 in the mask."""


@dataclass(frozen=True)
class SurfaceDistance:
    """From each surface voxel of either mask to the nearest of the other, pooled. NaN if a mask has no surface."""

    mean_um: float
    p95_um: float
    max_um: float


def dice(predicted: Mask, truth: Mask) -> float:
    """Twice the voxels in both masks, over the sum of their voxels."""
    return float(dice_of(*slice_counts(predicted, truth).sum(axis=0)))


def dice_of(both: Any, predicted: Any, true: Any) -> NDArray[np.float64]:
    """From counts of voxels. Two empty masks agree, so they score 1."""
    total = np.asarray(predicted + true)
    return np.where(total > 0, 2 * both / np.maximum(total, 1), 1.0)


def slice_counts(predicted: Mask, truth: Mask) -> NDArray[np.int64]:
    """A row for each slice: the voxels in both masks, in the predicted one, and in the true one."""
    ours, true = _sparse(predicted), _sparse(truth)
    assert ours.shape == true.shape
    counts = []
    for z in range(ours.shape[0]):
        here, there = ours.places[ours.span(z, z + 1)], true.places[true.span(z, z + 1)]
        counts.append((np.count_nonzero(true.plane(z).ravel()[here]), len(here), len(there)))
    return np.array(counts, np.int64).reshape(-1, 3)


def surface_distance(predicted: Mask, truth: Mask, voxel_size: VoxelSize) -> SurfaceDistance:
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


def _surface(mask: SparseMask) -> NDArray[np.int32]:
    """The coordinates of the voxels that share a face with the background."""
    depth = mask.shape[0]
    found = [np.zeros(0, np.int64)]
    before = here = mask.plane(0)
    for z in range(depth):
        after = mask.plane(min(z + 1, depth - 1))
        around = np.pad(here, 1, constant_values=True)
        buried = before & after & around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:]
        span = mask.span(z, z + 1)
        found.append(span.start + np.flatnonzero(~buried.ravel()[mask.places[span]]))
        before, here = here, after
    return mask.coordinates(np.concatenate(found))


def _sparse(mask: Mask) -> SparseMask:
    return mask if isinstance(mask, SparseMask) else SparseMask.of(mask)
