"""The records of what made a folder of cropped embryos."""

import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from morula.folders.figures import FIGURES
from morula.folders.guard import discard
from morula.folders.outputs import OutputRecord, remove_outputs
from morula.results.manifest import Verdict
from morula.stage import layout

TABLES = (layout.EMBRYOS, layout.REJECTED)
RESULTS = (layout.REPORT, layout.FRAMES, layout.OUTCOMES, layout.WELLS, layout.CONDITIONS, layout.PREDICTED, FIGURES)


class PlateRecord(OutputRecord):
    """The record of a folder that `crop` or `run` wrote."""

    FILE = "stage.json"

    settings: dict[str, Any] = {}
    """What the user gave, which holds until they give something else."""
    verdict: Verdict | None = None
    """The verdict of `run`, while its results are there."""


class FieldObject(BaseModel):
    """An embryo or a rejected object, in the pixels of the first frame."""

    y_px: float
    x_px: float
    length_um: float
    width_um: float
    place: str = ""
    touching: bool = False
    still: bool = False
    rejected: str = ""


class FieldRecord(OutputRecord):
    """The record of one cropped field, which lies beside its embryos."""

    FILE = "field.json"

    dataset: str
    fov: int
    position: str
    """The position's name in the ND2 file, or the movie's own."""
    source: str
    first_frame: str
    """A digest, by which the movie is recognised."""
    key: str
    """A digest that changes with the movie's files and with the settings."""
    pixel_um: float
    embryo_size_um: tuple[float, float]
    interval_min: float | None
    numbers: tuple[int, ...]
    places: tuple[int, ...]
    drift_um: float
    things: list[FieldObject]

    @property
    def name(self) -> str:
        """The name of the field's folder."""
        return f"{self.dataset}/fov{self.fov}"

    @property
    def embryos(self) -> dict[layout.EmbryoId, FieldObject]:
        return {layout.EmbryoId(self.dataset, self.fov, each.place): each for each in self.things if not each.rejected}


def fields_in(folder: Path) -> dict[tuple[str, int], FieldRecord]:
    """A folder's cropped fields by dataset and position, in order."""
    records = (FieldRecord.read(path.parent) for path in folder.glob(f"[!.]*/fov*/{FieldRecord.FILE}"))
    return dict(sorted(((record.dataset, record.fov), record) for record in records if record))


def field_of(movie: Path) -> FieldRecord | None:
    """The record of a cropped embryo's field; None if another program cut it out."""
    return FieldRecord.read(movie.parent)


def remove_results(folder: Path) -> None:
    """Remove the results of `run`, before anything that they were made from changes."""
    remove_outputs(folder, PlateRecord, RESULTS)
    if (record := PlateRecord.read(folder)) and record.verdict:
        record.verdict = None
        record.write(folder)
    strips = folder / layout.FILMSTRIPS
    names = [path.name for path in strips.glob("*-fov*.png") if re.search(r"-fov\d+$", path.stem)]
    discard(strips, names, home=folder)
