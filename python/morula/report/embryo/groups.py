"""Embryos side by side, and the tests between kinds of cell."""

import pandas as pd
from matplotlib.axes import Axes

from morula.analyse.analysis import Analysis
from morula.analyse.comparisons import embryo_measures, stage_measures
from morula.lineage.tags import tags_among, word_of
from morula.report.charts import Chart
from morula.report.embryo import terms
from morula.report.embryo.panels import chart_of, embryos_by_group, over_time, stages_by_group
from morula.report.page import Table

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
    """Cell counts on the common clock; and for groups, the times of the waves, and each embryo's count and shares."""
    counts = terms.Clock(analysis).added_to(analysis.frames[["embryo", "group", "t", "cells"]])

    def draw_counts(axes: Axes) -> None:
        over_time(axes, analysis, counts, "cells")
        axes.set(ylim=(0, None))

    wave = f"wave_{analysis.sources[0].time_unit}"
    compared = stages_by_group(analysis, wave, "Waves")
    measures = [name for name in embryo_measures(analysis.embryos, analysis.spans) if not name.startswith("cavity")]
    for name in measures:
        compared += embryos_by_group(analysis, name, "At the same time" if name == "cells_same_time" else "At the end")
    shares = [name for name in stage_measures(analysis.stages) if "+" in name and name not in measures]
    for name in shares:
        compared += stages_by_group(analysis, name, "By stage")
    caption = f"Each line is an embryo. {' '.join(analysis.clock.notes)} "
    caption += "Each dot is an embryo too; P values are of rank-sum tests." * bool(compared)
    tables = {"frames": counts, "embryos": analysis.embryos[["embryo", "group", *measures]]}
    tables["stages"] = analysis.stages.filter(["embryo", "group", "stage", wave, *shares])
    return chart_of("embryos", "Development", caption, [("Cell count", draw_counts), *compared], tables)


def comparison_table(analysis: Analysis) -> Table:
    """The page's table of all tests."""
    rows = []
    for test in analysis.comparisons.to_dict("records"):
        measure, by = test["measure"], test["by"]
        prefix = f"{by.removesuffix('_class')} " if by.endswith("_class") else ""
        prefix = f"tagged {word_of(by)}: " if tags_among([by]) else prefix
        medians = (float(f"{terms.shown(test[f'median_{side}'], measure):.3g}") for side in ("first", "second"))
        rows.append(
            {
                "Measure": terms.measure_name(measure),
                analysis.cohort.capitalize(): "" if pd.isna(test[analysis.cohort]) else test[analysis.cohort],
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
