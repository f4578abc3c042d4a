"""The tree, the cell count, the turns and the outlines."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.lineage import Lineage
from morula.report.charts import Chart
from morula.report.style import ORANGE, PAGE_IN, panels


def tree_chart(lineage: Lineage) -> Chart:
    """Each track as a line."""
    tracks = lineage.tracks.copy()
    children = tracks.groupby("parent_track").groups
    order, stack = [], list(children.get(0, []))
    while stack:
        order.append(stack.pop())
        stack.extend(children.get(order[-1], []))
    place: dict[int, float] = {track: row for row, track in enumerate(t for t in order if t not in children)}
    for track in reversed(order):
        if track in children:
            place[track] = float(np.mean([place[child] for child in children[track]]))
    tracks["row"] = pd.Series(place, dtype=float)
    (axes,) = panels(width=PAGE_IN, height=4)
    born = tracks[tracks["parent_track"] > 0]
    axes.hlines(tracks["row"], tracks["first_t"] - 1, tracks["last_t"])
    axes.vlines(born["first_t"] - 1, born["row"], born["parent_track"].map(place))
    axes.set(xlabel="Frame", yticks=[])
    return Chart("tree", "Lineage tree", "Each line is a cell.", axes, tracks.reset_index())


def series_chart(name: str, title: str, table: pd.DataFrame, column: str) -> Chart:
    """One number for each frame."""
    (axes,) = panels()
    axes.plot(table["t"], table[column], ".-")
    axes.set(xlabel="Frame", ylabel=title)
    return Chart(name, title, "", axes, table[["t", column]])


def outline_chart(t: int, image: NDArray[Any], labels: NDArray[Any]) -> Chart:
    """Outlines on a projection."""
    (axes,) = panels()
    axes.imshow(image.max(axis=0), cmap="gray")
    axes.contour(labels.any(axis=0), [0.5], colors=ORANGE, linewidths=0.6)
    axes.set_axis_off()
    return Chart(f"outlines-{t}", f"Frame {t}", "", axes, pd.DataFrame({"t": [t]}))
