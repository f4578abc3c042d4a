"""Each nucleus's position, volume, shape and brightness: what the tracker works from."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.images import Labels, VoxelSize

AXES = "zyx"
MOMENTS = ((0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2))
COVARIANCE = [f"{AXES[a]}{AXES[b]}_um2" for a, b in MOMENTS]
BACKGROUND_STRIDE = 5  # voxels in y and x between the samples of the background


def describe_nuclei(labels: Labels, voxel_size: VoxelSize, image: NDArray[Any] | None = None) -> pd.DataFrame:
    """A row for each label. `image` is the histone channel inside the labels' box; without it brightness is NaN.

    Positions count from the centre of the frame's first voxel. The sums go over runs of one label along x, of which
    there are far fewer than voxels.
    """
    flat = labels.voxels.ravel()
    width = labels.voxels.shape[2]
    begins = np.ones(flat.size, bool)
    np.not_equal(flat[1:], flat[:-1], out=begins[1:])
    begins[:: max(width, 1)] = True
    starts = np.flatnonzero(begins)
    inside = flat[starts] != 0
    lengths = np.diff(starts, append=flat.size)[inside].astype(float)
    ids, nucleus = np.unique(flat[starts[inside]], return_inverse=True)
    counts = np.bincount(nucleus, lengths)

    def mean(per_run: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(nucleus, per_run * lengths) / counts

    middles = np.array(np.unravel_index(starts[inside], labels.voxels.shape), float)
    middles[2] += (lengths - 1) / 2
    centres = np.array([mean(axis) for axis in middles])
    table: dict[str, NDArray[Any]] = {"label": ids.astype(np.int64)}
    for axis, name in enumerate(AXES):
        table[f"{name}_um"] = (centres[axis] + labels.offset[axis]) * voxel_size[axis]
    table["volume_um3"] = counts * float(np.prod(voxel_size))

    # A run is a box, not a point: a side of length L adds L^2 / 12, which keeps a nucleus in one plane from being flat.
    sides = (1.0, 1.0, lengths)
    away = middles - centres[:, nucleus]
    for name, (a, b) in zip(COVARIANCE, MOMENTS, strict=True):
        table[name] = mean(away[a] * away[b] + (a == b) * sides[a] ** 2 / 12) * voxel_size[a] * voxel_size[b]

    table["brightness"] = np.full(len(ids), np.nan)
    if image is not None and len(ids):
        totals = np.add.reduceat(image.ravel(), starts, dtype=np.float64)[inside]
        sparse = np.s_[:, ::BACKGROUND_STRIDE, ::BACKGROUND_STRIDE]
        between = image[sparse][labels.voxels[sparse] == 0]
        table["brightness"] = mean(totals / lengths) - (np.median(between) if between.size else 0)
    return pd.DataFrame(table)
