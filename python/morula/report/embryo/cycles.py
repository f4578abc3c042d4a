"""Cell-cycle lengths by stage: of all cells, and by fate, by signal and by group."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from morula.analyse.analysis import Analysis
from morula.report.charts import Chart
from morula.report.embryo import terms
from morula.report.embryo.marks import key, strips
from morula.report.page import Table
from morula.report.style import COLUMN_IN, PAGE_IN, letter, panels

MOSTLY_FINISHED = 0.8
P_CAPTION = "P values are of two-sided rank-sum tests: between cells, mixed ones aside, or between groups' embryos."
STRIP_CAPTION = "Each dot is a cell; lines are the median and the quartiles, and the number of cells stands below."


def divisions_of(analysis: Analysis, measure: str) -> dict[str, tuple[str, Mapping[Any, str]]]:
    """For each column by which the cells with this measure can be divided: its title and its colours."""
    ways: dict[str, tuple[str, Mapping[Any, str]]] = {"fate": ("By fate", terms.FATE_COLOURS)}
    ways |= {f"{split.signal}_class": (f"By {split.signal}", terms.CLASS_COLOURS) for split in analysis.splits}
    ways["group"] = ("By group", terms.group_colours(analysis))
    measured = analysis.cells[analysis.cells[measure].notna() & ~analysis.cells["excluded"]]
    return {by: way for by, way in ways.items() if measured[by].notna().any()}


def draw_comparison(axes: Axes, analysis: Analysis, measure: str, by: str, colours: Mapping[Any, str]) -> None:
    """Strips of a measure for each stage, with the P value where there is one pair to compare."""
    cells, tests = analysis.cells[~analysis.cells["excluded"]], analysis.comparisons
    tests = tests[(tests["measure"] == measure) & (tests["by"] == by)]
    # Over cells, two groups of embryos that differ only by chance would often seem to differ.
    by_stage = tests.set_index("stage")["p_embryos" if by == "group" else "p_cells"]
    p_values = by_stage.dropna().to_dict() if by != "group" or len(colours) == 2 else {}
    table = cells.assign(shown=terms.shown(cells[measure], measure))
    strips(axes, table, "shown", colours, by=by, p_values=p_values)
    axes.set(xlabel="Stage (cells)", ylabel=terms.measure_name(measure))
    if by != "stage":
        key(
            axes, {kind: colour for kind, colour in colours.items() if (table.dropna(subset="shown")[by] == kind).any()}
        )


def cycle_chart(analysis: Analysis) -> Chart:
    """Only complete cycles."""
    measure, cells = terms.cycle_column(analysis), analysis.cells
    complete = cells[cells["complete"] & ~cells["excluded"]]
    ways = {"stage": ("All cells", terms.one_colour(analysis)), **divisions_of(analysis, measure)}
    all_axes = panels(len(ways), columns=2, width=PAGE_IN if len(ways) > 1 else COLUMN_IN)
    for axes, (by, (_, colours)) in zip(all_axes, ways.items(), strict=True):
        draw_comparison(axes, analysis, measure, by, colours)
    letter(all_axes, [title for title, _ in ways.values()])
    caption = f"Only cells whose birth and division were both seen. {STRIP_CAPTION}"
    if len(ways) > 1:
        caption += f" {P_CAPTION}"
    born = cells[cells["mother_track"].notna()].groupby("stage")["complete"].mean()
    if unfinished := [str(stage) for stage, share in born.items() if 0 < share < MOSTLY_FINISHED]:
        caption += f" Many cycles were not finished at stage {' and '.join(unfinished)}, so long ones are missing."
    table = complete[list(dict.fromkeys(["embryo", "track", *ways, measure]))]
    return Chart("cycles", "Cell-cycle lengths", caption, all_axes[0], table)


def stage_table(analysis: Analysis) -> Table:
    """The medians of each stage."""
    cells, cycle = analysis.cells[~analysis.cells["excluded"]], terms.cycle_column(analysis)
    stages = cells.groupby("stage")
    rows = pd.DataFrame({"Cells": stages.size(), "Complete cycles": stages["complete"].sum()})
    forms = {cycle: "{:.1f}", "peak_volume_um3": "{:.0f}", "daughters_sum_ratio": "{:.2f}", "aspect_ratio": "{:.2f}"}
    for measure in filter(analysis.has, forms):
        quartiles = (terms.shown(stages[measure].quantile(share), measure) for share in (0.5, 0.25, 0.75))
        form = "{0} ({0}\N{EN DASH}{0})".format(forms[measure])
        texts = ["" if pd.isna(each[0]) else form.format(*each) for each in zip(*quartiles, strict=True)]
        rows[terms.measure_name(measure)] = texts
    return Table("By stage", "Medians, with the quartiles in brackets.", rows.rename_axis("Stage").reset_index())
