"""How every figure looks: sized for a journal's columns, in colours that colour-blind readers can tell apart."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from string import ascii_lowercase
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

SCALE_BAR_UM = 20
# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7"
INK, GREY, PALE = "#222222", "#8c8c8c", "#d4d4d4"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION)

COLUMN_IN, PAGE_IN = 3.4, 7.0  # the widths of one and of two columns of a journal
PANEL_IN = 2.3  # the height of a row of panels
POINTS_PER_INCH = 72

SETTINGS: dict[Any, Any] = {
    "font.family": ["sans-serif", "DejaVu Sans"],
    "font.sans-serif": ["Arial", "Liberation Sans", "Helvetica", "DejaVu Sans"],
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "lines.linewidth": 1.2,
    "figure.constrained_layout.hspace": 0.07,
    "figure.constrained_layout.wspace": 0.05,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "legend.handlelength": 1.2,
    # Text stays text, which an illustrator can edit; a dollar sign in a user's name starts no formula.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "svg.hashsalt": "morula",
}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw and save figures inside this. A user's own Matplotlib settings neither apply nor change."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(SETTINGS)
        # A browser draws SVG text with its own fonts, which cover more scripts than Matplotlib's.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def panels(count: int = 1, *, columns: int = 4, width: float = PAGE_IN, height: float = PANEL_IN) -> list[Axes]:
    """A new figure of panels in rows of `height` inches. The last one fills its row."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(width, height * rows), layout="constrained")
    grid = figure.add_gridspec(rows, columns)
    last = grid[-1, (count - 1) % columns :]
    return [*(figure.add_subplot(grid[place]) for place in range(count - 1)), figure.add_subplot(last)]


def letter(all_axes: Sequence[Axes], titles: Sequence[str]) -> None:
    """Title panels, with the letters by which a caption names them."""
    for axes, mark, title in zip(all_axes, cycle(ascii_lowercase), titles, strict=False):
        axes.set_title(f"{mark}\N{NO-BREAK SPACE} {title}" if len(all_axes) > 1 else title, y=1)
