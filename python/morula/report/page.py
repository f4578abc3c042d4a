"""One HTML file that holds all it shows. Every text is escaped, and the page may not use the network."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Literal

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from morula import __version__
from morula.atomic import write_text
from morula.folders.figures import FIGURES
from morula.mentions import in_plain_words
from morula.report.charts import Chart, save_charts
from morula.results.manifest import Verdict


@dataclass(frozen=True)
class Check:
    """One verdict on the quality of a result."""

    name: str
    state: Literal["good", "look", "note"]
    text: str


@dataclass(frozen=True)
class Table:
    """A table of the page. Its cells are shown as they are, so format numbers first."""

    title: str
    caption: str
    rows: pd.DataFrame
    links: Sequence[str] = ()
    """For each row, the place in the page that it leads to."""


@dataclass(frozen=True)
class Widget:
    """An interactive part. Its scripts find `data` in `#FOLDER-data`."""

    package: str
    """The package that has its files, in `assets/FOLDER`."""
    folder: str
    """Holds `widget.html`, `widget.css` and the scripts."""
    scripts: Sequence[str]
    data: Mapping[str, object]


Block = Chart | Table | Widget | list[Check] | str
"""Plain text is a paragraph."""


@dataclass(frozen=True)
class Section:
    """A heading and what stands below it. One without blocks is left out."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    """A whole report, which is written as one HTML file."""

    title: str
    subtitle: str
    sections: Sequence[Section]
    facts: Mapping[str, str] = field(default_factory=dict)
    """The few numbers at the top, by what they count."""
    files: Mapping[str, str] = field(default_factory=dict)
    """What the files beside the page hold, by their paths from it."""
    verdict: Verdict | None = None
    """Stands at the top."""


def write_page(path: Path, page: Page) -> None:
    """Write the page, and its charts into the folder `figures` beside it. Call it inside `house_style`."""
    sections = [section for section in page.sections if section.blocks]
    charts = [block for section in sections for block in section.blocks if isinstance(block, Chart)]
    save_charts(charts, path.parent)
    pages = Environment(
        loader=PackageLoader("morula.report", "assets"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    pages.policies["json.dumps_function"] = lambda data, **_: json.dumps(data, separators=(",", ":"), allow_nan=False)
    pages.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
    pages.filters["plain"] = in_plain_words
    pages.filters["kind"] = lambda block: type(block).__name__
    pages.filters["asset"] = lambda name, package: files(package).joinpath(f"assets/{name}").read_text(encoding="utf-8")
    template = pages.get_template("page.html")
    write_text(path, template.render(page=page, sections=sections, figures=FIGURES, version=__version__))
