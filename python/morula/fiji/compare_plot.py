"""The plot of `morula compare`: a bar for each tracker, for links, divisions and time."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from morula.atomic import replacing
from morula.report.style import BLUE, GREY, PAGE_IN, house_style

PANELS = {"link_f1": "Link F1", "division_f1": "Division F1", "seconds": "Time (s)"}
ROW_IN, MARGIN_IN = 0.3, 0.6
"""The height of a tracker's row, and of the titles and the axis together, in inches."""
PNG_DPI = 170
"""Fiji shows the PNG pixel for pixel, and at this resolution it fits a laptop's screen."""
ROOM_FOR_NUMBERS = 1.3
"""An axis's length over that of its longest possible bar."""


def save_plot(stem: Path, scores: pd.DataFrame) -> Path:
    """Write an SVG and a PNG, and return the PNG's path."""
    colours = [BLUE] + [GREY] * (len(scores) - 1)
    with house_style():
        figure = Figure(figsize=(PAGE_IN, MARGIN_IN + ROW_IN * len(scores)), layout="constrained")
        panels = figure.subplots(1, len(PANELS), sharey=True)
        for axes, (column, title) in zip(panels, PANELS.items(), strict=True):
            values, is_time = scores[column], column == "seconds"
            bars = axes.barh(scores["method"], values.fillna(0), height=0.6, color=colours)
            numbers = [f"{value:.3g}" if is_time else f"{value:.3f}" for value in values]
            axes.bar_label(bars, np.where(values.isna(), "none to find", numbers), padding=2)
            axes.set(title=title, xlim=(0, ROOM_FOR_NUMBERS * (values.max() if is_time else 1)))
            axes.tick_params(axis="y", length=0)
            if not is_time:
                axes.set_xticks([0, 0.5, 1])
                axes.spines["bottom"].set_bounds(0, 1)
        panels[0].invert_yaxis()
        for ending in ".svg", ".png":
            with replacing(stem.with_suffix(ending)) as partial:
                figure.savefig(partial, dpi=PNG_DPI, metadata={"Date": None} if ending == ".svg" else None)
    return stem.with_suffix(".png")
