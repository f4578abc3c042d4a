"""The folders of masks that one command writes for many movies or scans."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from morula.errors import MorulaError
from morula.folder_names import Input
from morula.folders.inputs import EarlierResults, name_inputs
from morula.images import PlanesSource, find_planes, open_planes
from morula.masks.folder import masks_folders, open_masks
from morula.masks.record import MaskRecord


def name_sources(paths: Iterable[Path], output: Path, reserved: Collection[str]) -> dict[str, PlanesSource]:
    """Return every movie or scan that the paths hold, by the name of its folder in `output`."""
    found = {
        Input(name, Path(source.path), source.position): source
        for path in paths
        for name, source in find_planes(path).items()
    }
    return name_inputs(found, list(_earlier_masks(output)), reserved)


def check_same_images(folder: Path, source: PlanesSource, thing: str) -> None:
    """Refuse a folder with the masks of another `thing`, such as "scan". An input may move, or change in its place."""
    try:
        record = open_masks(folder).record
        is_same = Path(source.path).resolve() in record.places(folder) or _made_from(record, source)
    except MorulaError:  # There are no masks yet, or something is damaged and fails in its turn.
        return
    if not is_same:
        raise MorulaError(f"{folder} holds the masks of another {thing}, {record.source.path}. Choose a new folder.")


def _earlier_masks(output: Path) -> Iterator[EarlierResults[PlanesSource]]:
    for folder in masks_folders(output):
        with suppress(MorulaError):  # A damaged record fails when its input's turn comes.
            record = open_masks(folder).record
            if folder != output:
                places, position = record.places(folder), record.source.position
                yield EarlierResults(folder.name, places, partial(_made_from, record), position)


def _made_from(record: MaskRecord, source: PlanesSource) -> bool:
    return record.belongs_to(open_planes(source))
