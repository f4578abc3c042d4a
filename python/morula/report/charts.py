"""A figure with the table that it was drawn from, and the files that both are saved as."""

import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from morula.atomic import replacing, write_text
from morula.report.style import COLUMN_IN
from morula.tables import write_table

PICTURE_DPI = 200  # of the images inside a figure


@dataclass(frozen=True)
class Chart:
    """Make, show and save it inside `house_style`."""

    name: str
    """Of its files, without an ending."""
    title: str
    caption: str
    axes: Axes
    """Any panel of the figure."""
    table: pd.DataFrame

    @cached_property
    def figure(self) -> Figure:
        """Laid out once, not again for each format."""
        figure = self.axes.get_figure(root=True)
        assert figure
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)
        return figure

    @cached_property
    def svg(self) -> str:
        """The figure, with its text as text."""
        text = io.StringIO()
        self.figure.savefig(text, format="svg", dpi=PICTURE_DPI, metadata={"Date": None, "Creator": None})
        return text.getvalue()

    @property
    def is_wide(self) -> bool:
        """Whether it needs the page's whole width."""
        return bool(self.figure.get_figwidth() > COLUMN_IN)

    def save(self, folder: Path) -> None:
        """Write NAME.svg, NAME.pdf and NAME.csv."""
        write_text(folder / f"{self.name}.svg", self.svg)
        with replacing(folder / f"{self.name}.pdf") as partial:
            self.figure.savefig(partial, format="pdf", dpi=PICTURE_DPI, metadata={"CreationDate": None})
        write_table(folder / f"{self.name}.csv", self.table)
