"""`crop`: from movies of whole fields to a movie of each embryo."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from morula.atomic import WriteError
from morula.errors import MorulaError
from morula.folders.batch import run_each
from morula.folders.lock import remove_partial_files
from morula.folders.outputs import check_outputs, owning, renewing
from morula.images import PlanesSource, open_planes
from morula.mentions import option
from morula.progress import Progress, counted, silent
from morula.stage import layout
from morula.stage.annotations import read_annotations
from morula.stage.datasets import find_fields, name_fields
from morula.stage.fields import FieldMovie, WrongSettingsError, crop_field
from morula.stage.folder import RESULTS, TABLES, FieldRecord, PlateRecord, fields_in
from morula.stage.omissions import omission_notes, size_advice
from morula.stage.plate import Plate, plate_notes, read_plate
from morula.tables import write_table
from morula.words import count

NEMATODE_UM = (65.0, 32.5)
"""The paper's length and width."""
MEASURES = ["y_px", "x_px", "length_um", "width_um"]


@dataclass(frozen=True)
class Crops:
    """What `crop` found."""

    folder: Path
    fields: list[FieldRecord]
    embryos: pd.DataFrame
    """The table that is saved as `embryos.csv`."""
    notes: list[str]
    unread: int = 0
    """Positions that were damaged."""

    def lines(self) -> list[str]:
        """What to tell the user."""
        reasons = Counter(thing.rejected for field in self.fields for thing in field.things if thing.rejected)
        lines = [f"Found {count(len(self.embryos), 'embryo')} in {count(len(self.fields), 'field')}."]
        if reasons:
            lines.append(f"Other objects: {', '.join(f'{n} {reason}' for reason, n in reasons.most_common())}.")
        lines += [f"Note: {note}" for note in self.notes]
        picture = self.folder / self.fields[0].name / layout.FIELD_PICTURE
        lines.append(f"What was kept and why: {picture}{', and one in each other field' * (len(self.fields) > 1)}.")
        if self.embryos.empty:
            lines.append(f"The table is empty. {size_advice(self.fields[0])}")
        return lines


def crop(
    movie: str | Path,
    output: str | Path,
    *,
    pixel_size: float | None = None,
    embryo_size: tuple[float, float] | None = None,
    interval: float | None = None,
    channel: int | str | None = None,
    plate: str | Path | None = None,
    progress: Progress = silent,
) -> Crops:
    """Cut every embryo out of every field. Repeating the call resumes, with the settings that were given before.

    Sizes are micrometres, and the embryo's may be off by a quarter. `interval` is the minutes between two frames.
    """
    given = checked(pixel_size=pixel_size, embryo_size=embryo_size, interval=interval, channel=channel, plate=plate)
    find_fields(movie, channel)
    with owning(Path(output), PlateRecord()) as record:
        return crop_into(movie, Path(output), record, given, NEMATODE_UM, progress)


def checked(**settings: Any) -> dict[str, Any]:
    """The settings that were given, as they are recorded."""
    given = {name: value for name, value in settings.items() if value is not None}
    for name in {"pixel_size", "embryo_size", "interval"} & set(given):
        values = sorted(map(float, given[name]), reverse=True) if name == "embryo_size" else [float(given[name])]
        if not all(0 < value < math.inf for value in values):
            raise MorulaError(f"{option(name)} must be above 0.")
        given[name] = values if name == "embryo_size" else values[0]
    if "plate" in given:
        given["plate"] = str(Path(given["plate"]).resolve())
        read_plate(Path(given["plate"]))
    return given


def plate_of(settings: dict[str, Any]) -> Plate:
    """The plate's table.

    Its rows are also put into `settings`, so that a folder keeps its conditions when it is moved.
    """
    if "plate" not in settings:
        return Plate()
    if (path := Path(settings["plate"])).exists() or "plate_rows" not in settings:
        settings["plate_rows"] = read_plate(path).rows
    return Plate(path, tuple(settings["plate_rows"]))


