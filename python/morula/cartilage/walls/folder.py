"""The output folder of `thickness` or `compare`, and the record by which a later run knows its own files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from morula import __version__
from morula.atomic import PARTIAL_PREFIX, write_text
from morula.cartilage.walls.mask_input import MaskInput
from morula.errors import MorulaError
from morula.images import VoxelSize
from morula.results.digests import file_digest
from morula.results.figures import FIGURES, keep_figures
from morula.results.lock import locked

RECORD, LOCK = "thickness.json", ".lock"
MAP, MESH, SLICES = "thickness.tif", "thickness.ply", "slices.csv"
SUMMARY, HISTOGRAM, REPORT = "summary.csv", "histogram.csv", "report.html"
FILES = {"thickness": (MAP, MESH, SUMMARY, HISTOGRAM, REPORT), "compare": (SLICES, SUMMARY, HISTOGRAM, REPORT)}


class Record(BaseModel):
    """`thickness.json`."""

    morula_version: str = __version__
    command: Literal["thickness", "compare"]
    masks: list[str]
    labels: list[list[int]]
    voxel_size_um: VoxelSize | None
    digests: dict[str, str | None] = {}
    """Of the files, once all are written."""


@contextmanager
def holding(folder: Path, record: Record, inputs: Sequence[MaskInput]) -> Iterator[None]:
    """Lock a folder in which nothing but this command's own earlier results would be replaced."""
    for each in inputs:
        first, here = each.files[0].resolve(), folder.resolve()
        beside = first.parent == here and (len(each.files) > 1 or first.name in FILES[record.command])
        if beside or each.path.resolve() == here:
            raise MorulaError(f"{folder} holds the mask's own files. Choose another folder for the results.")
    with locked(folder, folder / LOCK):
        _check_files(folder, record.command)
        yield


@contextmanager
def renewing(folder: Path, record: Record) -> Iterator[None]:
    """Remove the earlier results before the block writes new ones, so that no kill leaves some of each."""
    write_text(folder / RECORD, record.model_dump_json(indent=2) + "\n")
    for path in (*(folder / name for name in FILES[record.command]), *folder.glob(f"{PARTIAL_PREFIX}*")):
        path.unlink(missing_ok=True)
    keep_figures(folder, [])
    yield
    digests = {name: file_digest(folder / name) for name in FILES[record.command]}
    write_text(folder / RECORD, record.model_copy(update={"digests": digests}).model_dump_json(indent=2) + "\n")


def _check_files(folder: Path, command: str) -> None:
    earlier = None
    with suppress(OSError, ValidationError):
        earlier = Record.model_validate_json((folder / RECORD).read_bytes())
    own = earlier.digests if earlier and earlier.command == command else None
    for name in FILES[command] if own is not None else (*FILES[command], RECORD, FIGURES):
        if not (folder / name).exists():
            continue
        if own is None:
            raise MorulaError(
                f"{folder / name} was not written by this command, and would be overwritten. "
                f"Choose another folder, such as {folder / command}."
            )
        if own and own.get(name) != file_digest(folder / name):
            raise MorulaError(
                f"{folder / name} was changed since Morula wrote it, and would be overwritten. "
                "Move it away, or choose another folder."
            )
