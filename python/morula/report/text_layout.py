"""Room for users' names in a figure. Matplotlib's layout lets a long title or label run over its neighbours."""

import textwrap

from matplotlib.axes import Axes
from matplotlib.text import Text

from morula.report.style import POINTS_PER_INCH

TEXT_SHARE = 0.82
"""The share of a panel's room that is left for a title or label beside its ticks and margins."""
GAP_PT = 4.0


def panel_room(axes: Axes) -> tuple[float, float]:
    """The width and height that text has along a panel, in pixels. It is known before the figure is laid out."""
    rows = columns = 1.0
    if place := axes.get_subplotspec():
        grid = place.get_gridspec()
        rows, columns = len(place.rowspan) / grid.nrows, len(place.colspan) / grid.ncols
    return TEXT_SHARE * columns * axes.figure.bbox.width, TEXT_SHARE * rows * axes.figure.bbox.height


def wrapped(text: Text, room: float) -> str:
    """The text's words, in lines that are no longer than `room` pixels."""
    words = text.get_text()
    if not words or "\n" in words or (length := max(text.get_window_extent().size)) <= room:
        return words
    return textwrap.fill(words, max(int(len(words) * room / length), 1), break_on_hyphens=False)


def fit_texts(axes: Axes) -> None:
    """Wrap the labels and the title that are too long, and lift the title over a legend that it would run into."""
    width, height = panel_room(axes)
    for label, room in ((axes.xaxis.label, width), (axes.yaxis.label, height)):
        label.set_text(wrapped(label, room))
    if not (words := axes.get_title("left")):
        return
    title = next(each for each in axes.get_children() if isinstance(each, Text) and each.get_text() == words)
    title.set_text(wrapped(title, width))
    if legend := axes.get_legend():
        box, points = legend.get_window_extent(), POINTS_PER_INCH / axes.figure.dpi
        if box.y0 >= axes.bbox.y1 - 1 and box.width + title.get_window_extent().width + GAP_PT / points > width:
            axes.set_title(title.get_text(), loc="left", y=1, pad=box.height * points + GAP_PT)
