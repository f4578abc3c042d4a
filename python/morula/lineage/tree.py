"""A lineage: nuclei, each with at most one parent in an earlier frame and at most two children."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.lineage.status import NOT_CELLS

KEY = ["t", "label"]
PARENT = ["parent_t", "parent_label"]
POSITION = ["z_um", "y_um", "x_um"]
NO_PARENT = -1


class Lineage:
    """A table with a row for each nucleus: `t, label, parent_t, parent_label`, and any other columns.

    `nuclei` is a copy sorted by frame and label, with `track` filled in. Arrays here are indexed by its rows.
    """

    def __init__(self, nuclei: pd.DataFrame) -> None:
        types = dict.fromkeys(KEY, "int64") | dict.fromkeys(PARENT, "Int64")
        self.nuclei = nuclei.astype(types).sort_values(KEY, ignore_index=True)
        self.index = pd.MultiIndex.from_frame(self.nuclei[KEY])
        self._refuse(self.index.duplicated(), "is listed twice")
        linked = self.nuclei[PARENT].notna().any(axis=1).to_numpy()
        self.parents: NDArray[np.intp] = np.full(len(linked), NO_PARENT)
        """The row of each nucleus's parent, or `NO_PARENT`."""
        wanted = self.nuclei.loc[linked, PARENT].fillna(-1).astype("int64")
        self.parents[linked] = self.index.get_indexer(pd.MultiIndex.from_frame(wanted))
        self._refuse(linked & (self.parents == NO_PARENT), "has a parent that is not among the nuclei")
        t = self.nuclei["t"].to_numpy()
        self._refuse(linked & (t[self.parents] >= t), "has a parent that is not in an earlier frame")
        self.child_counts: NDArray[np.intp] = np.bincount(self.parents[linked], minlength=len(linked))
        self._refuse(self.child_counts > 2, "has more than two children")
        self.nuclei["track"] = self._number_tracks()

    @cached_property
    def tracks(self) -> pd.DataFrame:
        """A row for each track, parents first: `first_t, last_t, parent_track` (0 for none) and `divides`."""
        track = self.nuclei["track"].to_numpy()
        rows = pd.DataFrame(
            {
                "track": track,
                "t": self.nuclei["t"],
                "parent_track": np.where(self.parents == NO_PARENT, 0, track[self.parents]),
                "divides": self.child_counts == 2,
            }
        )
        return rows.groupby("track").agg(
            first_t=("t", "first"),
            last_t=("t", "last"),
            parent_track=("parent_track", "first"),
            divides=("divides", "last"),
        )

    @property
    def is_cell(self) -> NDArray[np.bool_]:
        """Whether each nucleus is a cell's of this embryo, and not a polar body, debris or the like."""
        if "status" not in self.nuclei:
            return np.ones(len(self.nuclei), bool)
        return ~self.nuclei["status"].isin(NOT_CELLS).to_numpy()

    def origins(self, links: NDArray[np.bool_]) -> NDArray[np.intp]:
        """For each nucleus, the row that it goes back to along these links. A link is named by its child's row."""
        return walk_ends(np.where(links, self.parents, NO_PARENT))

    def _number_tracks(self) -> NDArray[np.int64]:
        """A track is one cell from its birth to its division. Tracks count from 1 in the order that they start."""
        continues = (self.parents != NO_PARENT) & (self.child_counts[self.parents] == 1)
        return np.cumsum(~continues)[self.origins(continues)]

    def _refuse(self, wrong: NDArray[np.bool_], problem: str) -> None:
        if wrong.any():
            t, label = self.index[int(wrong.argmax())]
            raise MorulaError(f"Nucleus {label} of frame {t} {problem}. Correct that row of the lineage.")


def walk_ends(step: NDArray[np.intp]) -> NDArray[np.intp]:
    """Where each row ends up, going from a row to its `step` until that is negative."""
    end = np.where(step < 0, np.arange(len(step)), step)
    while (end[end] != end).any():
        end = end[end]
    return end
