"""`morula report`."""

from pathlib import Path

from morula import __version__
from morula.progress import Progress, silent
from morula.results import REPORT, Results, digest, writing


def write_report(source: str | Path, *, progress: Progress = silent) -> Path:
    """Write `report.html` into a results folder, and return its path."""
    with writing(source) as results:
        update_report(results, progress)
        return results.path / REPORT


def update_report(results: Results, progress: Progress = silent) -> None:
    """Bring the report up to date."""
    lineage = results.lineage()
    key = digest(__version__, lineage.nuclei, results.manifest.interval_min)
    if results.is_current("report", key, REPORT):
        return
    from morula.report.embryo.first import outline_chart, series_chart, tree_chart
    from morula.report.page import Section, write_page
    from morula.report.style import house_style

    progress("Writing the report", 0, 1)
    results.begin("report")
    counts = lineage.nuclei[lineage.is_cell].groupby("t").size().rename("cells").reset_index()
    with house_style():
        charts = [
            series_chart("cell-count", "Cells", counts, "cells"),
            series_chart("turns", "Turn (degrees)", results.transforms(), "turn_deg"),
            tree_chart(lineage),
        ]
        for t in {results.manifest.frames[0], results.manifest.frames[-1]} if results.manifest.movie else ():
            if (labels := results.labels.read(t)).voxels.size:
                charts.append(outline_chart(t, results.movie().frames[t].read(labels.region), labels.voxels))
        write_page(results.path / REPORT, results.path.resolve().name, [Section("Lineage", charts)])
    results.finish("report", key, {})
    progress("Writing the report", 1, 1)
