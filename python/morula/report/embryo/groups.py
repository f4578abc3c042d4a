"""Embryos side by side, and the tests between kinds of cell."""

import pandas as pd

from morula.analyse.analysis import Analysis
from morula.analyse.comparisons import comparable, embryo_measures
from morula.report.charts import Chart
from morula.report.embryo import terms
from morula.report.embryo.marks import broken_lines, key, strips
from morula.report.page import Table
from morula.report.style import INK, PAGE_IN, PALETTE, letter, panels

EMBRYO_COLUMNS = {
    "embryo": "Embryo",
    "group": "Group",
    "frames": "Frames",
    "cells_first": "Cells at the start",
    "cells_last": "Cells at the end",
    "divisions": "Divisions",
    "complete_cycles": "Complete cycles",
    "icm_cells": "ICM",
    "te_cells": "TE",
    "unknown_fates": "No fate",
    "excluded_cells": "Excluded",
    "broken_tracks": "Broken tracks",
}


def embryo_table(analysis: Analysis) -> Table:
    """A row for each embryo."""
    rows = analysis.embryos.reindex(columns=list(EMBRYO_COLUMNS)).dropna(axis="columns", how="all").convert_dtypes()
    caption = "Check each embryo's own report before you rely on the pooled figures."
    return Table("Embryos", caption, rows.astype(object).fillna("").rename(columns=EMBRYO_COLUMNS))


def growth_chart(analysis: Analysis) -> Chart:
    """Cell counts over time; and for groups, each embryo's final count and shares."""
    clock, embryos, groups = terms.Clock(analysis), analysis.embryos, terms.group_colours(analysis)
    counts = clock.added_to(analysis.nuclei.groupby(["embryo", "t"], sort=False).size().reset_index(name="cells"))
    counts = counts.merge(embryos[["embryo", "group"]])
    sound = embryos[[not each.failed for each in analysis.sources]]
    measures = embryo_measures(embryos) if groups else []
    measures = [name for name in measures if comparable(sound, name)["group"].count()]
    all_axes = panels(1 + len(measures), columns=2 if len(measures) == 3 else 3, width=PAGE_IN if measures else 4.5)
    by = "group" if groups else "embryo"
    colours = groups or (dict(zip(embryos["embryo"], PALETTE, strict=False)) if len(embryos) <= len(PALETTE) else {})
    for colour, same in counts.groupby(counts[by].map(colours).fillna(INK)):
        dots = "." * (len(same) == same["embryo"].nunique())
        broken_lines(all_axes[0], same, clock.column, "cells", ["embryo"], color=colour, linewidth=0.9, marker=dots)
    key(all_axes[0], colours, "", loc="upper left")
    all_axes[0].set(xlabel=clock.label, ylabel="Cells", ylim=(0, None))
    for axes, measure in zip(all_axes[1:], measures, strict=True):
        strips(axes, comparable(sound, measure), measure, groups, across="group")
        p_values = analysis.comparisons.loc[analysis.comparisons["measure"] == measure, "p_embryos"].dropna()
        if len(groups) == 2 and len(p_values):
            axes.set_title(f"P = {p_values.iloc[0]:.2g}", loc="right", size=6, weight="normal", y=1)
        axes.set(ylabel=terms.measure_name(measure))
    letter(
        all_axes,
        ["Cell count", *("At the same time" if name == "cells_same_time" else "At the end" for name in measures)],
    )
    caption = (
        "Each line is an embryo, from its own first frame."
        + " So is each dot; P values are of rank-sum tests." * bool(measures)
    )
    return Chart("embryos", "Development", caption, all_axes[0], counts.merge(embryos[["embryo", *measures]]))


def comparison_table(analysis: Analysis) -> Table:
    """Every test."""
    rows = []
    for test in analysis.comparisons.to_dict("records"):
        measure, by = test["measure"], test["by"]
        prefix = f"{by.removesuffix('_class')} " if by.endswith("_class") else ""
        medians = (float(f"{terms.shown(test[f'median_{side}'], measure):.3g}") for side in ("first", "second"))
        rows.append(
            {
                "Measure": terms.measure_name(measure),
                analysis.step.capitalize(): "" if pd.isna(test[analysis.step]) else test[analysis.step],
                "Between": f"{prefix}{test['first']} / {test['second']}",
                "Medians": " / ".join("?" if pd.isna(median) else f"{median:g}" for median in medians),
                "Cells": "" if pd.isna(test["cells_first"]) else f"{test['cells_first']} / {test['cells_second']}",
                "Embryos": f"{test['embryos_first']} / {test['embryos_second']}",
                "P over cells": terms.p_text(test["p_cells"]),
                "P over embryos": terms.p_text(test["p_embryos"]),
            }
        )
    caption = "Two-sided rank-sum tests, not corrected for their number. Cells of one embryo are not independent, so a "
    caption += "claim about embryos needs the test over the embryos' medians, and several embryos."
    return Table("Tests", caption, pd.DataFrame(rows).replace("", None).dropna(axis="columns", how="all").fillna(""))
