"""Carrying a verdict on some cells along the tree."""

import numpy as np
import pandas as pd

from morula.arrays import Floats

MIXED = "mixed"


def handed_down(cells: pd.DataFrame, values: pd.Series) -> pd.Series:
    """Each cell's own value, or else its nearest ancestor's."""
    known = values.dropna().to_dict()
    for track, mother in zip(cells.index, cells["mother_track"], strict=True):
        if mother in known:
            known.setdefault(track, known[mother])
    return pd.Series(known, dtype=values.dtype).reindex(cells.index)


def carried_back(cells: pd.DataFrame, chances: "pd.Series[float]", yes: str, no: str) -> pd.DataFrame:
    """`verdict`, `confidence` and `share` of each cell, from some cells' chances of being `yes`.

    A cell without a chance of its own is mixed if it has descendants of both kinds. It is of one kind only if every
    branch below it is, and one branch that was not judged leaves that unknown, and its share too. Its confidence is
    that of the descendant on which this rests most weakly; its share is the part of its branches that is `yes`.
    """
    own, daughters = chances.dropna().to_dict(), dict[int, list[int]]()
    branches: dict[int, list[float]] = {}
    for track, mother in zip(cells.index[::-1], cells["mother_track"][::-1], strict=True):
        below = [chance for daughter in daughters.get(track, []) for chance in branches[daughter]]
        branches[track] = [own[track]] if track in own else below or [np.nan]
        daughters.setdefault(mother, []).append(track)
    rows = [_verdict(np.array(branches[track]), yes, no) for track in cells.index]
    kinds = {"verdict": "str", "confidence": "float", "share": "float"}
    return pd.DataFrame(rows, cells.index, list(kinds)).astype(kinds)


def _verdict(chances: Floats, yes: str, no: str) -> tuple[str | None, float, float]:
    complete = not np.isnan(chances).any()
    share = float((chances > 0.5).mean()) if complete else np.nan
    if (chances > 0.5).any() and (chances <= 0.5).any():
        return MIXED, min(np.nanmax(chances), 1 - np.nanmin(chances)), share
    if not complete:
        return None, np.nan, np.nan
    return (yes, chances.min(), share) if share else (no, 1 - chances.max(), share)
