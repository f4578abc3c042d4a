"""Links, from tables that give each nucleus only the number of its track. A link is two rows: parent and child."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

RowPairs = NDArray[np.intp]

MOST_MISSED_FRAMES = 3
"""A cell that is missed for longer, while others of its tree are seen, has ended."""


def track_links(t: pd.Series, track: pd.Series, mother: pd.Series | None = None) -> RowPairs:
    """Each nucleus comes from the one before it in its track, and a track's first from the last of its `mother`."""
    rows = pd.Series(np.arange(len(t)), t.index).loc[t.sort_values(kind="stable").index]
    parent = rows.groupby(track).shift()
    if mother is not None:
        # ilastik names the mother only in the first row of a track, and btrack makes a founder its own mother.
        mothers = mother.where(mother != track).groupby(track).transform("max")
        parent = parent.fillna(mothers.map(rows.groupby(track).last()))
    return np.column_stack([parent.dropna(), rows[parent.notna()]]).astype(np.intp)


def tree_links(t: pd.Series, tree: pd.Series, places: NDArray[np.float64]) -> tuple[RowPairs, NDArray[np.intp]]:
    """The links within trees whose cells all share one number, and the rows of the children that were guessed.

    While a tree has one cell its links are certain. From then on, each nucleus is given to the nearest cell.
    """
    branched = tree.isin(tree[tree.notna() & pd.concat([t, tree], axis="columns").duplicated()])
    links, guessed = track_links(t, tree.mask(branched)).tolist(), list[int]()
    times = t.to_numpy()
    for own in map(np.asarray, t.groupby(tree.where(branched)).indices.values()):
        own = own[np.argsort(times[own], kind="stable")]
        ends, *later = np.split(own, np.flatnonzero(np.diff(times[own])) + 1)
        for rows in later:
            parents, children = _nearest(ends, rows, places)
            links += np.column_stack([parents, children]).tolist()
            guessed += rows.tolist() if len(ends) > 1 or len(rows) > 2 else []
            missed = np.setdiff1d(ends, parents)
            ends = np.r_[rows, missed[times[rows[0]] - times[missed] <= MOST_MISSED_FRAMES]]
    return np.array(links, np.intp).reshape(-1, 2), np.array(guessed, np.intp)


def _nearest(ends: RowPairs, rows: RowPairs, places: NDArray[np.float64]) -> tuple[RowPairs, RowPairs]:
    """Every cell goes on once before any divides."""
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    cost = cdist(places[rows], places[ends], "sqeuclidean")
    children, slots = linear_sum_assignment(np.hstack([cost, cost + cost.sum() + 1]))
    return ends[slots % len(ends)], rows[children]
