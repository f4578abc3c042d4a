"""Recording where an input is, and finding it again after folders have moved."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.images import Labels, Movie, Volume, open_movie
from morula.images.files import image_files

SAMPLE_PX = 256  # the side of a square that is quick to decode in any format


class Source(BaseModel):
    """An input: a file, a folder or a glob."""

    path: str
    """Absolute."""
    relative: str
    """From the results folder, to find the input after both have been moved."""
    channel: int | str | None = None
    sample: str | None = None
    """A digest of a few voxels, which tells the moved input from another embryo's files of the same name."""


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
    """The input that has moved along with the results folder, else the one in its old place, else None.

    Other images are never taken for it: a microscope's folder is used again, with the same names, for the next embryo.
    """
    if (moved := (folder / source.relative).resolve()) != Path(source.path):
        with suppress(MorulaError):
            if _sample(movie := open_movie(moved, channel=source.channel)) == source.sample:
                return _finished(movie)
    try:
        image_files(source.path)
    except MorulaError:
        return None
    movie = open_movie(source.path, channel=source.channel)
    return _finished(movie) if source.sample is None or _sample(movie) == source.sample else None


def sample_digest(volume: Volume, labels: Labels) -> str:
    """Of one plane through the nuclei, which costs little to read and differs between any two images."""
    z, y, x = labels.region
    middle = (z.start + z.stop) // 2
    plane = volume.read((slice(middle, middle + 1), y, x)) if labels.voxels.size else np.empty(0)
    return digest(volume.shape, plane.tobytes())


def _finished(movie: Movie) -> Movie:
    """Without its last frame if that is not whole, as while the microscope writes it, or after it was stopped."""
    *earlier, last = movie.frames
    if not earlier:
        return movie
    z, y, x = (slice(size - 1, size) for size in movie.shape)
    with suppress(MorulaError), movie.frames[last].open() as volume:
        if volume.shape == movie.shape and volume.read((z, y, x)).size:
            return movie
    note = (
        f"The last frame, {last} ({movie.frames[last].path.name}), is unfinished or damaged, and was left out. If the "
        "microscope is still writing it, repeat the command later."
    )
    return replace(movie, frames={t: movie.frames[t] for t in earlier}, notes=(*movie.notes, note))


def _sample(movie: Movie) -> str:
    """Of the middle of the first frame."""
    z, y, x = (
        slice(max((size - side) // 2, 0), min((size + side) // 2, size))
        for size, side in zip(movie.shape, (1, SAMPLE_PX, SAMPLE_PX), strict=True)
    )
    return digest(movie.frames[min(movie.frames)].read((z, y, x)).tobytes())
