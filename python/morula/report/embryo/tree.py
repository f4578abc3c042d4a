"""The lineage tree as a figure, coloured by fate or by a signal."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.ticker import MaxNLocator

from morula.analyse.analysis import Analysis
from morula.analyse.embryo import MeasuredEmbryo
from morula.report.charts import Chart, file_name
from morula.report.embryo.drawing import key
from morula.report.embryo.terms import FATE_COLOURS, Clock, cohort_name, measure_name, ramp, stage_colours
from morula.report.style import INK, PALE, POINTS_PER_INCH, panels

ROW_IN = 0.042
HEIGHT_IN = (1.9, 5.0)
AXIS_IN = 0.7  # of the height, for all but the rows
LINE_POINTS = (0.2, 1.6)  # the thinnest and the thickest branch
LEVELS = 32
COLOUR_BAR_IN = 2.0
NAME_POINTS = 5
BETWEEN_TREES = 0.8  # rows


def tree_rows(cells: pd.DataFrame) -> "pd.Series[float]":
    """The row of each of one embryo's cells, by track: tips in order, and a mother midway between her daughters.

    Of two sisters the one with more inner cell mass among her descendants comes first, which keeps fates together.
    """
    ordered = cells.sort_values("icm_share", ascending=False, kind="stable")
    daughters: dict[int, list[int]] = {}
    for track, mother in zip(ordered["track"], ordered["mother_track"].fillna(0).astype(int), strict=True):
        daughters.setdefault(mother, []).append(track)
    rows: dict[int, float] = {}
    free = 0.0
    for root in daughters.get(0, []):
        stack = [root]
        while stack:
            if (track := stack.pop()) in daughters:
                stack += daughters[track][::-1]
            else:
                rows[track], free = free, free + 1
        free += BETWEEN_TREES
    for track in cells["track"][::-1]:
        if track in daughters:
            rows[track] = sum(rows[daughter] for daughter in daughters[track]) / 2
    return pd.Series(rows, dtype=float)


def branches(analysis: Analysis, embryo: MeasuredEmbryo) -> pd.DataFrame:
    """One embryo's cells with their `row`, and the frames `start` and `end` between which each is drawn."""
    cells = analysis.cells[analysis.cells["embryo"] == embryo.name].set_index("track", drop=False).rename_axis(None)
    cells["row"] = tree_rows(cells)
    cells["mother_row"] = cells["mother_track"].map(cells["row"])
    cells["start"] = cells["mother_track"].map(cells["division_t"]).fillna(cells["first_t"])
    cells["end"] = cells["division_t"].fillna(cells["last_t"] + 0.5)
    return cells


def fate_tree(analysis: Analysis, embryo: MeasuredEmbryo, name: str = "tree") -> Chart:
    """The tree, coloured by fate where there are fates, and else by stage."""
    cells, clock = branches(analysis, embryo), Clock(analysis)
    cohort = "stage" if embryo.has_stages else "generation"
    by = "fate" if cells["fate"].notna().any() else cohort
    colours: Mapping[Any, str] = FATE_COLOURS if by == "fate" else stage_colours(cells[cohort])
    axes = _draw(clock, embryo, cells, cells.assign(colour=cells[by].map(colours)))
    named = {kind if by == "fate" else cohort_name(cohort, kind): colour for kind, colour in colours.items()}
    named |= {"no fate": PALE} if by == "fate" and cells["fate"].isna().any() else {}
    key(axes, named, "", loc="lower right", bbox_to_anchor=(1, 1), ncols=8 if cohort == "stage" else 5, borderaxespad=0)
    if len(analysis.sources) > 1:
        axes.set_title(embryo.name, y=1)
    caption = "Each line is a cell, from its birth to its division. "
    if by == "fate":
        caption += "Fates are judged at the tips and carried back; a mixed cell has descendants of both."
    else:
        caption += f"A cell's {cohort} counts the divisions on its own branch."
    said = embryo.lineage.nuclei["track"][embryo.lineage.index.isin(list(embryo.overrides))]
    for excluded, same in cells[cells["track"].isin(said)].groupby("excluded"):
        middles = clock.at(embryo.name, (same["start"] + same["end"]) / 2)
        axes.plot(middles, same["row"], "x" if excluded else "D", color=INK, markersize=3.5, fillstyle="none", mew=0.7)
        caption += " A cross marks an excluded cell." if excluded else " A diamond marks a fate that was set by hand."
    table = cells[["embryo", "track", "name", "mother_track", cohort, "fate", "fate_source", "excluded", "row"]]
    times = {f"{end}_{clock.column}": clock.at(embryo.name, cells[end]) for end in ("start", "end")}
    return Chart(name, f"Lineage tree of {embryo.name}", caption, axes, table.assign(**times))


