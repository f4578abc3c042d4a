"""How near each nucleus lies to the faces of the imaged field, and so whether a face cuts it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from morula.arrays import Floats
from morula.lineage import POSITION

CUT_RADII = 0.827
"""A face cuts a nucleus whose centroid is nearer than so many radii. A ball that only touches has 1, and half a ball
0.69 by its variance or 0.47 by its volume."""
VARIANCES = ["zz_um2", "yy_um2", "xx_um2"]

Corners = tuple[Floats, Floats]
"""Two opposite corners of the field, in micrometres."""


def field_corners(shape: Sequence[int], voxel_size: Sequence[float]) -> Corners:
    """The corners of a frame. Positions count from the centre of its first voxel."""
    size = np.array(voxel_size)
    return -size / 2, (np.array(shape) - 0.5) * size


def face_gaps(nuclei: pd.DataFrame, field: Corners) -> Floats:
    """The radii from each centroid to the first face along z, y and x, and then to the last three.

    A radius is that of the nucleus's ellipsoid along the axis, or of a ball of its volume in a table without shapes.
    """
    if set(VARIANCES) <= set(nuclei):
        radii = np.sqrt(5 * nuclei[VARIANCES].to_numpy(float))  # A solid ball's variance is a fifth of radius^2.
    else:
        radii = np.cbrt(nuclei[["volume_um3"]].to_numpy(float) * 3 / (4 * np.pi))
    points = nuclei[POSITION].to_numpy(float)
    return np.hstack([(points - field[0]) / radii, (field[1] - points) / radii])
