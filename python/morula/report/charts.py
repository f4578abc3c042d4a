"""A figure with the table that it was drawn from, and the files that both are saved as."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from morula.atomic import write_bytes, write_text
from morula.folders.figures import FIGURES, renewing_figures
from morula.tables import write_table

if TYPE_CHECKING:  # A page without charts does not wait for Matplotlib.
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PICTURE_DPI = 200  # of the images inside a figure


@dataclass(frozen=True)
class Chart:
    """Make, show and save it inside `house_style`."""

    name: str
    """The name of its files, without an ending. Pass any part that a user typed through `file_name`."""
    title: str
    caption: str
    axes: "Axes"
    """Any panel of the figure."""
    table: pd.DataFrame

    @cached_property
    def figure(self) -> "Figure":
        """Laid out once, not again for each format."""
        figure = self.axes.get_figure(root=True)
        assert figure
        if engine := figure.get_layout_engine():
            from morula.report.text_layout import fit_texts

            for axes in figure.axes:
                fit_texts(axes)
            engine.execute(figure)
            figure.set_layout_engine(None)
        return figure

    @cached_property
    def svg(self) -> str:
        """The figure, with its text as text."""
        text = io.StringIO()
        self.figure.savefig(text, format="svg", dpi=PICTURE_DPI, metadata={"Date": None, "Creator": None})
        return text.getvalue()

    def save(self, folder: Path) -> None:
        """Write NAME.svg, NAME.pdf and NAME.csv."""
        write_text(folder / f"{self.name}.svg", self.svg)
        # In memory first: Matplotlib's PDF writer hides a full disk behind an error of its own.
        self.figure.savefig(pdf := io.BytesIO(), format="pdf", dpi=PICTURE_DPI, metadata={"CreationDate": None})
        write_bytes(folder / f"{self.name}.pdf", pdf.getvalue())
        write_table(folder / f"{self.name}.csv", self.table)


def save_charts(charts: Sequence[Chart], beside: Path) -> None:
    """Save them in the folder `figures`, and remove the charts of an earlier report that this one does not have."""
    with renewing_figures(beside, [chart.name for chart in charts]):
        for chart in charts:
            chart.save(beside / FIGURES)


def file_name(text: str, among: Sequence[str]) -> str:
    """A user's name as part of a file's: safe on any system, and numbered if another of `among` would give the same."""
    plain = [re.sub(r"[^A-Za-z0-9]+", "_", each).strip("_")[:40] for each in among]
    place = among.index(text)
    unique = plain[place] and [each.lower() for each in plain].count(plain[place].lower()) == 1
    return plain[place] if unique else f"{plain[place]}-{place + 1}"
