"""The figures of a plate."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter
from PIL import Image

from morula.report.charts import Chart
from morula.report.style import GREY, INK, PAGE_IN, panels
from morula.stage.outcomes import StagedEmbryo
from morula.stage.pictures import stacked, stage_colours
from morula.stage.stages import Stages

ROW_IN, MARGIN_IN = 0.24, 0.85
NAME_LETTERS = 32
NAMED_WELLS = 48
"""More wells than this have only some of their names on the axis."""


def condition_chart(shares: pd.DataFrame, stages: Stages) -> Chart:
    """A panel for each outcome that occurs."""
    shown = [name for name in stages.names if shares.loc[shares["outcome"] == name, "count"].any()]
    groups = shares.drop_duplicates("condition")
    names = [f"{_short(name)} (n = {n})" for name, n in zip(groups["condition"], groups["embryos"], strict=True)]
    all_axes = _rows_of(names, len(shown))
    for axes, outcome in zip(all_axes, shown, strict=True):
        rows = shares[shares["outcome"] == outcome]
        axes.barh(range(len(rows)), rows["share"], 0.6, color=stage_colours(stages)[outcome], alpha=0.55)
        errors = np.abs([rows["share"] - rows["low_95"], rows["high_95"] - rows["share"]])
        axes.errorbar(rows["share"], range(len(rows)), xerr=errors, fmt="o", color=INK, ms=2.5, lw=0.8, clip_on=False)
        axes.set(title=outcome, xlim=(0, 1), xticks=(0, 0.5, 1), xlabel="Embryos")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    caption = (
        "The share of embryos in each stage at the last frame, with Wilson's 95% interval. The interval is widened "
        "where a condition's wells differ by more than chance; it does not include the classifier's errors."
    )
    return Chart("outcomes_by_condition", "Outcomes by condition", caption, all_axes[0], shares)


def well_chart(shares: pd.DataFrame, stages: Stages) -> Chart:
    """A bar for each well."""
    (axes,), wells = panels(), shares[shares["outcome"] == stages.names[0]]
    below, edges = np.zeros(len(wells)), np.arange(len(wells) + 1) - 0.5
    for name, colour in stage_colours(stages).items():
        above = below + shares.loc[shares["outcome"] == name, "count"].to_numpy()
        axes.stairs(above, edges, baseline=below, fill=True, color=colour, linewidth=0)
        below = above
    names = wells["dataset_id"] + " " + wells["well"] if wells.duplicated("well").any() else wells["well"]
    every = -(-len(wells) // NAMED_WELLS)
    axes.vlines(edges, 0, below.max(), "white", linewidth=min(6, 60 / len(wells)))
    axes.set_xticks(range(0, len(wells), every), [_short(name) for name in names[::every]], rotation=90)
    axes.set(ylabel="Embryos", xlim=(-0.5, max(len(wells), 8) - 0.5))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    _legend(axes, stages)
    return Chart("outcomes_by_well", "Outcomes by well", "The table has each share's 95% interval.", axes, shares)


def timeline_chart(staged: Sequence[StagedEmbryo], outcomes: pd.DataFrame, stages: Stages) -> Chart:
    """A line for each embryo."""
    ordered = sorted(staged, key=lambda each: (each.condition, each.labels[-1], -each.labels.sum()))
    lines = np.full((len(ordered), max(len(each.labels) for each in ordered)), np.nan, np.float32)
    for line, each in zip(lines, ordered, strict=True):
        line[: len(each.labels)] = each.labels
    (axes,) = panels(height=min(4.5, 1.5 + 0.04 * len(ordered)))
    colours = ListedColormap(list(stage_colours(stages).values()))
    axes.imshow(lines, colours, aspect="auto", interpolation="nearest", vmin=-0.5, vmax=len(stages.names) - 0.5)
    names, firsts, sizes = np.unique([each.condition for each in ordered], return_index=True, return_counts=True)
    axes.hlines(firsts[1:] - 0.5, -0.5, lines.shape[1] - 0.5, "white", linewidth=2)
    axes.set_yticks(firsts + sizes / 2 - 0.5, [_short(name) for name in names.tolist()])
    axes.set(xlabel="Frame", ylabel="" if any(names) else "Embryos")
    _legend(axes, stages)
    return Chart("timelines", "Each embryo's stages", "A line for each embryo, sorted by its outcome.", axes, outcomes)


def timing_chart(outcomes: pd.DataFrame, stages: Stages) -> Chart | None:
    """A panel for each stage that some embryo enters."""
    shown = [name for name in stages.names if f"{name}_t" in outcomes and outcomes[f"{name}_t"].notna().any()]
    if not shown:
        return None
    is_timed = all(outcomes[f"{name}_min"].count() == outcomes[f"{name}_t"].count() for name in shown)
    unit, scale, label = ("min", 60, "Hours") if is_timed else ("t", 1, "Frame")
    groups = list(outcomes.groupby("condition", sort=False))
    all_axes, random = _rows_of([_short(str(name)) for name, _ in groups], len(shown)), np.random.default_rng(0)
    for axes, stage in zip(all_axes, shown, strict=True):
        for row, (_, group) in enumerate(groups):
            if len(times := group[f"{stage}_{unit}"].dropna() / scale):
                axes.plot(times, row + random.uniform(-0.25, 0.25, len(times)), ".", color=GREY, markersize=3)
                axes.vlines(times.median(), row - 0.35, row + 0.35, INK, zorder=3)
        axes.set(title=stage, xlabel=label)
    caption = "From the start of the movie, not from fertilization. A dot for each embryo that did, and the median."
    table = outcomes[["embryo", "condition", *(f"{name}_{unit}" for name in shown)]]
    return Chart("transition_times", "When each stage began", caption, all_axes[0], table)


def filmstrip_chart(strips: Sequence[Image.Image], table: pd.DataFrame, stages: Stages) -> Chart:
    """The pictures as one figure."""
    sheet = stacked(strips)
    (axes,) = panels(height=PAGE_IN * sheet.height / sheet.width + 0.3)
    axes.imshow(np.asarray(sheet), interpolation="lanczos")
    axes.set_axis_off()
    _legend(axes, stages)
    caption = (
        "Those on which the network and the decoded stages agree least come first. The bar gives the stage of every "
        "frame. The folder filmstrips has all embryos."
    )
    return Chart("filmstrips", "Embryos to check", caption, axes, table)


def _rows_of(names: list[str], count: int) -> list[Axes]:
    """Panels that each have a row for every name."""
    columns = count if count <= 5 else 4
    all_axes = panels(count, columns=columns, height=MARGIN_IN + ROW_IN * len(names))
    for place, axes in enumerate(all_axes):
        axes.set_yticks(range(len(names)), names if place % columns == 0 else [""] * len(names))
        axes.set_ylim(len(names) - 0.5, -0.5)
    return all_axes


def _legend(axes: Axes, stages: Stages) -> None:
    handles = [Patch(color=colour, label=name) for name, colour in stage_colours(stages).items()]
    axes.figure.legend(handles=handles, loc="outside upper center", ncols=min(len(handles), 7))


def _short(name: str) -> str:
    return name if len(name) <= NAME_LETTERS else f"{name[: NAME_LETTERS // 2]}…{name[1 - NAME_LETTERS // 2 :]}"
