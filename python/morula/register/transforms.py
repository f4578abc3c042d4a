"""The table of transforms: a row for each frame, which takes its positions into the first frame's axes."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from morula.arrays import Floats
from morula.lineage import POSITION
from morula.register.rigid import rigid, turn

ROTATION = [f"r_{row}{column}" for row in "zyx" for column in "zyx"]
SHIFT = ["shift_z_um", "shift_y_um", "shift_x_um"]


def transform_table(t: ArrayLike, poses: Floats, residual_um: ArrayLike, close_call: ArrayLike) -> pd.DataFrame:
    """Tabulate 4x4 `poses`, one for each of the frames `t`."""
    turns = np.zeros(len(poses))
    turns[1:] = turn(np.linalg.inv(poses[:-1]) @ poses[1:])
    table = pd.DataFrame(np.hstack([poses[:, :3, :3].reshape(-1, 9), poses[:, :3, 3]]), columns=ROTATION + SHIFT)
    summary = {"t": t, "turn_deg": np.degrees(turns), "residual_um": residual_um, "close_call": close_call}
    return pd.concat([pd.DataFrame(summary), table], axis=1)


def poses_at(transforms: pd.DataFrame, t: ArrayLike) -> Floats:
    """The 4x4 transform of each of the frames `t`. A frame with no row, an empty one, takes the one before it."""
    rows = np.maximum(np.searchsorted(transforms["t"].to_numpy(), np.asarray(t), side="right") - 1, 0)
    return rigid(transforms[ROTATION].to_numpy(float).reshape(-1, 3, 3), transforms[SHIFT].to_numpy(float))[rows]


def registered_positions(nuclei: pd.DataFrame, transforms: pd.DataFrame) -> Floats:
    """Each nucleus's `(z, y, x)` in the first frame's axes, in micrometres."""
    poses = poses_at(transforms, nuclei["t"])
    turned: Floats = np.einsum("nij,nj->ni", poses[:, :3, :3], nuclei[POSITION].to_numpy(float))
    return turned + poses[:, :3, 3]
