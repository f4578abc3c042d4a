"""Figures of a signal: its traces, and the split into positive and negative cells."""

import numpy as np
import pandas as pd

from morula.analyse.analysis import Analysis
from morula.analyse.signals import NEGATIVE, POSITIVE, Split
from morula.report.charts import Chart, file_name
from morula.report.embryo import terms
from morula.report.embryo.cycles import P_CAPTION, STRIP_CAPTION, divisions_of, draw_comparison
from morula.report.embryo.drawing import broken_lines, key
from morula.report.style import GREY, INK, PAGE_IN, letter, panels


def signal_chart(analysis: Analysis, split: Split) -> Chart:
    """Traces for one embryo; the density; and the signal by fate and by group."""
    signal, cells = split.signal, analysis.cells
    level, scaled, kind = (f"{signal}_{ending}" for ending in ("level", "scaled", "class"))
    ways = {by: way for by, way in divisions_of(analysis, level).items() if by in ("fate", "group")}
    single, dense = len(analysis.sources) == 1, bool(len(split.density))
    if not (single or dense or ways):
        ways = {analysis.cohort: ("All cells", terms.one_colour(analysis))}
    titles = (
        ["Traces"] * single
        + [f"{split.stage}-cell stage" if split.stage else "Cells"] * dense
        + [title for title, _ in ways.values()]
    )
    all_axes = panels(len(titles), columns=2, width=PAGE_IN if len(titles) > 1 else PAGE_IN / 2)
    free, caption = iter(all_axes), " ".join(dict.fromkeys([split.remark, *split.notes]))
    tables = {
        "cells": cells[
            list(dict.fromkeys(["embryo", "track", analysis.cohort, *ways, level, scaled, kind, f"{kind}_source"]))
        ]
    }
    if single:
        axes, clock, column = next(free), terms.Clock(analysis), analysis.sources[0].level_column(signal)
        by, colours = (kind, terms.CLASS_COLOURS) if split.threshold is not None else ("fate", terms.FATE_COLOURS)
        tables["traces"] = traces = clock.added_to(analysis.nuclei[["embryo", "t", "label", "track", by, column]])
        for colour, same in traces.groupby(traces[by].map(colours).fillna(GREY)):
            dots = "." * (same.dropna(subset=column)["t"].nunique() < 3)
            broken_lines(axes, same, clock.column, column, ["track"], color=colour, lw=0.5, alpha=0.7, marker=dots)
        if traces[by].notna().any():
            key(axes, colours, "")
        axes.set(xlabel=clock.label, ylabel=terms.measure_name(column))
        caption += " Each trace is a cell."
    if dense:
        axes, tables["density"] = next(free), split.density
        x, y = split.density["scaled"], split.density["density"]
        cut = np.inf if split.threshold is None else split.threshold
        sides = {
            NEGATIVE: terms.CLASS_COLOURS[NEGATIVE] if cut < np.inf else GREY,
            POSITIVE: terms.CLASS_COLOURS[POSITIVE],
        }
        values = split.scaled
        for name, colour in sides.items():
            axes.fill_between(x, y, where=(x > cut) == (name == POSITIVE), color=colour, alpha=0.35, linewidth=0)
            own = values[(values > cut) == (name == POSITIVE)]
            axes.plot(own, np.full(len(own), 0.04 * y.max()), "|", color=colour, markersize=7, markeredgewidth=0.7)
        axes.plot(x, y, color=INK, linewidth=0.9)
        if split.threshold is not None:
            axes.axvline(cut, color=INK, linewidth=0.6, linestyle="--")
            key(axes, sides)
        axes.set(xlabel=f"{signal} / the embryo's mean", ylabel="Density", ylim=(0, None))
        caption += " The density is of each cell's mean over its life (ticks); two modes are split at the minimum "
        caption += "between them. From this stage on a cell is classed by its own level, and before it by its "
        caption += "descendants'."
    for axes, (by, (_, kinds)) in zip(free, ways.items(), strict=True):
        draw_comparison(axes, analysis, level, by, kinds)
    caption += f" {STRIP_CAPTION} {P_CAPTION}" * bool(ways)
    letter(all_axes, titles)
    name = file_name(signal, [each.signal for each in analysis.splits])
    table = pd.concat(tables, names=["part"]).reset_index("part")
    return Chart(f"signal-{name}", "Signal", caption, all_axes[0], table)
