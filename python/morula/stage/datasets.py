"""The fields in a plate's movies, and the names of their datasets. A dataset is one file, or one folder of pictures."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from morula.errors import MorulaError
from morula.folder_names import Input
from morula.folders.inputs import EarlierResults, name_inputs
from morula.images import PlanesSource, find_planes, open_planes
from morula.stage.fields import first_frame_digest
from morula.stage.folder import FieldRecord, PlateRecord
from morula.tables.cells import guarded

Dataset = dict[int, PlanesSource]
"""The fields of one dataset, by their positions from 0."""
WHOLE_NUMBER = re.compile(r"[1-9]\d{0,14}")
"""A spreadsheet keeps 15 digits, so it gives such a name back as it is."""


def find_fields(movie: str | Path, channel: int | str | None) -> dict[str, PlanesSource]:
    """Return each field's movie by its name. Embryos that an earlier run cut out are passed over."""
    sources = {
        name: source
        for name, source in find_planes(movie, channel=channel).items()
        if not any((folder / PlateRecord.FILE).exists() for folder in Path(source.path).parents[1:3])
    }
    if not sources:
        raise MorulaError(f"{movie} holds embryos that are already cropped. Name the microscope's movie.")
    return sources


def name_fields(
    sources: Mapping[str, PlanesSource], cropped: Iterable[FieldRecord]
) -> dict[tuple[str, int], PlanesSource]:
    """Return the fields by dataset and position. A dataset that is `cropped` keeps its name, and so its labels."""
    datasets: dict[Input, Dataset] = defaultdict(dict)
    for name, source in sources.items():
        own = _plain(name if source.position is None else Path(source.path).stem)
        datasets[Input(own, Path(source.path))][source.position or 0] = source
    earlier = {
        field.dataset: EarlierResults(field.dataset, [Path(field.source).resolve()], partial(_cut_from, field))
        for field in cropped
    }
    named = name_inputs(datasets, earlier.values(), [PlateRecord.FILE])
    return {(name, fov): source for name, dataset in named.items() for fov, source in dataset.items()}


def _plain(name: str) -> str:
    """A dataset's name is a cell of the annotations, which the authors' programs and spreadsheets must not alter."""
    plain = re.sub(r"[^\w.-]+", "_", name).strip("._-")
    return plain if plain and (guarded(plain) == plain or WHOLE_NUMBER.fullmatch(plain)) else f"movie_{plain}"


def _cut_from(field: FieldRecord, dataset: Dataset) -> bool:
    return field.fov in dataset and first_frame_digest(open_planes(dataset[field.fov])) == field.first_frame
