"""Figures of where cells lie: inside or outside, among how many neighbours, and around how large a cavity."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from morula.analyse.analysis import Analysis
from morula.analyse.position import DIVISION, INSIDE, MOVING, OUTSIDE
from morula.report.charts import Chart
from morula.report.embryo import terms
from morula.report.embryo.cycles import STRIP_CAPTION
from morula.report.embryo.drawing import broken_lines, key, strips
from morula.report.embryo.panels import (
    GROUP_CAPTION,
    Panels,
    cells_by_group,
    chart_of,
    embryos_by_group,
    over_time,
    stages_by_group,
)
from morula.report.page import Block
from morula.report.style import GREEN, GREY, INK, ORANGE, PURPLE, SKY
from morula.words import count, listed

POSITION_COLOURS = {OUTSIDE: SKY, INSIDE: ORANGE}
WAY_COLOURS = {DIVISION: GREEN, MOVING: PURPLE}
ENTRY_BIN_H = 2.0


def position_blocks(analysis: Analysis) -> list[Block]:
    """Each figure, or why it cannot be drawn."""
    blocks: list[Block] = []
    if analysis.has("last_position"):
        blocks += [position_chart(analysis), *_cavity_blocks(analysis)]
    if analysis.has("neighbours"):
        blocks.insert(1, neighbour_chart(analysis))
    for reason, names in _reasons(analysis).items():
        blocks.append(f"{listed(names)}: " * (len(analysis.sources) > 1) + reason)
    return blocks


def _reasons(analysis: Analysis) -> dict[str, list[str]]:
    """Why positions are missing. If the specimen is no mouse embryo, a note at the top has said so already."""
    reasons: dict[str, list[str]] = {}
    for each in analysis.sources:
        lacks = "neighbours" if each.no_mouse else "inner and outer cells, neighbours, cavity or angles of division"
        if each.no_neighbours:
            reasons.setdefault(f"No {lacks} can be given. {each.no_neighbours}", []).append(each.name)
        elif each.cut_frames:
            reasons.setdefault(f"The frames that the field cuts give no {lacks}.", []).append(each.name)
    return reasons


def position_chart(analysis: Analysis) -> Chart:
    """Depths, the number of inner cells, and when and how they went in."""
    clock, cells = terms.Clock(analysis), analysis.cells[~analysis.cells["excluded"]]
    own = cells[cells["went_in_track"] == cells["track"]].dropna(subset="went_in_t")
    entries = clock.added_to(own[["embryo", "group", "track", "went_in_by"]].assign(t=own["went_in_t"]))
    frames = analysis.frames[["embryo", "group", "t", "cells", "inside_cells"]]
    tables, moving = {"frames": frames, "entries": entries}, frames.duplicated("embryo").any()
    parts: Panels = []
    caption = "A cell is inside if other nuclei enclose its own for some time."
    if len(analysis.sources) == 1 and moving and analysis.has("depth_um"):
        tables["depths"] = clock.added_to(analysis.nuclei[["embryo", "t", "label", "track", "depth_um", "position"]])
        parts.append(("Depth", partial(_draw_depths, clock=clock, depths=tables["depths"], entries=entries)))
        caption += " Each line is a nucleus, and each dot a cell that goes inside."
    elif analysis.has("depth_um"):
        tables["depths"] = cells[["embryo", "track", analysis.cohort, "depth_um", "last_position"]]
        parts.append(("Depth", partial(_draw_by_position, analysis=analysis, measure="depth_um")))
        caption += f" Depths are medians over a cell's life. {STRIP_CAPTION}"
    if moving or not parts:
        parts.append(("Inner cells", partial(_draw_inner_cells, analysis=analysis, frames=frames)))
    if len(entries) and len(analysis.sources) > 1:
        parts.append(("Going inside", partial(_draw_entries, clock=clock, entries=entries)))
    ways = entries["went_in_by"].value_counts()
    if moving:
        caption += f" {count(ways.get(DIVISION, 0), 'cell')} went inside by a division, within an hour of birth, and "
        caption += f"{ways.get(MOVING, 0)} by moving."
    compared = stages_by_group(analysis, "inside_share", "Inside")
    compared += stages_by_group(analysis, "moved_in_share", "Moving in")
    compared += cells_by_group(analysis, "depth_um", "Depth")
    if compared:
        tables["stages"] = analysis.stages.filter(["embryo", "group", "stage", "inside_share", "moved_in_share"])
        caption += f" In the shares of a stage's cells, each dot is an embryo. {GROUP_CAPTION}"
    return chart_of("position", "Inside and outside", caption, parts + compared, tables)


def _draw_depths(axes: Axes, clock: terms.Clock, depths: pd.DataFrame, entries: pd.DataFrame) -> None:
    depths = depths.sort_values(["track", "t"])
    depths["run"] = (depths["position"] != depths["position"].shift()).cumsum()
    # A line goes on to the first frame of the next, so that a crossing leaves no gap.
    joins = depths.assign(run=depths["run"].shift(), position=depths["position"].shift())[depths.duplicated("track")]
    lines = pd.concat([depths, joins[joins["run"] != depths["run"][joins.index]]]).sort_values("t", kind="stable")
    for position, colour in POSITION_COLOURS.items():
        same = lines[lines["position"] == position]
        broken_lines(axes, same, clock.column, "depth_um", ["track", "run"], color=colour, lw=0.5, alpha=0.8)
    for way, same in entries.merge(depths[["track", "t", "depth_um"]]).groupby("went_in_by"):
        axes.plot(same[clock.column], same["depth_um"], "o", color=WAY_COLOURS[str(way)], ms=4, mec="white", mew=0.4)
    ways = {f"by {way}": colour for way, colour in WAY_COLOURS.items() if (entries["went_in_by"] == way).any()}
    key(axes, POSITION_COLOURS | ways, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, ncols=4)
    axes.set(xlabel=clock.label, ylabel=terms.measure_name("depth_um"))
    axes.invert_yaxis()


def _draw_inner_cells(axes: Axes, analysis: Analysis, frames: pd.DataFrame) -> None:
    over_time(axes, analysis, frames, "inside_cells")
    axes.set_ylim(top=max(axes.get_ylim()[1], 1), bottom=-0.03 * max(axes.get_ylim()[1], 1))
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))


def _draw_entries(axes: Axes, clock: terms.Clock, entries: pd.DataFrame) -> None:
    width, times = ENTRY_BIN_H if clock.unit == "h" else 4 * ENTRY_BIN_H, entries[clock.column]
    edges = width * np.arange(times.min() // width, times.max() // width + 2)
    stacks = [times[entries["went_in_by"] == way] for way in WAY_COLOURS]
    axes.hist(stacks, edges.tolist(), stacked=True, color=list(WAY_COLOURS.values()), rwidth=0.9)
    key(axes, {f"by {way}": colour for way, colour in WAY_COLOURS.items()}, "s")
    axes.set(xlabel=clock.label, ylabel="Cells, of all embryos")
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))


def _draw_by_position(axes: Axes, analysis: Analysis, measure: str) -> None:
    cells, cohort = analysis.cells[~analysis.cells["excluded"]], analysis.cohort
    if analysis.has("last_position"):
        strips(axes, cells, measure, POSITION_COLOURS, across=cohort, by="last_position")
        key(axes, POSITION_COLOURS)
    else:
        strips(axes, cells, measure, terms.one_colour(analysis), across=cohort)
    axes.set(xlabel=terms.COHORT_LABELS[cohort], ylabel=terms.measure_name(measure))


def neighbour_chart(analysis: Analysis) -> Chart:
    """Each cell's mean number of neighbours."""
    parts: Panels = [("Neighbours", partial(_draw_by_position, analysis=analysis, measure="neighbours"))]
    parts += cells_by_group(analysis, "neighbours", "By group")
    caption = "Two cells are neighbours if their nuclei are near and no other lies between them. Membranes are not "
    caption += f"seen, so small contacts are missed. Means over a cell's life. {STRIP_CAPTION} "
    table = analysis.cells.filter(["embryo", "group", "track", analysis.cohort, "last_position", "neighbours"])
    return chart_of("neighbours", "Neighbours", caption + GROUP_CAPTION * (len(parts) > 1), parts, {"cells": table})


