"""The tracker of Nunley et al. (2024): nearest neighbours in three steps, without their last resort, a person."""

import itertools

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from morula.arrays import Floats
from morula.lineage import NO_PARENT

SAME_NUCLEUS_RATIO = 2 / 3
"""The paper's ratio of a nucleus's volume to its parent's, above which they are one cell. A daughter is smaller."""


def link_frames(nuclei: pd.DataFrame, positions: Floats) -> NDArray[np.intp]:
    """The row of each nucleus's parent, or `NO_PARENT`. `positions` are registered. An unknown volume fails no test."""
    volumes = nuclei.reindex(columns=["volume_um3"])["volume_um3"].to_numpy(float)
    parents = np.full(len(nuclei), NO_PARENT)
    frames = [np.asarray(rows) for _, rows in sorted(nuclei.groupby("t").indices.items())]
    for before, after in itertools.pairwise(frames):
        parents[after] = _keep_undivided(before, after, positions, volumes)
        mothers, daughters = np.setdiff1d(before, parents[after]), after[parents[after] == NO_PARENT]
        if len(mothers) and len(daughters):
            parents[daughters] = _find_divisions(mothers, daughters, positions, volumes)
    return parents


def _keep_undivided(
    before: NDArray[np.intp], after: NDArray[np.intp], positions: Floats, volumes: Floats
) -> NDArray[np.intp]:
    """Step 1: a nucleus keeps its nearest neighbour if it is the only large one to choose it."""
    nearest = np.asarray(KDTree(positions[before]).query(positions[after])[1])
    large = ~(volumes[after] <= SAME_NUCLEUS_RATIO * volumes[before[nearest]])
    only = np.bincount(nearest[large], minlength=len(before))[nearest] == 1
    return np.where(large & only, before[nearest], NO_PARENT)


def _find_divisions(
    mothers: NDArray[np.intp], daughters: NDArray[np.intp], positions: Floats, volumes: Floats
) -> NDArray[np.intp]:
    """Step 2: of the rest, keep the one-to-one matches, and the mothers with exactly two small daughters.

    Step 3: in any other conflict, a daughter moves to her second neighbour if that gives one of these two patterns.
    If the conflict remains, the nearest wins.
    """
    distances, neighbours = map(np.asarray, KDTree(positions[mothers]).query(positions[daughters], k=2))
    chosen = neighbours[:, 0].copy()

    def is_settled(mother: int, rivals: NDArray[np.intp]) -> bool:
        large = volumes[daughters[rivals]] > SAME_NUCLEUS_RATIO * volumes[mothers[mother]]
        return len(rivals) == 1 or (len(rivals) == 2 and not large.any())

    for mother in np.unique(chosen):
        rivals = np.flatnonzero(chosen == mother)
        rivals = rivals[np.argsort(distances[rivals, 0])]
        # Whoever loses least by moving moves first.
        for rival in rivals[np.argsort(distances[rivals, 1] - distances[rivals, 0])]:
            second = neighbours[rival, 1]
            if is_settled(mother, rivals) or second == len(mothers):
                break
            if is_settled(second, np.append(np.flatnonzero(chosen == second), rival)):
                chosen[rival], rivals = second, rivals[rivals != rival]
        if not is_settled(mother, rivals):
            chosen[rivals[1:]] = NO_PARENT
    return np.where(chosen == NO_PARENT, NO_PARENT, mothers[chosen])
