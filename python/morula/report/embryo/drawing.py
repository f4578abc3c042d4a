"""Ways of drawing that several figures share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from morula.analyse.censored import quantile
from morula.arrays import Floats
from morula.report.embryo.terms import COHORT_LABELS, p_text
from morula.report.style import INK
from morula.report.text_layout import panel_room, wrapped

STAGE_WIDTH = 0.8
"""The share of the space between two stages that their strips take."""
NAME_SHARE = 0.8
"""The share of the room for a legend or a strip that its name may take."""
QUARTILES = (0.25, 0.5, 0.75)
FEW_DOTS = 20
COUNT_IN = 0.17
"""The counts of narrower strips stand in two rows."""
SWARM_ROWS = 30
DOT_STEP = 0.035
"""The distance between neighbouring dots, in spaces between stages."""


def broken_lines(axes: Axes, table: pd.DataFrame, x: str, y: str, by: list[str], **style: Any) -> None:
    """A line for each group of rows, drawn as one path, which is far quicker and smaller than one each."""
    table = table.dropna(subset=y).sort_values(by, kind="stable")
    breaks = np.flatnonzero(~table.duplicated(by))[1:]
    axes.plot(*(np.insert(table[name].to_numpy(float), breaks, np.nan) for name in (x, y)), **style)


def key(axes: Axes, colours: Mapping[Any, str], marker: str = "o", **options: Any) -> None:
    """A legend. By default it is a row above the panel, opposite its title."""
    line = {"linestyle": "", "marker": marker, "markersize": 4, "markeredgewidth": 0} if marker else {"linewidth": 2}
    handles = [Line2D([], [], color=colour, **line) for colour in colours.values()]
    above = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0}
    spacing = {"handletextpad": 0.1 if marker else 0.5, "columnspacing": 0.8, "labelspacing": 0.3}
    for columns in (3, 1):
        legend = axes.legend(handles, list(map(str, colours)), **spacing | (options or above | {"ncols": columns}))
        if legend.get_window_extent().width <= (room := panel_room(axes)[0]):
            return
    for text in legend.get_texts():
        text.set_text(wrapped(text, NAME_SHARE * room))


def strips(
    axes: Axes,
    table: pd.DataFrame,
    value: str,
    colours: Mapping[Any, str],
    *,
    across: str,
    by: str | None = None,
    p_values: Mapping[Any, float] | None = None,
) -> list[Any]:
    """A dot for each row, in a strip for each place `across` and each kind `by`, with median, quartiles and count.

    A row that is not `exact`, where the table has that column, is a lower bound and is drawn open. Returns the places,
    which stand at 0, 1, 2...
    """
    by, numbered = by or across, across in COHORT_LABELS
    table = table.dropna(subset=[value, by, across])
    table = table.assign(exact=table.get("exact", True))
    places = sorted(table[across].unique().tolist()) if numbered else table[across].unique().tolist()
    kinds = {name: [kind for kind in colours if kind in set(table.loc[table[across] == name, by])] for name in places}
    width = STAGE_WIDTH / max(map(len, kinds.values()))
    low, high = table[value].min(), table[value].max()
    low = min(low, 0) if low == high else low
    span = (high - low) or abs(high) or 1
    size = 2.8 if len(table) > FEW_DOTS else 4
    crowded = axes.bbox.width / axes.figure.dpi * width / len(places) < COUNT_IN
    bars: list[tuple[float, float]] = []
    for place, name in enumerate(places):
        for order, kind in enumerate(kinds[name]):
            own = table.loc[(table[across] == name) & (table[by] == kind), [value, "exact"]]
            values, exact = own[value].to_numpy(float), own["exact"].to_numpy(bool)
            middle = place + (order - (len(kinds[name]) - 1) / 2) * width
            sideways = _swarm((values - low) / span, step=min(DOT_STEP * len(places), 0.12), room=0.8 * width)
            dots: dict[str, Any] = {"color": colours[kind], "markersize": size, "alpha": 0.8}
            axes.plot(middle + sideways[exact], values[exact], "o", markeredgewidth=0, **dots)
            if not exact.all():
                axes.plot(middle + sideways[~exact], values[~exact], "^", fillstyle="none", markeredgewidth=0.5, **dots)
            lower, median, upper = (quantile(own.rename(columns={value: "value"}), share) for share in QUARTILES)
            half, gap = min(0.38 * width, 0.07 * len(places)), (np.nan, np.nan)
            bars += [(middle - half, median), (middle + half, median), gap, (middle, lower), (middle, upper), gap]
            height = 0.015 + 0.05 * (crowded and order % 2)
            axes.text(middle, height, str(len(values)), transform=axes.get_xaxis_transform(), ha="center", size=6)
        if text := p_text((p_values or {}).get(name, np.nan)):
            level = high + 0.09 * span
            axes.plot(
                place + np.array([-1, 1]) * (len(kinds[name]) - 1) * width / 2, [level, level], color=INK, linewidth=0.5
            )
            axes.text(place, level + 0.02 * span, f"P {'' if '<' in text else '= '}{text}", ha="center", size=6)
    axes.plot(*zip(*bars, strict=True), color=INK, linewidth=0.9, solid_capstyle="butt")
    axes.set_xticks(range(len(places)), list(map(str, places)))
    if not numbered:
        room = NAME_SHARE * panel_room(axes)[0] / len(places)
        axes.set_xticks(range(len(places)), [wrapped(name, room) for name in axes.get_xticklabels()])
    axes.set(
        xlim=(-0.55, len(places) - 0.45),
        ylim=(low - (0.2 if crowded else 0.13) * span, high + (0.2 if p_values else 0.06) * span),
    )
    return places


def _swarm(heights: Floats, step: float, room: float) -> Floats:
    """Sideways offsets that set dots of nearly one height beside each other, as far as there is room."""
    rows = pd.Series(np.round(heights * SWARM_ROWS))
    rank, count = rows.groupby(rows).cumcount(), rows.map(rows.value_counts())
    return np.asarray((rank - (count - 1) / 2) * np.minimum(step, room / count))
