"""A nucleus as the ellipsoid that has its inertia tensor, in micrometres: its shape, and the gap to its neighbour."""

import numpy as np
import pandas as pd

from morula.arrays import Floats
from morula.images import VoxelSize
from morula.lineage import POSITION
from morula.measure.geometry import COVARIANCE, MOMENTS

SHAPE = ["aspect_ratio", "flatness", "neighbour_gap_um"]
NEIGHBOURS = 6
"""How many of the nearest centres may have the nearest surface."""
GAP_STEPS = 8
"""Steps of the search for the gap between two ellipsoids."""


def describe_shapes(geometry: pd.DataFrame, voxel_size: VoxelSize) -> Floats:
    """The `SHAPE` columns of one frame's nuclei. With axes a >= b >= c, the aspect ratio is a/c and flatness 1 - c/b.

    The inertia tensor and the voxels' covariance share their axes, and a half-axis is sqrt(5 x an eigenvalue).
    """
    covariances = np.empty((len(geometry), 3, 3))
    for name, (row, column) in zip(COVARIANCE, MOMENTS, strict=True):
        covariances[:, row, column] = covariances[:, column, row] = geometry[name]
    # The covariance is that of a stack of voxel-sized boxes, whose steps make a flat nucleus look thicker. They are
    # taken off again, but no nucleus is left thinner than a voxel.
    steps = np.square(voxel_size) / 12
    variances, axes = np.linalg.eigh(covariances - np.diag(steps))
    variances = np.maximum(variances, steps @ axes**2)
    short, middle, long = np.sqrt(np.sort(variances)).T
    ellipsoids = 5 * (axes * variances[:, None]) @ axes.mT
    return np.column_stack([long / short, 1 - short / middle, _gaps(geometry[POSITION].to_numpy(float), ellipsoids)])


def _gaps(centres: Floats, ellipsoids: Floats) -> Floats:
    """The micrometres from each ellipsoid's surface to the nearest other; 0 where they touch.

    Along a direction u an ellipsoid E reaches sqrt(u E u) from its centre. The distance between two is the widest gap
    along any direction, which is found by turning u towards the line between the two points that reach furthest.
    """
    if len(centres) < 2:
        return np.full(len(centres), np.nan)
    from scipy.spatial import KDTree

    _, others = KDTree(centres).query(centres, list(range(2, min(NEIGHBOURS + 1, len(centres)) + 1)))
    apart = centres[others] - centres[:, None]
    direction, widest = apart + 1e-9, np.zeros(apart.shape[:2])
    for _ in range(GAP_STEPS):
        direction /= np.linalg.norm(direction, axis=-1, keepdims=True)
        between = apart.copy()
        for ellipsoid in (ellipsoids[:, None], ellipsoids[others]):
            stretched = (ellipsoid @ direction[..., None])[..., 0]
            between -= stretched / np.sqrt(np.vecdot(stretched, direction))[..., None]
        gap = np.vecdot(between, direction)
        widest = np.maximum(widest, gap)
        direction += (between - gap[..., None] * direction) / (np.linalg.norm(apart, axis=-1, keepdims=True) + 1e-9) / 2
    return np.asarray(widest.min(axis=1))
