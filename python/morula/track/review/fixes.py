"""From a row of the review table to the pins that answer it."""

from typing import Any, Protocol

import numpy as np
import pandas as pd

from morula.lineage import NO_PARENT, Lineage, Nucleus, Pin


class ReviewRow(Protocol):
    """A row of the review table, as a mapping or a Series."""

    def __getitem__(self, column: str, /) -> Any: ...


def fixing(row: ReviewRow) -> list[Pin]:
    """The pins that apply the row's fix. There are none if it has no fix, or one that edits labels."""
    this, fix = _nucleus(row), row["fix"]
    if pd.isna(fix):
        return []
    if fix in ("spurious", "cell", "polar_body"):
        return [Pin(fix, (this,))]
    if fix in ("link", "unlink"):
        return [Pin(fix, (_nucleus(row, "other_"), this))]
    if fix == "sister":
        return [Pin("link", (_nucleus(row, "other_"), this)), Pin("division", (_nucleus(row, "other_"),))]
    return []


def accepting(row: ReviewRow, lineage: Lineage) -> list[Pin]:
    """The pins that say that the lineage is right as it stands, which takes the row off the list."""
    kind, this = row["kind"], _nucleus(row)
    if kind in ("link", "division", "turn", "gap"):
        at = _row_in(lineage, _nucleus(row, "other_") if kind == "gap" else this)
        parent = at if kind == "gap" else lineage.parents[at]
        if parent != NO_PARENT:
            family = [parent, *np.flatnonzero(lineage.parents == parent)]
            nuclei = tuple((int(t), int(label)) for t, label in lineage.index[family])
            return [Pin("division" if len(nuclei) == 3 else "link", nuclei)]
    if kind == "debris":
        track = lineage.nuclei["track"].to_numpy()
        whole = lineage.index[track == track[_row_in(lineage, this)]]
        return [Pin("spurious", ((int(t), int(label)),)) for t, label in whole]
    if kind in ("split", "spurious"):
        return [Pin("spurious", (this,))]
    return [Pin("polar_body" if kind == "polar_body" else "cell", (this,))]


def _row_in(lineage: Lineage, nucleus: Nucleus) -> int:
    return int(lineage.index.get_indexer(pd.MultiIndex.from_tuples([nucleus]))[0])


def _nucleus(row: ReviewRow, prefix: str = "") -> Nucleus:
    return int(row[f"{prefix}t"]), int(row[f"{prefix}label"])
