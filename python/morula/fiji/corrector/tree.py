"""The lineage as the window draws it: a row and a colour for each track."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from morula.fiji.corrector.palette import PALETTE
from morula.lineage import KEY, Lineage, Nucleus, Status
from morula.track import Tracking

NOT_A_CELL, POLAR_BODY = 0x9A9A9A, 0xFFFFFF
NOT_DRAWN = -1


class Tree:
    """A track keeps its colour from edit to edit, though its number changes: it is known by its first nucleus."""

    def __init__(self, frames: Sequence[int]) -> None:
        self._frames = frames
        self._colours: dict[Nucleus, int] = {}

    def describe(self, tracking: Tracking) -> tuple[dict[str, Any], bytes]:
        """Lists with an entry for each track, and `t, label, track` of each nucleus as 32-bit integers.

        Tracks and times are counted from 0 here, as places in these lists and along the hyperstack.
        """
        lineage, tracks = tracking.lineage, tracking.lineage.tracks
        track = lineage.nuclei["track"].to_numpy() - 1
        starts = np.unique(track, return_index=True)[1]
        first, last = (np.searchsorted(self._frames, tracks[end]) for end in ("first_t", "last_t"))
        parents = tracks["parent_track"].to_numpy() - 1
        cell = np.bincount(track, lineage.is_cell, len(tracks)) > 0
        polar = ~cell & (lineage.nuclei["status"].to_numpy()[starts] == Status.POLAR_BODY)
        colours = self._colour([lineage.index[start] for start in starts], first, last, parents, cell)
        doubted = _rows_of_doubts(lineage, tracking.review)
        fields = {
            "first": first,
            "last": last,
            "parent": parents,
            "row": _rows(
                parents.tolist(), [*np.flatnonzero(cell & (parents < 0)), *np.flatnonzero(polar & (parents < 0))]
            ),
            "colour": np.select([cell, polar], [np.take(PALETTE, colours), POLAR_BODY], NOT_A_CELL),
            "cell": cell.astype(int),
            "doubt_track": track[doubted[doubted >= 0]],
            "doubt_time": np.searchsorted(self._frames, tracking.review["t"][doubted >= 0]),
        }
        nuclei = np.column_stack([lineage.nuclei[KEY].to_numpy(), track]).astype("<i4")
        return {name: values.tolist() for name, values in fields.items()}, nuclei.tobytes()

    def _colour(
        self, starts: list[Nucleus], first: np.ndarray, last: np.ndarray, parents: np.ndarray, cell: np.ndarray
    ) -> np.ndarray:
        """A new track takes the colour that is rarest beside it, its mother's and its sister's least of all."""
        colours = np.array([self._colours.get(start, -1) for start in starts], int)
        for new in np.flatnonzero(cell & (colours < 0)):
            beside = cell & (colours >= 0) & (first <= last[new] + 1) & (last >= first[new] - 1)
            kin = (parents[new] >= 0) & ((parents == parents[new]) | (np.arange(len(parents)) == parents[new]))
            use = np.bincount(colours[beside], 1 + len(starts) * kin[beside], len(PALETTE))
            colours[new] = self._colours[starts[new]] = int(use.argmin())
        return colours


def _rows_of_doubts(lineage: Lineage, review: pd.DataFrame) -> np.ndarray:
    """A missed nucleus has no row, so the one before the gap stands for it. -1 where there is neither."""
    own, other = (review[columns].fillna(-1).astype("int64") for columns in (KEY, ["other_t", "other_label"]))
    rows, others = (lineage.index.get_indexer(pd.MultiIndex.from_frame(each)) for each in (own, other))
    return np.where(rows >= 0, rows, others)


def _rows(parents: list[int], roots: list[int]) -> np.ndarray:
    """Leaves take the rows in turn, and a mother lies between her daughters."""
    children: list[list[int]] = [[] for _ in parents]
    for track, parent in enumerate(parents):
        if parent >= 0:
            children[parent].append(track)
    rows, waiting, leaves = np.full(len(parents), float(NOT_DRAWN)), roots[::-1], 0
    while waiting:
        track = waiting.pop()
        waiting += children[track][::-1]
        if not children[track]:
            rows[track], leaves = leaves, leaves + 1
    for track in reversed(range(len(parents))):
        if children[track]:
            rows[track] = rows[children[track]].mean()
    return rows
