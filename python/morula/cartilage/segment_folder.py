"""The files that `segment` writes beside a folder's masks, and the record by which it knows them for its own."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from morula import __version__
from morula.atomic import PARTIAL_PREFIX, write_text
from morula.cartilage.scan import Scan
from morula.errors import MorulaError
from morula.images import Planes, write_planes
from morula.results import file_digest

RECORD, REPORT = "segment.json", "report.html"
MASK_FILES = ("mask.tif", "mask.nii.gz")


class Record(BaseModel):
    """`segment.json`."""

    morula_version: str = __version__
    model: str
    mask_digest: str | None = None
    """None while the mask is being written."""


def check_folder(folder: Path, planes: Planes) -> None:
    """Refuse a folder in which a scan, or a user's own file, would be overwritten or added to."""
    first = planes.files[0].path.resolve()
    if first.is_relative_to(folder.resolve()) and (len(planes.files) > 1 or first.name in MASK_FILES):
        raise MorulaError(f"{folder} holds the scan's own files. Choose another folder for the results.")
    record = None
    with suppress(OSError, ValidationError):
        record = Record.model_validate_json((folder / RECORD).read_bytes())
    for path in (folder / name for name in (*MASK_FILES, REPORT)):
        changed = record and path.name != REPORT and record.mask_digest not in (None, file_digest(path))
        if path.exists() and (changed or record is None):
            raise MorulaError(
                f"{path} was {'changed since Morula wrote it' if changed else 'not written by this command'}, "
                "and would be overwritten. Move it away, or choose another folder."
            )


def write_mask(folder: Path, scan: Scan, slices: Iterator[NDArray[Any]] | None, model: Path) -> Path:
    """Remove the earlier mask and its report, and write these slices, if any, as one file."""
    record, path = Record(model=str(model.resolve())), folder / f"mask{scan.planes.mask_ending}"
    write_text(folder / RECORD, record.model_dump_json(indent=2) + "\n")
    for stale in (*(folder / name for name in (*MASK_FILES, REPORT)), *folder.glob(f"{PARTIAL_PREFIX}*.*")):
        stale.unlink(missing_ok=True)
    if slices is not None:
        step, height, width = scan.voxel_size
        write_planes(path, slices, len(scan.planes), like=scan.planes, pixel_size=(height, width), step=step)
        record.mask_digest = file_digest(path)
        write_text(folder / RECORD, record.model_dump_json(indent=2) + "\n")
    return path
