"""Carrying a verdict on some cells along the tree."""

import numpy as np
import pandas as pd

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

    A cell without a chance of its own takes what its judged descendants have in common, or is mixed. Its confidence
    is that of the descendant on which this rests most weakly, and its share the part of its progeny that is `yes`.
    """
    judged = {track: (chance, chance, float(chance > 0.5)) for track, chance in chances.dropna().items()}
    daughters: dict[int, list[tuple[float, float, float]]] = {}
    for track, mother in zip(cells.index[::-1], cells["mother_track"][::-1], strict=True):
        if track not in judged and track in daughters:
            least, most, shares = zip(*daughters[track], strict=True)
            judged[track] = min(least), max(most), sum(shares) / len(shares)
        if track in judged:
            daughters.setdefault(mother, []).append(judged[track])
    low, high, share = np.array(list(judged.values())).reshape(-1, 3).T
    pure = [low > 0.5, high <= 0.5]
    verdicts = {
        "verdict": pd.array(np.select(pure, [yes, no], MIXED), "str"),
        "confidence": np.select(pure, [low, 1 - high], np.minimum(high, 1 - low)),
        "share": share,
    }
    return pd.DataFrame(verdicts, list(judged)).reindex(cells.index)