def crop_into(
    movie: str | Path,
    output: Path,
    record: PlateRecord,
    given: dict[str, Any],
    size: tuple[float, float],
    progress: Progress,
) -> Crops:
    """Crop into a folder that is already locked. `size` is the embryos' size where none was ever given."""
    check_outputs(output, PlateRecord, (*TABLES, *RESULTS))
    remove_partial_files(output, "*")
    earlier = fields_in(output)
    settings = (record.settings if earlier else {}) | given
    if "embryo_size" not in settings:
        settings["embryo_size"] = next(iter(earlier.values())).embryo_size_um if earlier else size
    sources, plate = name_fields(find_fields(movie, settings.get("channel")), earlier.values()), plate_of(settings)
    if others := [field for key, field in earlier.items() if key not in sources]:
        raise MorulaError(
            f"{output} holds the embryos of {others[0].source}. Name a new folder with {option('output')}."
        )
    annotations = output / layout.ANNOTATIONS
    labelled = read_annotations(annotations).intervals if annotations.exists() else {}
    keys = {f"{dataset}/fov{fov}": (dataset, fov) for dataset, fov in sources}

    def crop_one(name: str) -> tuple[FieldRecord, list[str]]:
        field = _opened(*keys[name], sources[keys[name]], settings)
        cropped, kept = crop_field(field, output, earlier.get(keys[name]), labelled)
        record.settings = settings
        record.write(output)
        return cropped, [*field.planes.notes, *kept]

    # A full disk is no fault of one position's.
    fatal = (WrongSettingsError, WriteError, OSError)
    outcomes = run_each(counted(keys, "Cropping fields", progress), crop_one, fatal=fatal)
    outcomes.require_any("fields", "cropped")
    fields = [field for field, _ in outcomes.done.values()]
    notes = [note for _, own in outcomes.done.values() for note in own]
    notes += [f"{name} is left out: {message}" for name, message in outcomes.failed.items()]
    if not (output / layout.OUTCOMES).exists():
        record.verdict = None
    with renewing(output, record, TABLES):
        embryos = _write_tables(output, fields, plate)
    notes += omission_notes(fields, {embryo for field in fields for embryo in field.embryos})
    return Crops(output, fields, embryos, [*dict.fromkeys(notes), *plate_notes(plate, embryos)], len(outcomes.failed))


def _opened(dataset: str, fov: int, source: PlanesSource, settings: dict[str, Any]) -> FieldMovie:
    planes = open_planes(source)
    if not (pixel_um := settings.get("pixel_size") or planes.pixel_um):
        raise WrongSettingsError(
            f"{source.path} states no size of square pixels. Give {option('pixel_size')} in micrometres."
        )
    length, width = settings["embryo_size"]
    return FieldMovie(dataset, fov, planes, pixel_um, (length, width), settings.get("interval") or planes.interval)


def _write_tables(output: Path, fields: list[FieldRecord], plate: Plate) -> pd.DataFrame:
    kept, rejected = [], []
    for field in fields:
        where = [field.dataset, field.fov, field.position, *plate.describe(field.dataset, field.fov, field.position)]
        movie = [len(field.numbers), field.drift_um]
        for embryo, thing in field.embryos.items():
            measures = [getattr(thing, name) for name in MEASURES]
            kept.append([str(embryo), *where, *measures, thing.touching, thing.still, *movie])
        others = (thing for thing in field.things if thing.rejected)
        rejected += [[*where, *(getattr(thing, name) for name in MEASURES), thing.rejected] for thing in others]
    columns = ["dataset_id", "fov_id", "position", "well", "condition", *MEASURES]
    embryos = pd.DataFrame(kept, columns=["embryo", *columns, "touching", "still", "frames", "drift_um"])
    write_table(output / layout.EMBRYOS, embryos)
    write_table(output / layout.REJECTED, pd.DataFrame(rejected, columns=[*columns, "reason"]))
    return embryos
