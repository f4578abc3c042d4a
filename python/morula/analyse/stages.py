"""An embryo's row for each stage, by which groups are compared whenever their movies start and end."""

import numpy as np
import pandas as pd

from morula.analyse.clock import MID_WAVE, CommonClock, passes
from morula.analyse.composition import LEAST_KNOWN, class_names, share
from morula.analyse.depth import LEAST_NUCLEI
from morula.analyse.divisions import ASYMMETRIC
from morula.analyse.embryo import WHOLE_STAGE, MeasuredEmbryo
from morula.analyse.inheritance import MIXED
from morula.analyse.position import INSIDE, MOVING, OUTSIDE

LEAST_DIVISIONS = 0.75
"""The share of a stage's cells that must be seen to divide. The first to divide need not be like the rest."""


def describe_stages(
    embryo: MeasuredEmbryo, cells: pd.DataFrame, frames: pd.DataFrame, clock: CommonClock, signals: list[str]
) -> pd.DataFrame:
    """When the wave that makes each stage is half done, the embryo at that time, and the shares of the stage's cells.

    A share is given only where nearly all of the stage's cells were seen.
    """
    rows = []
    for stage, own in cells.groupby("stage"):
        size = int(own["stage"].iloc[0])
        wave = passes(embryo, MID_WAVE * size)
        row: dict[str, object] = {"stage": stage, "cells": len(own), "wave_t": wave}
        time = clock.time(embryo, pd.Series([wave]))[0] if clock.holds(embryo) else np.nan
        row[f"wave_{embryo.time_unit}"] = time
        if "cavity_um3" in frames:
            row["cavity_um3"] = np.interp(wave, frames["t"], frames["cavity_um3"])
        if len(own) >= WHOLE_STAGE * size and not embryo.is_partial:
            row |= _shares(own[~own["excluded"]], size, signals)
        rows.append(row)
    return pd.DataFrame(rows, columns=None if rows else ["stage", "cells", "wave_t"])


def _shares(cells: pd.DataFrame, size: int, signals: list[str]) -> dict[str, float]:
    row = {}
    if "last_position" in cells:
        if size > LEAST_NUCLEI:  # Before that, all cells are outside.
            row["inside_share"] = share(cells["last_position"], INSIDE)
        outer = cells[cells["last_position"] == OUTSIDE]
        if (kinds := outer["division_kind"]).notna().mean() >= LEAST_DIVISIONS:
            row["asymmetric_share"] = float((kinds.dropna() == ASYMMETRIC).mean())
        if cells["complete"].mean() >= LEAST_DIVISIONS and cells["last_position"].count():
            moved = (cells["went_in_track"] == cells.index) & (cells["went_in_by"] == MOVING)
            row["moved_in_share"] = float(moved.mean())
    if cells["icm_share"].notna().mean() >= LEAST_KNOWN:
        row |= {"icm_share": cells["icm_share"].mean(), "mixed_share": share(cells["fate"], MIXED)}
    for kinds, possible in class_names(cells, signals).values():
        row |= {f"{kind}_share": share(kinds, kind) for kind in possible}
    return row
