"""One HTML file that holds all it shows. Every text is escaped, and the page may not use the network."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from morula import __version__
from morula.atomic import write_text
from morula.report.charts import Chart

FIGURES = "figures"


@dataclass(frozen=True)
class Section:
    """A heading and what stands below it."""

    title: str
    blocks: Sequence[Chart]


def write_page(path: Path, title: str, sections: Sequence[Section]) -> None:
    """Write the page, and each of its charts into the folder `figures` beside it."""
    for section in sections:
        for chart in section.blocks:
            chart.save(path.parent / FIGURES)
    pages = Environment(loader=PackageLoader("morula.report", "assets"), autoescape=True, undefined=StrictUndefined)
    pages.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
    write_text(path, pages.get_template("page.html").render(title=title, sections=sections, version=__version__))
