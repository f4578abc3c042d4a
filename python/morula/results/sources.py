"""Recording where an input is, and finding it again after folders have moved."""

import glob
import os
from pathlib import Path

from morula.errors import MorulaError
from morula.results.manifest import Source


def record_source(path: str | Path, folder: Path, channel: int | str | None = None) -> Source:
    """Describe an input of the results in `folder`."""
    absolute = Path(path).resolve()
    same_drive = absolute.anchor == folder.resolve().anchor
    relative = os.path.relpath(absolute, folder.resolve()) if same_drive else absolute
    return Source(path=str(absolute), relative=Path(relative).as_posix(), channel=channel)


def find_source(source: Source, folder: Path) -> Path:
    """The input's place now: where it was, else where it was as seen from the results folder."""
    for path in (Path(source.path), (folder / source.relative).resolve()):
        if path.exists() or any(glob.iglob(str(path), recursive=True)):  # noqa: PTH207
            return path
    raise MorulaError(
        f"{source.path}, an input of {folder}, is no longer there. Connect its drive, or repeat `morula run` with "
        "its new place and the same results folder."
    )
