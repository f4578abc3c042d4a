"""An embryo's row for each frame, and what its cavity adds to its own row."""

import numpy as np
import pandas as pd

from morula.analyse.cavity import describe_cavity
from morula.analyse.clock import CommonClock
from morula.analyse.embryo import MeasuredEmbryo
from morula.analyse.position import INSIDE


def summarise_frames(
    embryo: MeasuredEmbryo, nuclei: pd.DataFrame, clock: CommonClock
) -> tuple[pd.DataFrame, dict[str, float]]:
    """`nuclei` have their `radius_um` and `position`, where those are known."""
    frames = embryo.counts.to_frame("cells")
    frames.insert(0, f"time_{embryo.time_unit}", clock.time(embryo, frames.index.to_series()))
    if "position" not in nuclei:
        return frames.reset_index(), {}
    placed = nuclei.dropna(subset="position")
    frames["inside_cells"] = (placed["position"] == INSIDE).groupby(placed["t"]).sum()
    frames["radius_um"] = nuclei.groupby("t")["radius_um"].first()
    frames["cavity_um3"], row = describe_cavity(embryo, frames["radius_um"])
    onset = frames.reindex([row["cavity_onset_t"]]).iloc[0]
    row[f"cavity_onset_{embryo.time_unit}"] = onset.iloc[0] if clock.holds(embryo) else np.nan
    row |= {"cavity_onset_cells": onset["cells"], "cavity_last_um3": frames["cavity_um3"].iloc[-1]}
    return frames.reset_index(), row
