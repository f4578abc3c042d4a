"""Where an input is, recorded so that it is found again when it and its results have been moved together."""

import os
from pathlib import Path


def place_of(path: str | Path, folder: Path) -> tuple[str, str]:
    """Return an input's absolute path, and its path from the results in `folder` if they are on one drive."""
    absolute, folder = Path(path).expanduser().resolve(), folder.resolve()
    relative = os.path.relpath(absolute, folder) if absolute.anchor == folder.anchor else absolute
    return str(absolute), Path(relative).as_posix()


def likely_places(absolute: str, relative: str, folder: Path) -> list[Path]:
    """Return where to look for a recorded input: as if it had moved along with `folder`, and then where it was."""
    return list(dict.fromkeys([(folder / relative).resolve(), Path(absolute)]))