def _cavity_blocks(analysis: Analysis) -> list[Block]:
    frames, embryos = analysis.frames, analysis.embryos
    if embryos["cavity_seen_t"].isna().all():
        return ["The nuclei show no cavity. One shows only once it is about two cells wide."]
    if len(frames) == 1:
        return [f"The nuclei leave room for a cavity of about {frames['cavity_um3'].iloc[0] / 1000:.0f} pl."]
    clock = terms.Clock(analysis)
    frames = frames[["embryo", "group", "t", "radius_um", "cavity_um3"]]
    onsets = clock.added_to(frames.merge(embryos[["embryo"]].assign(t=embryos["cavity_onset_t"])))

    def draw_size(axes: Axes) -> None:
        over_time(axes, analysis, frames, "radius_um")
        axes.plot(onsets[clock.column], onsets["radius_um"], "o", color=INK, markerfacecolor="white", markersize=4)

    def draw_volume(axes: Axes) -> None:
        over_time(axes, analysis, frames, "cavity_um3")
        if len(embryos) == 1 and len(onsets):
            span = clock.at(embryos["embryo"][0], embryos.loc[0, ["cavity_onset_t", "cavity_seen_t"]].astype(float))
            axes.axvspan(*span, color=GREY, alpha=0.2, linewidth=0)

    compared = embryos_by_group(analysis, f"cavity_onset_{analysis.sources[0].time_unit}", "Onset")
    compared += embryos_by_group(analysis, "cavity_onset_cells", "Cells at the onset")
    compared += stages_by_group(analysis, "cavity_um3", "At equal stages")
    caption = "The cavity is the room between nuclei that no cell could fill, which is less than its true volume. "
    if len(onsets):
        caption += "It begins as the embryo starts to swell (ring). Its volume is not known until it is two cells wide"
        caption += " (grey). " if len(embryos) == 1 else ". "
    if unknown := embryos.loc[embryos["cavity_seen_t"].notna() & embryos["cavity_onset_t"].isna(), "embryo"].tolist():
        caption += f"The onset is not known for {listed(unknown)}, as the movie does not show the hours before it. "
    if none := embryos.loc[embryos["cavity_seen_t"].isna() & embryos["cavity_last_um3"].notna(), "embryo"].tolist():
        caption += f"None is seen by the last frame of {listed(none)}. "
    tables = {"frames": frames, "embryos": embryos.filter(regex="^(embryo|group|cavity_.*)$")}
    tables["stages"] = analysis.stages.filter(["embryo", "group", "stage", "cavity_um3"])
    parts: Panels = [("Size of the embryo", draw_size), ("Cavity", draw_volume), *compared]
    return [chart_of("cavity", "The cavity", caption + GROUP_CAPTION * bool(compared), parts, tables)]
