"""The figure of a cohort's groups. This imports Matplotlib."""

from itertools import cycle

import numpy as np
import pandas as pd

from morula.report.charts import Chart
from morula.report.style import INK, PALETTE, letter, panels

STRIP_WIDTH = 0.4
"""The width of a group's dots, as a share of the space between two groups."""


def group_chart(embryos: pd.DataFrame, names: dict[str, tuple[str, str]]) -> Chart:
    """A panel for each column that `names` gives a title and a unit. Call it inside `house_style`."""
    embryos = embryos.dropna(subset="group")
    groups, all_axes = list(embryos["group"].unique()), panels(len(names), columns=3)
    for axes, (measure, (_, unit)) in zip(all_axes, names.items(), strict=True):
        for place, (group, colour) in enumerate(zip(groups, cycle(PALETTE), strict=False)):
            values = embryos.loc[embryos["group"] == group, measure].dropna()
            sideways = np.linspace(-STRIP_WIDTH / 2, STRIP_WIDTH / 2, len(values) + 2)[1:-1]
            axes.plot(place + sideways, values, "o", color=colour, markersize=4, markeredgewidth=0, alpha=0.8)
            if len(values):
                axes.hlines(values.median(), place - STRIP_WIDTH / 2, place + STRIP_WIDTH / 2, INK, linewidth=1)
        axes.set_xticks(range(len(groups)), groups)
        axes.set(xlim=(-0.5, len(groups) - 0.5), ylabel=unit)
    letter(all_axes, [title for title, _ in names.values()])
    caption = "Each dot is an embryo, and each line is a group's median."
    return Chart("groups", "Groups", caption, all_axes[0], embryos[["embryo", "group", *names]])
