"""The table and the figure of what each cell of the first frame gives."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from morula.analyse.analysis import Analysis
from morula.analyse.composition import SIGNS
from morula.analyse.embryo import ICM, TE
from morula.report.embryo import terms
from morula.report.embryo.drawing import key
from morula.report.embryo.panels import GROUP_CAPTION, Panels, chart_of, stages_by_group
from morula.report.page import Block, Table
from morula.report.style import PALE, PALETTE
from morula.words import count

MOST_ROWS = 64
"""The most founders in the page's table. The file has all."""
MOST_NAMES = 16
"""The most names below the bars of a panel."""
HEADINGS = {
    "founder": "Founder",
    "first_label": "Its label",
    "cells_last": "Cells at the end",
    "icm_cells": ICM,
    "te_cells": TE,
    "unknown_fates": "No fate",
    "lost_cells": "Branches lost",
    "dead_cells": "Deaths",
    "excluded_cells": "Excluded",
}
Kinds = dict[str, tuple[str, str]]
"""For each part of a bar, its column and its colour."""


def founder_blocks(analysis: Analysis) -> list[Block]:
    """The figure and, for one embryo, the table."""
    if not analysis.has("division_t"):
        return ["No cell was seen to divide, so each founder is still one cell."]
    found = analysis.founders
    founders = found[~found["appears"]].copy()
    founders.insert(0, "founder", founders["name"])
    ways, single = _ways(analysis), len(analysis.sources) == 1
    order = founders.assign(place=pd.factorize(founders["embryo"])[0], first=-founders[_first_column(ways)])
    founders = founders.loc[order.sort_values(["place", "first"], kind="stable").index]
    parts: Panels = [(title, partial(_draw_bars, founders=founders, kinds=kinds)) for title, kinds in ways.items()]
    caption = "Each bar is a cell of the first frame, and its descendants in the last."
    if strays := found.loc[found["appears"], "cells_last"].sum():
        caption += f" Broken tracks leave {count(strays, 'last cell')} without a founder."
    if not single:
        caption += " Bars are comparable only between embryos that start and end at the same stages."
    compared = stages_by_group(analysis, "mixed_share", "Both fates") + stages_by_group(analysis, "icm_share", "ICM")
    if compared:
        caption += f" By stage, every cell of the stage is a founder, and each dot is an embryo. {GROUP_CAPTION}"
    stages = analysis.stages.filter(["embryo", "group", "stage", "mixed_share", "icm_share"])
    tables = {"founders": founders} | ({"stages": stages} if compared else {})
    chart = chart_of("founders", "What each founder gives", caption, parts + compared, tables)
    return [chart, _table(founders, ways)] if single else [chart]


def _ways(analysis: Analysis) -> dict[str, Kinds]:
    """The ways in which the last cells can be divided, by their titles."""
    columns = analysis.founders.columns
    ways = {"By fate": {fate: (f"{fate.lower()}_cells", terms.FATE_COLOURS[fate]) for fate in (ICM, TE)}}
    signals = [split.signal for split in analysis.splits if split.threshold is not None]
    for name in signals:
        signs = {name + sign: terms.CLASS_COLOURS[kind] for kind, sign in SIGNS.items()}
        ways[f"By {name}"] = {kind: (f"{kind}_cells", colour) for kind, colour in signs.items()}
    if len(signals) == 2:  # More would give more kinds than there are colours to tell apart.
        both = [f"{signals[0]}{one} {signals[1]}{other}" for one in SIGNS.values() for other in SIGNS.values()]
        ways["By both"] = {kind: (f"{kind}_cells", colour) for kind, colour in zip(both, PALETTE, strict=False)}
    known = {title: kinds for title, kinds in ways.items() if all(name in columns for name, _ in kinds.values())}
    return known or {"Cells": {"cells": ("cells_last", terms.SLATE)}}


def _first_column(ways: dict[str, Kinds]) -> str:
    return next(column for kinds in ways.values() for column, _ in kinds.values())


def _draw_bars(axes: Axes, founders: pd.DataFrame, kinds: Kinds) -> None:
    embryos = pd.factorize(founders["embryo"])[0]
    places = np.arange(len(founders)) + embryos * max(1, len(founders) // 40)
    heights = pd.DataFrame({kind: founders[column] for kind, (column, _) in kinds.items()}).fillna(0)
    colours = {kind: colour for kind, (_, colour) in kinds.items()}
    if (rest := founders["cells_last"] - heights.sum(axis="columns")).any():
        heights["not known"], colours["not known"] = rest, PALE
    # One outline for each kind, as a bar for each of a thousand founders would be slow.
    edges = np.column_stack([places - 0.42, places + 0.42]).ravel()
    for kind, top in list(heights.cumsum(axis="columns").items())[::-1]:
        steps = np.column_stack([top, np.zeros(len(top))]).ravel()[:-1]
        axes.stairs(steps, edges, fill=True, color=colours[str(kind)], linewidth=0)
    if len(colours) > 1:
        key(axes, colours, "s")
    if embryos.any():
        middles = pd.Series(places).groupby(founders["embryo"].to_numpy(), sort=False).mean()
        ticks, names, label = middles.to_numpy(), middles.index.tolist(), "Founders of each embryo"
    else:
        ticks, names, label = places, founders["founder"].tolist(), "Founder"
    shown = slice(None if len(ticks) <= MOST_NAMES else 0)
    crowded = sum(map(len, names)) > 2 * MOST_NAMES
    axes.set_xticks(ticks[shown], names[shown], rotation=45 * crowded, ha="right" if crowded else "center")
    axes.set(xlabel=label, ylabel="Cells at the end")
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))


def _table(founders: pd.DataFrame, ways: dict[str, Kinds]) -> Table:
    classes = {column: kind for kinds in ways.values() for kind, (column, _) in kinds.items()}
    headings = {name: heading for name, heading in (classes | HEADINGS).items() if name in founders}
    order = [*list(HEADINGS)[:3], *classes, *HEADINGS]
    kept = [name for name in dict.fromkeys(order) if name in headings and (name in classes or founders[name].any())]
    caption = "The cells of the first frame, and their descendants in the last."
    if len(founders) > MOST_ROWS:
        caption += f" These are {MOST_ROWS} of {len(founders):,}; founders.csv has all."
    return Table("Founders", caption, founders[kept].head(MOST_ROWS).convert_dtypes().rename(columns=headings))