def signal_tree(analysis: Analysis, embryo: MeasuredEmbryo, signal: str) -> Chart:
    """Each value colours its cell's line up to the next value."""
    cells, clock, column = branches(analysis, embryo), Clock(analysis), embryo.level_column(signal)
    nuclei = analysis.nuclei[analysis.nuclei["embryo"] == embryo.name].dropna(subset=column)
    pieces = nuclei[["embryo", "t", "label", "track", column]].join(cells[["row", "start", "end"]], on="track")
    pieces["start"] = pieces["t"].where(pieces.duplicated("track"), pieces["start"])
    pieces["end"] = pieces.groupby("track")["t"].shift(-1).fillna(pieces["end"])
    pieces["mother_row"] = pieces["track"].map(cells["mother_row"]).mask(pieces.duplicated("track"))
    low, high = pieces[column].quantile([0.01, 0.99])
    scale, colours = Normalize(low, max(high, low + 1e-6)), ramp(LEVELS)
    levels = (np.asarray(scale(pieces[column].to_numpy(float))) * LEVELS).astype(int)
    unmeasured = cells.drop(pieces["track"].unique())
    axes = _draw(
        clock, embryo, cells, pd.concat([unmeasured, pieces.assign(colour=np.take(colours, levels, mode="clip"))])
    )
    shrink = min(1, COLOUR_BAR_IN / axes.figure.bbox.height * axes.figure.dpi)
    bar = axes.figure.colorbar(
        ScalarMappable(scale, ListedColormap(colours)), ax=axes, shrink=shrink, aspect=22, pad=0.01
    )
    bar.solids.set_edgecolor("face")  # type: ignore[union-attr]
    bar.set_label(measure_name(column))
    bar.outline.set_visible(False)
    table = clock.added_to(pieces[["embryo", "t", "label", "track", "row", column]])
    caption = "The same tree, coloured by the signal in each nucleus. Grey cells were not measured."
    return Chart(f"tree-{file_name(signal, embryo.signals)}", f"{signal} along the lineage", caption, axes, table)


def _write_names(axes: Axes, clock: Clock, embryo: MeasuredEmbryo, cells: pd.DataFrame, row_points: float) -> None:
    """The first frame's cells are named before their lines and the last frame's after them, where there is room."""
    first, last = cells[cells["first_t"] == cells["first_t"].min()], cells[cells["last_t"] == cells["last_t"].max()]
    for named, end, side in (first, "start", -1), (last, "end", 1):
        if (np.diff(np.sort(named["row"])) * row_points >= NAME_POINTS).all():
            style: dict[str, Any] = {"size": NAME_POINTS, "ha": "right" if side < 0 else "left", "va": "center"}
            for name, x, row in zip(named["name"], clock.at(embryo.name, named[end]), named["row"], strict=True):
                axes.annotate(name, (x, row), (2 * side, 0), textcoords="offset points", **style)


def _draw(clock: Clock, embryo: MeasuredEmbryo, cells: pd.DataFrame, pieces: pd.DataFrame) -> Axes:
    """Pieces of one colour are one path. A piece with a `mother_row` starts with the stroke from that row."""
    rows = cells["row"].max() + 1
    height = float(np.clip(AXIS_IN + ROW_IN * rows, *HEIGHT_IN))
    (axes,) = panels(height=height)
    row_points = POINTS_PER_INCH * (height - AXIS_IN) / rows
    thickness = np.clip(row_points / 2, *LINE_POINTS)
    for colour, same in pieces.groupby(pieces["colour"].fillna(PALE)):
        start, end = (clock.at(embryo.name, same[name]) for name in ("start", "end"))
        gap = np.full(len(same), np.nan)
        x, y = np.column_stack([start, start, end, gap]), np.column_stack([same["mother_row"], *[same["row"]] * 2, gap])
        axes.plot(x.ravel(), y.ravel(), color=colour, linewidth=thickness, solid_capstyle="projecting")
    _write_names(axes, clock, embryo, cells, row_points)
    axes.set(xlabel=clock.label, ylim=(rows + 0.01 * rows, -1))
    axes.margins(x=0.01)
    axes.xaxis.set_major_locator(MaxNLocator(10, steps=[1, 2, 5, 10], integer=clock.unit != "h", min_n_ticks=1))
    axes.yaxis.set_visible(False)
    axes.spines["left"].set_visible(False)
    return axes
