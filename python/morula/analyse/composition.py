"""An embryo's row: its cells at the start, and those at the end by fate and by their signals.

A share of 0 means that there is no such cell. An empty one means that it is not known.
"""

from itertools import product

import numpy as np
import pandas as pd

from morula.analyse.embryo import ICM, TE, MeasuredEmbryo
from morula.analyse.signals import NEGATIVE, POSITIVE

UNSURE = 0.9
"""A fate's confidence below which a person should look."""
LEAST_KNOWN = 0.9
"""The least share of an embryo's last cells that must be judged. A share of fewer would not be the embryo's."""
SIGNS = {POSITIVE: "+", NEGATIVE: "-"}


def summarise(embryo: MeasuredEmbryo, cells: pd.DataFrame, signals: list[str]) -> tuple[dict[str, object], list[str]]:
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
        row |= {"icm_share": share(fates, ICM), "unsure_fates": (final["fate_confidence"] < UNSURE).sum()}
    notes = _left_out(fates, "fate")

    for name, (kinds, possible) in class_names(final, signals).items():
        row |= {f"{kind}_share": share(kinds, kind) for kind in possible}
        if name in signals:
            row[f"{name}_unclassed"] = kinds.isna().sum()
            notes += _left_out(kinds, f"{name} class")
    return row, notes


def class_names(cells: pd.DataFrame, signals: list[str]) -> dict[str, tuple["pd.Series[str]", list[str]]]:
    """For each signal, and for all together: each cell's class, such as `Cdx2+`, and the classes that it could have.

    Combinations name lineages, as Nanog+ Sox17- is the epiblast.
    """
    found = {}
    for name in signals:
        names = {kind: name + sign for kind, sign in SIGNS.items()}
        found[name] = cells.reindex(columns=[f"{name}_class"]).iloc[:, 0].map(names).astype("str"), [*names.values()]
    if len(signals) > 1:
        (first, *others), possible = zip(*found.values(), strict=True)
        found[" and ".join(signals)] = first.str.cat(others, " "), list(map(" ".join, product(*possible)))
    return found


def share(kinds: pd.Series, kind: str) -> float:
    """This kind's share of the cells that were judged; NaN if those are too few."""
    return float((kinds.dropna() == kind).mean()) if kinds.notna().mean() >= LEAST_KNOWN else np.nan


def _left_out(kinds: pd.Series, what: str) -> list[str]:
    if not 0 < kinds.count() < len(kinds):
        return []
    result = "its share is of the others" if kinds.notna().mean() >= LEAST_KNOWN else "its share is left empty"
    return [f"The {what} is not known for {kinds.isna().sum()} of the last {len(kinds)} cells, so {result}."]
