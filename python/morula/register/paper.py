"""The registration of Nunley et al. (2024): rigid coherent point drift from random starts, one pair at a time."""

import itertools
import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from morula.arrays import Floats
from morula.lineage import POSITION
from morula.progress import Progress, counted, silent
from morula.register.rigid import rigid
from morula.register.transforms import transform_table

with warnings.catch_warnings():
    warnings.simplefilter("ignore", SyntaxWarning)  # pycpd compares numbers with `is`.
    from pycpd import RigidRegistration

STARTS = 1000
"""The paper's number of random starts for a pair of frames."""
ACCEPTED_VARIANCE_UM2 = 5 * 0.832**2
"""The authors try no further start once the mixture's variance is 5 of their voxels squared."""
ACCEPTED_SPREAD = 0.1
"""This is about that limit, in spacings at the 8-cell stage. In denser tissue a wrong fit passes the authors' limit."""


class _WithoutScale(RigidRegistration):  # type: ignore[misc]
    """pycpd fits a scale whatever it is told. This holds it at 1."""

    def update_transform(self) -> None:
        super().update_transform()
        self.s = 1.0
        self.t = (self.Pt1 @ self.X - self.P1 @ self.Y @ self.R) / self.Np

    def update_variance(self) -> None:
        super().update_variance()
        # Its formula for the variance holds only at the fitted scale.
        squares = self.Pt1 @ (self.X_hat**2).sum(axis=1) - 2 * np.trace(self.A @ self.R) + self.YPY
        self.sigma2 = max(squares / (self.Np * self.D), self.tolerance / 10)


def register_pair(source: Floats, target: Floats, starts: int = STARTS, accepted: float = 0) -> tuple[Floats, float]:
    """The 4x4 transform of `source` onto `target` with the least variance, and that variance in um^2.

    The first start is unturned. The search ends early at a variance of `accepted` or less.
    """
    source_mean, target_mean = source.mean(axis=0), target.mean(axis=0)
    best, least = np.eye(3), np.inf
    shift: Any = np.zeros(3)
    if min(len(source), len(target)) < 2 or not np.ptp(source, axis=0).any():
        return rigid(best, target_mean - source_mean), 0.0
    for start in [np.eye(3), *Rotation.random(starts, rng=0).as_matrix()[1:]]:
        trial = _WithoutScale(X=target - target_mean, Y=(source - source_mean) @ start.T)
        with np.errstate(invalid="ignore", divide="ignore"):  # In the scale, which is not used.
            trial.register()
        if trial.sigma2 < least:
            best, shift, least = trial.R.T @ start, trial.t, trial.sigma2
        if least <= accepted:
            break
    return rigid(best, target_mean + shift - best @ source_mean), float(least)


def register_frames(nuclei: pd.DataFrame, progress: Progress = silent) -> pd.DataFrame:
    """The table of transforms. At 100 nuclei a pair of frames takes about half a minute."""
    frames = {t: frame[POSITION].to_numpy(float) for t, frame in nuclei.groupby("t")}
    poses, residuals = [np.eye(4)], [np.nan]
    for before, after in counted(list(itertools.pairwise(frames.values())), "Registering", progress):
        spacing = np.median(KDTree(before).query(before, k=[2])[0])
        accepted = min(ACCEPTED_VARIANCE_UM2, (ACCEPTED_SPREAD * spacing) ** 2)
        step, variance = register_pair(after, before, accepted=accepted)
        poses.append(poses[-1] @ step)
        residuals.append(np.sqrt(3 * variance))
    return transform_table(np.array(list(frames)), np.array(poses), residuals, False)
