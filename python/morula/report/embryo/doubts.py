"""The open doubts: their table, and the place of each in the tree."""

import numpy as np
import pandas as pd

from morula.lineage import KEY, POSITION
from morula.report.page import Table
from morula.words import count

LISTED = 300
"""The most rows in the table. More would slow the page, and nobody reads them there."""
OTHER = ["other_t", "other_label"]


def doubt_table(review: pd.DataFrame, *, linked: bool) -> Table:
    """List the most doubtful first. If there are too many, gaps are left out first, and divisions never."""
    kinds = review.reindex(columns=["kind"])["kind"].reset_index(drop=True)
    rank = (kinds == "gap").astype(int) - (kinds == "division")
    shown = np.sort(rank.sort_values(kind="stable").index[: max(LISTED, int((rank < 0).sum()))])
    first = review.iloc[shown]
    labels = first["label"].astype(str).mask(first["label"] == 0, "missing")
    rows = {"Frame": first["t"], "Label": labels, "Doubt": first["doubt"].map("{:.0%}".format)}
    caption = "The most doubtful first. " + "Click a row to see it in the tree. " * linked
    if left := len(review) - len(shown):
        gaps = int((rank.drop(shown) > 0).sum())
        caption += f"The table is cut short: {left:,} of {len(review):,} are left out, among them {count(gaps, 'gap')} "
        caption += "and no division. The tree has them all. "
    caption += '"morula correct" steps through them in Fiji, and review.csv lists them all.'
    links = [f"doubt-{row}" for row in shown] if linked else []
    return Table("Open doubts", caption, pd.DataFrame(rows | {"Why": first["reason"].fillna("")}), links)


def placed_doubts(review: pd.DataFrame, nuclei: pd.DataFrame) -> pd.DataFrame:
    """Give each doubt a `nucleus`, as a row of these, which are the cells'; `own` says whether it is about that one.

    A missing or uncounted nucleus stands at the cell that its row names too, or else at the nearest.
    """
    review = review.reindex(columns=[*KEY, *OTHER, *POSITION, "doubt", "reason"]).reset_index(drop=True)
    index = pd.MultiIndex.from_frame(nuclei[KEY])
    own, other = (
        index.get_indexer(pd.MultiIndex.from_frame(review[columns].fillna(-1).astype(int))) for columns in (KEY, OTHER)
    )
    rows = np.where(own >= 0, own, other)
    frames, points = nuclei["t"].to_numpy(), nuclei.reindex(columns=POSITION).to_numpy(float)
    places = review[POSITION].to_numpy(float)
    for t, lone in review[rows < 0].groupby("t").groups.items():
        apart = np.abs(frames - t)
        near = np.flatnonzero(apart == apart.min())
        rows[lone] = near[np.nan_to_num(((places[lone, None] - points[near]) ** 2).sum(2), nan=np.inf).argmin(1)]
    return review[["t", "doubt"]].assign(reason=review["reason"].fillna(""), nucleus=rows, own=own >= 0)
