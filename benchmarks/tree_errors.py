"""The errors that change a lineage's tree, and whether the review list leads to them."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from morula.evaluate.matching import UNMATCHED, match_nuclei
from morula.lineage import NO_PARENT, PARENT, POSITION, Lineage

LASTING_FRAMES = 3
"""A wrong link changes the tree if the lineage is still wrong from so many frames before it to as many after."""
NEAR_FRAMES, NEAR_SPACINGS = 2, 1.5
"""A doubt covers an error that lies so near."""


def cells_of(lineage: Lineage) -> Lineage:
    """Without polar bodies, debris and the like."""
    cells, orphan = lineage.nuclei.copy(), ~lineage.is_cell[lineage.parents]
    cells.loc[orphan, PARENT] = pd.NA
    return Lineage(cells[lineage.is_cell])


def unmatched_tracks(lineage: Lineage, other: Lineage) -> pd.DataFrame:
    """The first nucleus of each track of which the other lineage has less than half."""
    share = pd.Series(match_nuclei(lineage, other, "position") != UNMATCHED).groupby(lineage.nuclei["track"]).mean()
    return lineage.nuclei[lineage.nuclei["track"].map(share) < 0.5].drop_duplicates("track")


def tree_errors(found: Lineage, truth: Lineage) -> pd.DataFrame:
    """Cells that are given a lasting wrong past or none, false cells and missed ones. Both lineages are of cells."""
    twin, t, true_t = match_nuclei(found, truth, "position"), found.nuclei["t"].to_numpy(), truth.nuclei["t"].to_numpy()

    def matched_ancestor(row: int, frames: int) -> int:
        """The first that lies so many frames back, or in the first frame."""
        latest = max(t[row] - frames, t.min())
        while row != NO_PARENT and (t[row] > latest or twin[row] == UNMATCHED):
            row = found.parents[row]
        return row

    def descends(row: int, ancestor: int) -> bool:
        true = twin[row]
        while ancestor != NO_PARENT and true != NO_PARENT and true_t[true] > t[ancestor]:
            true = truth.parents[true]
        return ancestor != NO_PARENT and true == twin[ancestor]

    def lasts(row: int) -> bool:
        later, before = np.array([row]), matched_ancestor(row, LASTING_FRAMES + 1)
        for _ in range(LASTING_FRAMES):
            later = children if len(children := np.flatnonzero(np.isin(found.parents, later))) else later
        return not any(descends(each, before) for each in later if twin[each] != UNMATCHED)

    rows = np.flatnonzero((twin != UNMATCHED) & (t > t.min()))
    jumps = [row for row in rows if not descends(row, matched_ancestor(row, 1)) and lasts(row)]
    kinds = {"wrong past": found.nuclei.iloc[jumps], "false": unmatched_tracks(found, truth)}
    kinds["missed"] = unmatched_tracks(truth, found)
    return pd.concat([table[["t", "label", *POSITION]].assign(kind=kind) for kind, table in kinds.items()])


def covered(errors: pd.DataFrame, review: pd.DataFrame, truth: Lineage) -> list[bool]:
    def has_doubt(t: int, place: np.ndarray) -> bool:
        cells = truth.nuclei.loc[truth.nuclei["t"] == t, POSITION].to_numpy()
        spacing = np.median(KDTree(cells).query(cells, [2])[0])
        doubts = review.loc[(review["t"] - t).abs() <= NEAR_FRAMES, POSITION].to_numpy(float)
        return bool((np.linalg.norm(doubts - place, axis=1) <= NEAR_SPACINGS * spacing).any())

    return [has_doubt(t, place) for t, place in zip(errors["t"], errors[POSITION].to_numpy(), strict=True)]
