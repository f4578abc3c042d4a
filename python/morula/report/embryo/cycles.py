"""Cell-cycle lengths by stage: of all cells, and by fate, by signal and by group."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from morula.analyse.analysis import Analysis
from morula.analyse.censored import lengths, quantile
from morula.analyse.comparisons import comparable_cells
from morula.lineage.tags import tags_among, word_of
from morula.report.charts import Chart
from morula.report.embryo import terms
from morula.report.embryo.drawing import QUARTILES, key, strips
from morula.report.page import Table
from morula.report.style import COLUMN_IN, PAGE_IN, letter, panels

P_CAPTION = "P values are of two-sided rank-sum tests: between cells, mixed ones aside, or between groups' embryos."
STRIP_CAPTION = "Each dot is a cell; lines are the median and the quartiles, and the number of cells stands below."


def divisions_of(analysis: Analysis, measure: str) -> dict[str, tuple[str, Mapping[Any, str]]]:
    """For each column by which the cells with this measure can be divided: its title and its colours."""
    ways: dict[str, tuple[str, Mapping[Any, str]]] = {"fate": ("By fate", terms.FATE_COLOURS)}
    ways |= {f"{split.signal}_class": (f"By {split.signal}", terms.CLASS_COLOURS) for split in analysis.splits}
    ways |= {name: (f"Tagged {word_of(name)}", terms.TAG_COLOURS) for name in tags_among(analysis.cells)}
    ways["group"] = ("By group", terms.group_colours(analysis))
    return {by: way for by, way in ways.items() if _measured(analysis, measure, by)[by].notna().any()}


def _measured(analysis: Analysis, measure: str, by: str = "") -> pd.DataFrame:
    """The cells with a `value`, at the stages where any is `exact`."""
    cells = comparable_cells(analysis.cells[~analysis.cells["excluded"]], measure, by, analysis.spans)
    cells = cells.join(lengths(cells, measure)).dropna(subset=["value", analysis.cohort])
    return cells[cells[analysis.cohort].isin(cells.loc[cells["exact"], analysis.cohort])]


def draw_comparison(axes: Axes, analysis: Analysis, measure: str, by: str, colours: Mapping[Any, str]) -> None:
    """Strips of a measure for each stage, with the P value where there is one pair to compare."""
    cells, tests, cohort = _measured(analysis, measure, by), analysis.comparisons, analysis.cohort
    tests = tests[(tests["measure"] == measure) & (tests["by"] == by)]
    # Over cells, two groups of embryos that differ only by chance would often seem to differ.
    by_stage = tests.set_index(cohort)["p_embryos" if by == "group" else "p_cells"]
    p_values = by_stage.dropna().to_dict() if by != "group" or len(colours) == 2 else {}
    table = cells.assign(shown=terms.shown(cells["value"], measure))
    strips(axes, table, "shown", colours, across=cohort, by=by, p_values=p_values)
    axes.set(xlabel=terms.COHORT_LABELS[cohort], ylabel=terms.measure_name(measure))
    if by != cohort:
        key(
            axes, {kind: colour for kind, colour in colours.items() if (table.dropna(subset="shown")[by] == kind).any()}
        )


def cycle_chart(analysis: Analysis) -> Chart:
    """The chart of cycle lengths, for the cells whose birth was seen."""
    measure = terms.cycle_column(analysis)
    cells = _measured(analysis, measure)
    ways = {analysis.cohort: ("All cells", terms.one_colour(analysis)), **divisions_of(analysis, measure)}
    all_axes = panels(len(ways), columns=2, width=PAGE_IN if len(ways) > 1 else COLUMN_IN)
    for axes, (by, (_, colours)) in zip(all_axes, ways.items(), strict=True):
        draw_comparison(axes, analysis, measure, by, colours)
    letter(all_axes, [title for title, _ in ways.values()])
    caption = f"Only cells whose birth was seen. {STRIP_CAPTION}"
    if len(ways) > 1:
        caption += f" {P_CAPTION}"
    if not cells["exact"].all():
        caption += " Open triangles are cells that had not yet divided, at their age so far. The lines (Kaplan-Meier)"
        caption += " and tests count them as longer than that; a line is missing where too few have divided."
    table = cells[list(dict.fromkeys(["embryo", "track", *ways, measure, measure.replace("_", "_at_least_")]))]
    return Chart("cycles", "Cell-cycle lengths", caption, all_axes[0], table)


def stage_table(analysis: Analysis) -> Table:
    """The medians of each stage."""
    cells, cycle = analysis.cells[~analysis.cells["excluded"]], terms.cycle_column(analysis)
    stages = cells.groupby(cohort := analysis.cohort)
    rows = pd.DataFrame({"Cells": stages.size(), "Complete cycles": stages["complete"].sum()})
    forms = {cycle: "{:.1f}", "peak_volume_um3": "{:.0f}", "daughters_sum_ratio": "{:.2f}", "aspect_ratio": "{:.2f}"}
    for measure in filter(analysis.has, forms):
        texts = {
            number: _quartiles(same, measure, forms[measure])
            for number, same in _measured(analysis, measure).groupby(cohort)
        }
        rows[terms.measure_name(measure)] = [texts.get(number, "") for number in rows.index]
    caption = "Medians, with the quartiles in brackets."
    caption += " Cycles count the cells that have not yet divided; ? stands where too few have." * analysis.has(cycle)
    return Table(f"By {cohort}", caption, rows.rename_axis(cohort.capitalize()).reset_index())


def _quartiles(cells: pd.DataFrame, measure: str, form: str) -> str:
    values = (terms.shown(quantile(cells, share), measure) for share in QUARTILES)
    lower, median, upper = ("?" if pd.isna(value) else form.format(value) for value in values)
    return f"{median} ({lower}\N{EN DASH}{upper})"
