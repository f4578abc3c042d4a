"""An output folder: its lock, and the records of what made it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from morula import __version__
from morula.atomic import PARTIAL_PREFIX, write_text
from morula.errors import MorulaError
from morula.results.figures import keep_figures
from morula.results.lock import locked
from morula.stage import layout

RECORD, FIELD_RECORD = "stage.json", "field.json"
RESULTS = (layout.REPORT, layout.FRAMES, layout.OUTCOMES, layout.WELLS, layout.CONDITIONS, layout.PREDICTED)
Kind = TypeVar("Kind", bound=BaseModel)


class Record(BaseModel):
    """`stage.json`."""

    morula_version: str = __version__
    purpose: Literal["results", "evaluation"]
    settings: dict[str, Any] = {}
    """What the user gave, which holds until they give something else."""


class Thing(BaseModel):
    """An embryo or a rejected object, in the pixels of the first frame."""

    y_px: float
    x_px: float
    length_um: float
    width_um: float
    place: str = ""
    touching: bool = False
    rejected: str = ""


class FieldRecord(BaseModel):
    """`field.json`, beside a field's embryos."""

    dataset: str
    fov: int
    position: str
    """Its name in the ND2 file, or the movie's own."""
    source: str
    first_frame: str
    """A digest, by which the movie is recognised."""
    key: str
    """Changes with the movie's files and with the settings."""
    pixel_um: float
    embryo_size_um: tuple[float, float]
    interval_min: float | None
    numbers: tuple[int, ...]
    places: tuple[int, ...]
    drift_um: float
    things: list[Thing]

    @property
    def name(self) -> str:
        """Of its folder."""
        return f"{self.dataset}/fov{self.fov}"

    @property
    def embryos(self) -> dict[layout.Embryo, Thing]:
        return {layout.Embryo(self.dataset, self.fov, each.place): each for each in self.things if not each.rejected}


@contextmanager
def writing(folder: Path, purpose: Literal["results", "evaluation"]) -> Iterator[Record]:
    """Lock a folder that is new, or was made for the same purpose."""
    record = read_record(folder / RECORD, Record)
    if folder.is_file() or (record.purpose != purpose if record else any(folder.glob("[!.]*"))):
        raise MorulaError(f"{folder} already holds other files. Name a new folder with -o.")
    with locked(folder, folder / ".lock"):
        for partial in [*folder.glob(f"{PARTIAL_PREFIX}*"), *folder.glob(f"*/{PARTIAL_PREFIX}*")]:
            shutil.rmtree(partial) if partial.is_dir() else partial.unlink()
        if not record:
            write_record(folder / RECORD, record := Record(purpose=purpose))
        yield record


def read_record(path: Path, kind: type[Kind]) -> Kind | None:
    """None where there is none."""
    try:
        return kind.model_validate_json(path.read_bytes()) if path.exists() else None
    except ValidationError as error:
        raise MorulaError(f"{path} is damaged. Restore it, or start again in a new folder.") from error


def write_record(path: Path, record: BaseModel) -> None:
    write_text(path, record.model_dump_json() + "\n")


def fields_in(folder: Path) -> dict[tuple[str, int], FieldRecord]:
    """By dataset and position, in order."""
    records = (read_record(path, FieldRecord) for path in folder.glob(f"[!.]*/fov*/{FIELD_RECORD}"))
    return dict(sorted(((record.dataset, record.fov), record) for record in records if record))


def field_of(movie: Path) -> FieldRecord | None:
    """Of a cropped embryo; None if another program cut it out."""
    return read_record(movie.parent / FIELD_RECORD, FieldRecord)


def remove_results(folder: Path) -> None:
    """Those of `run`, before anything that they were made from changes."""
    for path in [*(folder / name for name in RESULTS), *folder.glob(f"{layout.FILMSTRIPS}/*-fov*.png")]:
        path.unlink(missing_ok=True)
    if (folder / "figures").exists():
        keep_figures(folder, [])
