"""Recording where an input is, and finding it again after folders have moved."""

import glob
import os
from contextlib import suppress
from pathlib import Path

from morula.errors import MorulaError
from morula.images import Movie, open_movie
from morula.results.digests import digest
from morula.results.manifest import Source

SAMPLE_PX = 256  # the side of a square that is quick to decode in any format


def record_source(
    path: str | Path, folder: Path, channel: int | str | None = None, movie: Movie | None = None
) -> Source:
    """Describe an input of the results in `folder`. With its open `movie`, it can be recognised in another place."""
    absolute = Path(path).expanduser().resolve()
    same_drive = absolute.anchor == folder.resolve().anchor
    relative = os.path.relpath(absolute, folder.resolve()) if same_drive else absolute
    source = Source(path=str(absolute), relative=Path(relative).as_posix(), channel=channel)
    with suppress(MorulaError):  # A damaged first frame must not stop the others.
        source.sample = _sample(movie) if movie else None
    return source


def open_source(source: Source, folder: Path) -> Movie | None:
    """The input that has moved along with the results folder, else what is in its old place, else None."""
    if (moved := (folder / source.relative).resolve()) != Path(source.path):
        with suppress(MorulaError):
            if _sample(movie := open_movie(moved, channel=source.channel)) == source.sample:
                return movie
    if Path(source.path).exists() or any(glob.iglob(source.path, recursive=True)):  # noqa: PTH207
        return open_movie(source.path, channel=source.channel)
    return None


def _sample(movie: Movie) -> str:
    """Of the middle of the first frame."""
    z, y, x = (
        slice(max((size - side) // 2, 0), min((size + side) // 2, size))
        for size, side in zip(movie.shape, (1, SAMPLE_PX, SAMPLE_PX), strict=True)
    )
    return digest(movie.frames[min(movie.frames)].read((z, y, x)).tobytes())
