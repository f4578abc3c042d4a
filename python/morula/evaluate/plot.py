"""The plot of `morula evaluate` for labels: F1 above and panoptic quality below, a colour for each method."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from morula.atomic import replacing
from morula.report.style import PAGE_IN, PALETTE, PANEL_IN, house_style

MEASURES = {"f1": "F1", "panoptic_quality": "Panoptic quality"}
MARKERS = "osD^v"
GROUP_WIDTH = 0.6
"""The share of the space between two groups that their methods' points take."""


def save_label_plot(stem: Path, scores: pd.DataFrame, iou: float) -> list[Path]:
    """Write a PNG and an SVG: over the IoU cut-offs, then by stage and by contrast at one cut-off."""
    kinds = list(scores["by"].unique())
    with house_style():
        figure = Figure(figsize=(PAGE_IN, 2 * PANEL_IN), layout="constrained")
        grid = figure.subplots(len(MEASURES), len(kinds), sharey=True, squeeze=False)
        for row, (measure, name) in zip(grid, MEASURES.items(), strict=True):
            row[0].set(ylabel=name, ylim=(-0.03, 1.03))
            for axes, by in zip(row, kinds, strict=True):
                _draw(axes, scores[scores["by"] == by], by, measure, iou)
        lines = grid[0, 0].lines
        figure.legend(lines, list(scores["method"].unique()), loc="outside upper center", ncols=min(len(lines), 4))
        files = [stem.with_suffix(ending) for ending in (".png", ".svg")]
        for file in files:
            with replacing(file) as partial:
                figure.savefig(partial, dpi=200, metadata={"Date": None} if file.suffix == ".svg" else None)
    return files


def _draw(axes: Axes, scores: pd.DataFrame, by: str, measure: str, iou: float) -> None:
    methods = list(scores.groupby("method", sort=False))
    looks = zip(methods, itertools.cycle(PALETTE), itertools.cycle(MARKERS))
    for number, ((_, rows), colour, marker) in enumerate(looks):
        if by == "all":
            axes.plot(rows["iou"], rows[measure], color=colour, marker=marker, markersize=3)
            axes.set(xlabel="IoU cut-off", xlim=(0, 1.02))
        else:
            rows = rows[rows["iou"] == iou]
            places = np.arange(len(rows))
            aside = GROUP_WIDTH * ((number + 0.5) / len(methods) - 0.5)
            axes.plot(places + aside, rows[measure], marker, color=colour, markersize=4)
            axes.set_xticks(places, [group.replace(" nuclei", "").replace(" ", "\n", 1) for group in rows["group"]])
            what = "Nuclei in the frame" if by == "stage" else "Contrast to noise"
            axes.set(xlabel=f"{what} (IoU {iou:g})", xlim=(-0.5, len(rows) - 0.5))
    axes.grid(axis="y", linewidth=0.3)
