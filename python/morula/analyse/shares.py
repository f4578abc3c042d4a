"""An embryo's row: its cells at the start, and those at the end by fate and by their signals.

A share of 0 means that there is no such cell. An empty one means that it is not known.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from morula.analyse.embryo import ICM, TE, Embryo
from morula.analyse.signals import NEGATIVE, POSITIVE

UNSURE = 0.9
"""A fate's confidence below which a person should look."""
LEAST_KNOWN = 0.9
"""Of an embryo's last cells. A share is of those that were judged, and with fewer it would not be the embryo's."""
LIKE_LENGTH = 0.9
"""Of the longest movie. One that is shorter may have missed a part of a wave of divisions."""
SIGNS = {POSITIVE: "+", NEGATIVE: "-"}


def summarise(embryo: Embryo, cells: pd.DataFrame, signals: list[str]) -> tuple[dict[str, object], list[str]]:
    """The row, and notes on the shares that leave cells out. `signals` are those with classes in any embryo."""
    first, last = cells["first_t"].min(), cells["last_t"].max()
    final = cells[cells["last_t"] == last]
    row: dict[str, object] = {
        "embryo": embryo.name,
        "group": embryo.group,
        "interval_min": embryo.interval or np.nan,
        "frames": embryo.nuclei["t"].nunique(),
        "cells_first": (cells["first_t"] == first).sum(),
        "cells_last": len(final),
        "whole": not (embryo.is_partial or embryo.ends_cut),
        "divisions": cells["division_t"].count(),
        "complete_cycles": cells["complete"].sum(),
        "broken_tracks": (cells["appears"] | cells["lost"]).sum(),
        "excluded_cells": final["excluded"].sum(),
    }
    final = final[~final["excluded"]]
    if (fates := final["fate"]).count():
        row |= {"icm_cells": (fates == ICM).sum(), "te_cells": (fates == TE).sum(), "unknown_fates": fates.isna().sum()}
        row |= {"icm_share": _share(fates, ICM), "unsure_fates": (final["fate_confidence"] < UNSURE).sum()}
    notes = _left_out(fates, "fate")

    kinds = pd.DataFrame(index=final.index)
    for name in signals:
        classes = final.reindex(columns=[f"{name}_class"]).iloc[:, 0]
        kinds[name] = classes.map({kind: name + sign for kind, sign in SIGNS.items()}).astype("str")
        row |= {f"{name}{sign}_share": _share(kinds[name], name + sign) for sign in SIGNS.values()}
        row[f"{name}_unclassed"] = kinds[name].isna().sum()
        notes += _left_out(kinds[name], f"{name} class")
    # Combinations name lineages, as Nanog+ Sox17- is the epiblast.
    if len(signals) > 1:
        together = kinds.iloc[:, 0].str.cat(kinds.iloc[:, 1:], " ")
        for each in map(" ".join, product(*([name + sign for sign in SIGNS.values()] for name in signals))):
            row[f"{each}_share"] = _share(together, each)
    return row, notes


def counts_at_same_time(embryos: Sequence[Embryo]) -> dict[str, int]:
    """Where movies differ in length, each one's cell count when the shortest ends: a longer movie has more cells."""
    minutes = {each.name: (each.nuclei["t"] - each.nuclei["t"].min()) * (each.interval or 1) for each in embryos}
    lengths = [own.max() for own in minutes.values() if own.max() > 0]
    if not lengths or min(lengths) >= LIKE_LENGTH * max(lengths):
        return {}
    return {name: int((own == own[own <= min(lengths)].max()).sum()) for name, own in minutes.items() if own.max() > 0}


def _share(kinds: pd.Series, kind: str) -> float:
    return float((kinds.dropna() == kind).mean()) if kinds.notna().mean() >= LEAST_KNOWN else np.nan


def _left_out(kinds: pd.Series, what: str) -> list[str]:
    if not 0 < kinds.count() < len(kinds):
        return []
    result = "its share is of the others" if kinds.notna().mean() >= LEAST_KNOWN else "its share is left empty"
    return [f"The {what} is not known for {kinds.isna().sum()} of the last {len(kinds)} cells, so {result}."]
