"""The lineage as the window draws it: a row for each track, and a ball for each nucleus."""

from typing import Any

import numpy as np
import pandas as pd

from morula.correct.session import Session
from morula.fiji.corrector.colouring import TRACK, Colouring
from morula.lineage import KEY, Lineage, Status
from morula.lineage.formats.graphs import radii
from morula.register.transforms import registered_positions

NOT_DRAWN = -1
IN_VIEW = 0.99
"""The share of the cells' nuclei that the view of the embryo is sized for."""


def describe_tree(session: Session, colouring: Colouring) -> tuple[dict[str, Any], bytes]:
    """Give lists with an entry for each track, and a record for each nucleus.

    A record has `t`, label, track, the parent's place among the records and a colour, as 32-bit integers; then z, y, x
    and radius as 32-bit floats, in micrometres from the embryo's middle with its turns undone. Tracks and times are
    counted from 0 here, as places in these lists and along the hyperstack.
    """
    tracking, coloured = session.tracking, colouring.coloured()
    lineage, tracks, is_cell = tracking.lineage, tracking.lineage.tracks, tracking.lineage.is_cell
    track = lineage.nuclei["track"].to_numpy() - 1
    starts = np.unique(track, return_index=True)[1]
    parents = tracks["parent_track"].to_numpy() - 1
    cell = np.bincount(track, is_cell, len(tracks)) > 0
    polar = ~cell & (lineage.nuclei["status"].iloc[starts] == Status.POLAR_BODY).to_numpy()
    doubted = _rows_of_doubts(lineage, tracking.review)
    roots = [*np.flatnonzero(cell & (parents < 0)), *np.flatnonzero(polar & (parents < 0))]
    lists = {
        "first": np.searchsorted(session.frames, tracks["first_t"]),
        "last": np.searchsorted(session.frames, tracks["last_t"]),
        "parent": parents,
        "row": _rows(parents.tolist(), roots, session.names.tolist()),
        "name": session.names.to_numpy(),
        "colour": coloured.tracks,
        "cell": cell.astype(int),
        "doubt_track": track[doubted[doubted >= 0]],
        "doubt_time": np.searchsorted(session.frames, tracking.review["t"][doubted >= 0]),
    }
    places, radius, reach = np.zeros((len(track), 3)), radii(lineage), 1.0
    if is_cell.any():
        places = registered_positions(lineage.nuclei, tracking.transforms)
        places -= places[is_cell].mean(axis=0)
        reach = float(np.quantile((np.linalg.norm(places, axis=1) + radius)[is_cell], IN_VIEW))
    whole = np.column_stack([lineage.nuclei[KEY].to_numpy(), track, lineage.parents, coloured.nuclei]).astype("<i4")
    records = np.column_stack([whole, np.column_stack([places, radius]).astype("<f4").view("<i4")])
    key = [] if colouring.chosen == TRACK else [(colouring.chosen, None), *coloured.key.items()]
    fields = {"reach_um": reach, "key": [{"text": text, "colour": colour} for text, colour in key]}
    return fields | {name: values.tolist() for name, values in lists.items()}, records.tobytes()


def _rows_of_doubts(lineage: Lineage, review: pd.DataFrame) -> np.ndarray:
    """A missed nucleus has no row, so the one before the gap stands for it. -1 where there is neither."""
    own, other = (review[columns].fillna(-1).astype("int64") for columns in (KEY, ["other_t", "other_label"]))
    rows, others = (lineage.index.get_indexer(pd.MultiIndex.from_frame(each)) for each in (own, other))
    return np.where(rows >= 0, rows, others)


def _rows(parents: list[int], roots: list[int], names: list[str]) -> np.ndarray:
    """Leaves take the rows in turn, `a` above `b`, and a mother lies between her daughters."""
    children: list[list[int]] = [[] for _ in parents]
    for track, parent in enumerate(parents):
        if parent >= 0:
            children[parent].append(track)
    rows, waiting, leaves = np.full(len(parents), float(NOT_DRAWN)), roots[::-1], 0
    while waiting:
        track = waiting.pop()
        waiting += sorted(children[track], key=names.__getitem__, reverse=True)
        if not children[track]:
            rows[track], leaves = leaves, leaves + 1
    for track in reversed(range(len(parents))):
        if children[track]:
            rows[track] = rows[children[track]].mean()
    return rows
