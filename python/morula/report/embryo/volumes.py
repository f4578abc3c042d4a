"""Figures of nuclear volume and shape."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from morula.analyse.analysis import Analysis
from morula.analyse.embryo import ICM, TE
from morula.report.charts import Chart
from morula.report.embryo import terms
from morula.report.embryo.cycles import STRIP_CAPTION
from morula.report.embryo.drawing import broken_lines, key, strips
from morula.report.style import GREEN, GREY, INK, ORANGE, PAGE_IN, PALE, letter, panels

FAMILIES = 3
MOST_TRACES = 400
VOLUME = terms.MEASURES["volume_um3"]


def trace_chart(analysis: Analysis) -> Chart:
    """One embryo's volumes over time, with two whole branches picked out, and a typical division of each stage."""
    clock, cells = terms.Clock(analysis), analysis.cells.set_index("track")
    cohort = analysis.cohort
    table = clock.added_to(analysis.nuclei[["embryo", "t", "label", "track", "stage", "fate", "volume_um3"]])
    mothers = cells.dropna(subset="daughters_sum_ratio").sort_values("daughters_sum_ratio")
    typical = [same.index[len(same) // 2] for _, same in mothers.groupby(cohort)][:FAMILIES]
    figure = Figure(figsize=(PAGE_IN, 2.1 + 1.8 * bool(typical)), layout="constrained")
    grid = figure.add_gridspec(1 + bool(typical), max(len(typical), 1), height_ratios=[2.1, 1.8][: 1 + bool(typical)])
    all_axes = [figure.add_subplot(grid[0, :]), *(figure.add_subplot(grid[1, at]) for at in range(len(typical)))]

    def trace(axes: Axes, tracks: list[int], colour: str, width: float) -> None:
        rows = table[table["track"].isin(tracks)]
        broken_lines(axes, rows, clock.column, "volume_um3", ["track"], color=colour, linewidth=width)

    trace(all_axes[0], list(cells.index[:MOST_TRACES]), PALE, 0.4)
    picked = {f"{fate} branch": (cells[cells["fate"] == fate], terms.FATE_COLOURS[fate]) for fate in (ICM, TE)}
    picked = {name: each for name, each in picked.items() if len(each[0])} or {"One branch": (cells, INK)}
    for name, (tips, colour) in picked.items():
        final = tips[tips["last_t"] == tips["last_t"].max()].sort_values("first_t")
        branch = [int(final.index[len(final) // 2])]
        while pd.notna(mother := cells["mother_track"][branch[-1]]):
            branch.append(int(mother))
        table[name] = table["track"].isin(branch)
        rows = table[table[name]].dropna(subset="volume_um3")
        all_axes[0].plot(rows[clock.column], rows["volume_um3"], color=colour, marker="." * (len(rows) < 3))
    key(all_axes[0], {name: colour for name, (_, colour) in picked.items()}, "")

    for axes, mother in zip(all_axes[1:], typical, strict=True):
        family = [mother, *cells[cells["mother_track"] == mother].sort_values("peak_volume_um3").index]
        for track, colour in zip(family, (INK, ORANGE, GREEN), strict=True):
            trace(axes, [track], colour, 1)
            when = clock.at(cells["embryo"][track], cells["peak_t"][track])
            axes.plot(when, cells["peak_volume_um3"][track], "o", color=colour, markersize=4, markerfacecolor="white")
    for axes in all_axes:
        axes.set(xlabel=clock.label, ylim=(0, None))
    for axes in all_axes[:2]:
        axes.set(ylabel=VOLUME)
    all_axes[0].margins(x=0.01)
    letter(all_axes, ["All nuclei", *(_division(cohort, cells[cohort][mother], titled=True) for mother in typical)])
    caption = "Every cell in grey, and whole branches from the first frame to the last in colour."
    if typical:
        caption += " Below: for each stage, the mother (black) and daughters whose summed peaks are the most typical."
        caption += " Rings are the peak volumes."
    return Chart("volumes", "Nuclear volume over time", caption, all_axes[0], table)


def peak_chart(analysis: Analysis) -> Chart:
    """Daughters' peak volumes against their mother's."""
    columns = ["peak_volume_um3", *(name for name in analysis.cells.columns if name.startswith("daughters_"))]
    cohort = analysis.cohort
    mothers = analysis.cells[~analysis.cells["excluded"]].dropna(subset=["daughters_sum_ratio", cohort])
    table, colours = mothers[["embryo", "track", cohort, *columns]], terms.stage_colours(mothers[cohort])
    all_axes = panels(4, columns=2, height=2.2)
    largest = 1.1 * table["peak_volume_um3"].max()
    sides = {"sum_um3": "sum_ratio", "difference_um3": "asymmetry"}
    for left, right, (absolute, relative) in zip(all_axes[::2], all_axes[1::2], sides.items(), strict=True):
        for stage, same in table.groupby(cohort):
            style = {"color": colours[stage], "markersize": 3.5, "markeredgewidth": 0, "alpha": 0.85}
            left.plot(same["peak_volume_um3"], same[f"daughters_{absolute}"], "o", **style)  # type: ignore[arg-type]
        left.set(xlabel="Mother's peak volume (µm³)", ylabel=f"Daughters' {absolute[:-4]} (µm³)", xlim=(0, largest))
        stages = strips(right, table, f"daughters_{relative}", colours, across=cohort)
        right.set_xticks(range(len(stages)), [_division(cohort, stage) for stage in stages])
        right.set(
            xlabel="Division (cells)" if cohort == "stage" else "Division (generations)",
            ylabel=terms.measure_name(f"daughters_{relative}"),
        )
    top = 1.15 * table["daughters_sum_um3"].max()
    for factor, meaning in ((1, "halved"), (2, "kept")):
        all_axes[0].axline((0, 0), slope=factor, color=GREY, linewidth=0.6, linestyle="--")
        all_axes[1].axhline(factor, color=GREY, linewidth=0.6, linestyle="--")
        all_axes[1].text(
            1, factor, f" Volume\n {meaning}", size=6, va="center", transform=all_axes[1].get_yaxis_transform()
        )
    low, high = all_axes[1].get_ylim()
    all_axes[1].set_ylim(min(low, 0.8), max(high, 2.1))
    all_axes[0].set_ylim(0, top)
    all_axes[2].set_ylim(bottom=0)
    key(all_axes[0], {_division(cohort, stage): colours[stage] for stage in stages}, loc="lower right")
    letter(all_axes, ["Sum of the daughters", "Scaling", "Difference of the daughters", "Asymmetry"])
    caption = "Each dot is a division whose mother and daughters all reached their peak. A peak volume is the mean of "
    caption += (
        "the 90 minutes up to the largest volume" if analysis.is_timed else "the six frames up to the largest volume"
    )
    caption += ". Dashed lines: the daughters together equal their mother, or each of them does."
    return Chart("peak-volumes", "Daughters against their mother", caption, all_axes[0], table)


def shape_chart(analysis: Analysis) -> Chart:
    """Each cell's median aspect ratio and gap."""
    cells, stages = analysis.cells[~analysis.cells["excluded"]], terms.one_colour(analysis)
    cells = cells.dropna(subset=(cohort := analysis.cohort))
    measures = [name for name in ("aspect_ratio", "neighbour_gap_um") if np.isfinite(cells.get(name, np.nan)).any()]
    all_axes = panels(len(measures), width=PAGE_IN * len(measures) / 2)
    for axes, measure in zip(all_axes, measures, strict=True):
        if measure == "aspect_ratio" and len(cells.dropna(subset=[measure, "fate"])):
            strips(axes, cells, measure, terms.FATE_COLOURS, across=cohort, by="fate")
            key(axes, terms.FATE_COLOURS)
        else:
            strips(axes, cells, measure, stages, across=cohort)
        axes.set(xlabel=terms.COHORT_LABELS[cohort], ylabel=terms.measure_name(measure))
    letter(all_axes, ["Shape" if measure == "aspect_ratio" else "Packing" for measure in measures])
    caption = "Medians over each cell's life, of the ellipsoid that has the nucleus's inertia tensor: its longest axis "
    caption += f"over its shortest, and the distance from its surface to the nearest other. {STRIP_CAPTION}"
    table = cells[["embryo", "track", cohort, "fate", *measures]]
    return Chart("shapes", "Nuclear shape and packing", caption, all_axes[0], table)


def _division(cohort: str, number: int, *, titled: bool = False) -> str:
    if cohort == "stage":
        return f"{number} to {2 * number}" + " cells" * titled
    return "Generation " * titled + f"{number} to {number + 1}"
