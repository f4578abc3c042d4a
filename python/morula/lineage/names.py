"""Names that tell a cell's descent, and that no edit elsewhere in the lineage changes.

A founder is `C7` after its label in the first frame, or `C7t45` if it starts in frame 45. A daughter has her mother's
name and a letter: `a` for the one that is born further left in the image, and `b` for the other.
"""

import numpy as np
import pandas as pd

from morula.lineage.tree import KEY, NO_PARENT, POSITION, Lineage

NAME = "name"
DECIMALS = 2
"""Micrometres are rounded to so many decimals, so that a position read back from a table gives the same letter."""


def track_names(lineage: Lineage) -> "pd.Series[str]":
    """Give each cell's name, by track. Sisters that have no positions go by their labels."""
    track = lineage.nuclei["track"].to_numpy()
    tracks, starts = np.unique(track, return_index=True)
    t, label = lineage.nuclei[KEY].to_numpy()[starts].T
    mothers = np.where(lineage.parents[starts] == NO_PARENT, 0, track[lineage.parents[starts]])
    places = lineage.nuclei.iloc[starts].reindex(columns=POSITION).to_numpy(float).round(DECIMALS)
    order = np.lexsort([t, label, *places.T, mothers])
    is_second = np.zeros(len(tracks), bool)
    is_second[order[1:]] = mothers[order[1:]] == mothers[order[:-1]]
    names: list[str] = []
    for mother, second, frame, own in zip(mothers.tolist(), is_second.tolist(), t, label, strict=True):
        names.append(names[mother - 1] + "ab"[second] if mother else f"C{own}" + f"t{frame}" * int(frame > t[0]))
    return pd.Series(names, tracks, "str", NAME)


def with_names(lineage: Lineage) -> pd.DataFrame:
    """Give the nuclei with their cells' names, in the column after `track`."""
    nuclei = lineage.nuclei.drop(columns=NAME, errors="ignore")
    nuclei.insert(list(nuclei).index("track") + 1, NAME, nuclei["track"].map(track_names(lineage)))
    return nuclei
