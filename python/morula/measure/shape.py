"""A nucleus's shape, from the covariance of its voxels in micrometres."""

import numpy as np
import pandas as pd

from morula.measure.geometry import COVARIANCE, MOMENTS

SHAPE = ["aspect_ratio", "flatness"]


def describe_shapes(geometry: pd.DataFrame) -> pd.DataFrame:
    """Of the ellipsoid with the nucleus's inertia tensor and axes a >= b >= c: the aspect ratio a/c, and 1 - c/b.

    The inertia tensor and the covariance share their axes, and a half-axis is sqrt(5 x the covariance's eigenvalue).
    """
    tensors = np.empty((len(geometry), 3, 3))
    for name, (row, column) in zip(COVARIANCE, MOMENTS, strict=True):
        tensors[:, row, column] = tensors[:, column, row] = geometry[name]
    short, middle, long = np.sqrt(np.linalg.eigvalsh(tensors)).T
    return pd.DataFrame({"aspect_ratio": long / short, "flatness": 1 - short / middle}, geometry.index)
