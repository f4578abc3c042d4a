"""Figures whose panels depend on the data, and the panels that compare groups of embryos."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from morula.analyse.analysis import Analysis
from morula.analyse.comparisons import comparable
from morula.report.charts import Chart
from morula.report.embryo import terms
from morula.report.embryo.cycles import divisions_of, draw_comparison
from morula.report.embryo.drawing import broken_lines, key, strips
from morula.report.style import COLUMN_IN, INK, PAGE_IN, PALETTE, letter, panels

Panels = list[tuple[str, Callable[[Axes], object]]]
"""Each one's title, and what draws it."""
GROUP_CAPTION = "By group, P values are of rank-sum tests between embryos."


def chart_of(name: str, title: str, caption: str, parts: Panels, tables: Mapping[str, pd.DataFrame]) -> Chart:
    """A chart of panels in two columns. The column `part` of its table says which of the `tables` a row is from."""
    all_axes = panels(len(parts), columns=2, width=PAGE_IN if len(parts) > 1 else 1.3 * COLUMN_IN)
    for axes, (_, draw) in zip(all_axes, parts, strict=True):
        draw(axes)
    letter(all_axes, [title for title, _ in parts])
    table = pd.concat(tables, names=["part"]).reset_index("part")
    return Chart(name, title, " ".join(caption.split()), all_axes[0], table)


def over_time(axes: Axes, analysis: Analysis, frames: pd.DataFrame, measure: str) -> None:
    """A line for each embryo, in the colour of its group or its own. Unknown values leave a gap."""
    clock, names = terms.Clock(analysis), analysis.embryos["embryo"]
    frames, groups = clock.added_to(frames), terms.group_colours(analysis)
    colours = groups or (dict(zip(names, PALETTE, strict=False)) if 1 < len(names) <= len(PALETTE) else {})
    frames[measure] = terms.shown(frames[measure], measure)
    frames["run"] = frames[measure].isna().cumsum()
    for colour, same in frames.groupby(
        frames["group" if groups else "embryo"].map(lambda name: colours.get(name, INK))
    ):
        broken_lines(axes, same, clock.column, measure, ["embryo", "run"], color=colour, linewidth=0.9)
        alone = same.dropna(subset=measure).drop_duplicates(["embryo", "run"], keep=False)
        axes.plot(alone[clock.column], alone[measure], ".", color=colour, markersize=3)
    if colours:
        key(axes, colours, "", loc="best")
    axes.set(xlabel=clock.label, ylabel=terms.measure_name(measure))


def cells_by_group(analysis: Analysis, measure: str, title: str) -> Panels:
    """A dot for each cell, at each stage; no panel without groups."""
    ways = divisions_of(analysis, measure) if analysis.has(measure) else {}
    draw = partial(draw_comparison, analysis=analysis, measure=measure, by="group")
    return [(title, partial(draw, colours=ways["group"][1]))] if "group" in ways else []


def stages_by_group(analysis: Analysis, measure: str, title: str) -> Panels:
    """A dot for each embryo, at each stage that groups share and where it is not 0 in all."""
    table = _tested(analysis, analysis.stages, measure)
    table = table.groupby("stage").filter(lambda same: _is_shared(analysis, same) and same["shown"].any())

    def draw(axes: Axes) -> None:
        colours = _present(analysis, table)
        p_values = _p_values(analysis, measure).dropna(subset="stage").set_index("stage")["p_embryos"].to_dict()
        stages = strips(axes, table, "shown", colours, across="stage", by="group", p_values=p_values)
        axes.set(xlabel=terms.COHORT_LABELS["stage"], ylabel=terms.measure_name(measure))
        if not measure.endswith("_share"):
            axes.set_xticks(range(len(stages)), [f"{stage // 2} to {stage}" for stage in stages])
            axes.set(xlabel="Halfway through the wave of divisions (cells)")
        _show_from_zero(axes, measure)
        key(axes, colours)

    return [(title, draw)] if len(table) else []


def embryos_by_group(analysis: Analysis, measure: str, title: str) -> Panels:
    """A dot for each embryo; no panel without groups."""
    table = _tested(analysis, analysis.embryos, measure)

    def draw(axes: Axes) -> None:
        strips(axes, table, "shown", terms.group_colours(analysis), across="group")
        tests = _p_values(analysis, measure)
        for p in tests.loc[tests["stage"].isna(), "p_embryos"]:
            axes.set_title(f"P = {p:.2g}", loc="right", size=6, weight="normal", y=1)
        axes.set(ylabel=terms.measure_name(measure))
        _show_from_zero(axes, measure)

    return [(title, draw)] if _is_shared(analysis, table) else []


def _is_shared(analysis: Analysis, table: pd.DataFrame) -> bool:
    """Whether there are two groups to compare, or the only one that there is."""
    return table["group"].nunique() >= (2 if len(terms.group_colours(analysis)) > 1 else 1)


def _show_from_zero(axes: Axes, measure: str) -> None:
    """An axis that is cut to the dots makes the least difference look large. Only a time has no natural zero."""
    if not measure.endswith(("_min", "_frames")):
        top = 1.1 * axes.get_ylim()[1]
        ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, min(top, 1) if "_share" in measure else top)
        axes.set_yticks(ticks)
        axes.set_ylim(-0.11 * top, top)


def _tested(analysis: Analysis, table: pd.DataFrame, measure: str) -> pd.DataFrame:
    sound = table["embryo"].isin([each.name for each in analysis.sources if each.group and not each.failed])
    known = comparable(table.assign(**{measure: table.get(measure, float("nan"))})[sound], measure)
    return known.assign(shown=terms.shown(known[measure].astype(float), measure))


def _present(analysis: Analysis, table: pd.DataFrame) -> dict[Any, str]:
    return {group: colour for group, colour in terms.group_colours(analysis).items() if (table["group"] == group).any()}


def _p_values(analysis: Analysis, measure: str) -> pd.DataFrame:
    """The P values of a measure, where there is one pair of groups."""
    tests = analysis.comparisons.dropna(subset="p_embryos")
    return tests[(tests["measure"] == measure) & (tests["by"] == "group") & (len(terms.group_colours(analysis)) == 2)]
