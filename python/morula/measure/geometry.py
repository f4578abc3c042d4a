"""Each nucleus's position, volume, shape and brightness: what the tracker works from."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.images import Labels, VoxelSize
from morula.measure.background import background_level
from morula.measure.voxel_runs import Runs

AXES = "zyx"
MOMENTS = ((0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2))
COVARIANCE = [f"{AXES[a]}{AXES[b]}_um2" for a, b in MOMENTS]


def describe_nuclei(labels: Labels, voxel_size: VoxelSize, image: NDArray[Any] | None = None) -> pd.DataFrame:
    """A row for each label. Positions count from the centre of the frame's first voxel.

    `image` is the histone channel inside the labels' box. It gives `histone_mean`, and `brightness`, which is that
    less the background; without it both are NaN.
    """
    runs = Runs(labels.voxels)
    middles = runs.starts.T.astype(float)
    middles[2] += (runs.lengths - 1) / 2
    centres = np.array([runs.mean(axis) for axis in middles])
    table: dict[str, NDArray[Any]] = {"label": runs.labels}
    for axis, name in enumerate(AXES):
        table[f"{name}_um"] = (centres[axis] + labels.offset[axis]) * voxel_size[axis]
    table["volume_um3"] = runs.voxel_counts * float(np.prod(voxel_size))

    # A run is a box, not a point: a side of length L adds L^2 / 12, which keeps a nucleus in one plane from being flat.
    sides = (1.0, 1.0, runs.lengths)
    away = middles - centres[:, runs.nucleus]
    for name, (a, b) in zip(COVARIANCE, MOMENTS, strict=True):
        table[name] = runs.mean(away[a] * away[b] + (a == b) * sides[a] ** 2 / 12) * voxel_size[a] * voxel_size[b]

    table["brightness"] = table["histone_mean"] = np.full(len(runs.labels), np.nan)
    if image is not None and len(runs.labels):
        table["histone_mean"] = runs.mean_of(image)
        table["brightness"] = table["histone_mean"] - background_level(image, labels.voxels)
    return pd.DataFrame(table)
