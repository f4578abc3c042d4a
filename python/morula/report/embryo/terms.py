"""The words, units and colours in which the report shows an analysis."""

from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.colors import to_hex

from morula.analyse.analysis import Analysis
from morula.analyse.embryo import ICM, TE
from morula.analyse.inheritance import MIXED
from morula.analyse.signals import NEGATIVE, POSITIVE
from morula.lineage.names import NAME
from morula.lineage.tags import TAGGED, UNTAGGED
from morula.report.style import BLUE, GREY, INK, ORANGE, PALETTE, VERMILION

FATE_COLOURS = {ICM: VERMILION, MIXED: GREY, TE: BLUE}
CLASS_COLOURS = {NEGATIVE: "#46327e", MIXED: GREY, POSITIVE: "#7cb518"}  # as the two ends of `ramp`
SLATE = "#5b7189"
TAG_COLOURS = {UNTAGGED: SLATE, TAGGED: ORANGE}
CLONE_COLOURS = (*PALETTE, "#c9b800", "#7a68c9")
MEASURES = {
    "volume_um3": "Nuclear volume (µm³)",
    "volume_voxels": "Nuclear volume (voxels)",
    "peak_volume_um3": "Peak volume (µm³)",
    "aspect_ratio": "Aspect ratio",
    "flatness": "Flatness",
    "neighbour_gap_um": "Gap to nearest nucleus (µm)",
    "depth_um": "Depth below surface (µm)",
    "histone_net": "Histone less background (counts)",
    "histone_mean": "Histone mean (counts)",
    "cycle_min": "Cycle length (h)",
    "cycle_frames": "Cycle length (frames)",
    "daughters_sum_ratio": "Daughters' sum / mother",
    "daughters_asymmetry": "Daughters' difference / mother",
    "fate_confidence": "Confidence of fate",
    "cells_last": "Cells at the end",
    "cells_same_time": "Cells when the first movie ends",
    "icm_share": "Share of ICM cells",
    "cells": "Cells",
    "neighbours": "Neighbours",
    "division_angle_deg": "Angle to the surface (°)",
    "inside_cells": "Cells inside",
    "inside_share": "Share of cells that end inside",
    "moved_in_share": "Share of cells that move inside",
    "asymmetric_share": "Share of outer cells' divisions",
    "mixed_share": "Share that gives ICM and TE",
    "wave_min": "Time of the wave (h)",
    "wave_frames": "Time of the wave (frames)",
    "radius_um": "Radius to the outer nuclei (µm)",
    "cavity_um3": "Cavity (pl)",
    "cavity_onset_min": "Onset of the cavity (h)",
    "cavity_onset_frames": "Onset of the cavity (frames)",
    "cavity_onset_cells": "Cells at the cavity's onset",
}
SHOWN_UNITS = {"cycle_min": 60, "wave_min": 60, "cavity_onset_min": 60, "cavity_um3": 1000}
COHORT_LABELS = {"stage": "Stage (cells)", "generation": "Generation, from the first frame"}
SIGNAL_MEASURES = {
    "net": "{} less background (counts)",
    "mean": "{} mean (counts)",
    "total": "{} total (counts)",
    "ratio": "{} / histone",
    "level": "{} (counts)",
    "share": "Share of {} cells",
}


def measure_name(column: str) -> str:
    """A measure's name with its unit, for values that have passed through `shown`."""
    signal, _, kind = column.rpartition("_")
    return MEASURES.get(column) or (SIGNAL_MEASURES[kind].format(signal) if kind in SIGNAL_MEASURES else column)


def cohort_name(cohort: str, number: int) -> str:
    """The name of a stage or a generation."""
    return f"{number}-cell" if cohort == "stage" else f"Generation {number}"


def shown(values: Any, column: str) -> Any:
    """Tables hold minutes and cubic micrometres. People read hours, and a cavity in picolitres."""
    return values / SHOWN_UNITS[column] if column in SHOWN_UNITS else values


def cycle_column(analysis: Analysis) -> str:
    """The column of cycle lengths that every embryo has."""
    return "cycle_min" if analysis.is_timed else "cycle_frames"


class Clock:
    """Hours on the analysis's clock, or frames where an interval is not known. One movie then keeps its numbers."""

    def __init__(self, analysis: Analysis) -> None:
        timed, cells = analysis.is_timed, analysis.clock.cells
        self.label, self.column = ("Time (h)", "time_h") if timed else ("Frame", "frame")
        self.unit = "h" if timed else "frames"
        if cells:
            self.label = f"Time from {cells} cells ({self.unit})"
        self.steps = {each.name: (each.interval or 0) / 60 if timed else 1.0 for each in analysis.sources}
        own = not (timed or cells) and len(analysis.sources) == 1
        self.starts = {name: 0.0 if own else zero for name, zero in analysis.clock.zeros.items()}

    def at(self, embryo: str, t: Any) -> Any:
        """The time of one frame, or of many."""
        return (t - self.starts[embryo]) * self.steps[embryo]

    def added_to(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table, which has `embryo` and `t`, with a column of times."""
        start, step = (table["embryo"].map(each).astype(float) for each in (self.starts, self.steps))
        return table.assign(**{self.column: (table["t"] - start) * step})


def ramp(count: int, low: float = 0.0, high: float = 0.92) -> list[str]:
    """Colours from dark to light, short of the yellow that is lost on white."""
    return [to_hex(colour) for colour in mpl.colormaps["viridis"](np.linspace(low, high, count))]


def stage_colours(stages: "pd.Series[int]") -> dict[Any, str]:
    """A colour for each stage, in order."""
    found = sorted(stages.dropna().unique().tolist())
    return dict(zip(found, ramp(len(found), low=0.05, high=0.78), strict=True))


def one_colour(analysis: Analysis) -> dict[Any, str]:
    """The same colour for each stage, where the axis already tells the stages apart."""
    return dict.fromkeys(analysis.cells[analysis.cohort].dropna().unique().tolist(), SLATE)


def group_colours(analysis: Analysis) -> dict[Any, str]:
    """A colour for each group of embryos; grey beyond the palette."""
    groups = analysis.embryos["group"].dropna().unique()
    return {group: PALETTE[place] if place < len(PALETTE) else INK for place, group in enumerate(groups)}


def clone_colours(cells: pd.DataFrame) -> "pd.Series[str]":
    """For each row of one embryo's cells, the colour of the tree that it belongs to."""
    return pd.Series(np.take(CLONE_COLOURS, pd.factorize(cells["founder_track"])[0], mode="wrap"), cells.index)


def p_text(p: float) -> str:
    """A P value as journals print it."""
    return "" if np.isnan(p) else "< 0.0001" if p < 0.0001 else f"{p:.2g}"


def cell_names(cells: pd.DataFrame) -> list[str]:
    """Give the name of each row's cell. The rows may be cells or nuclei."""
    return cells[NAME].tolist()
