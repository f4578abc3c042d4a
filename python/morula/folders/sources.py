"""Recording where an input is, and finding it again after folders have moved."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.folders.places import likely_places, place_of
from morula.images import Labels, Movie, Shape, Volume
from morula.images.common_shape import unfinished
from morula.images.files import image_files
from morula.images.opening import open_selection
from morula.images.selection import Reading, Selection

SAMPLE_PX = 256
"""A movie is recognised by a square of this side, which is quick to decode in any format."""


class RecordedInput(BaseModel):
    """What a results folder records of one input, which is a file, a folder or a glob."""

    path: str
    """The absolute path."""
    relative: str
    """The path from the results folder, to find the input after both have been moved."""
    channel: int | str | None = None
    sample: str | None = None
    """A digest of a few voxels, which tells the moved input from another embryo's files of the same name."""
    position: int | str | None = None
    frames: str | None = None
    crop: str | None = None
    axes: str | None = None
    """The position, frames, crop and axes are the user's choices, as the channel is."""
    read_as: str | None = None
    """The axes as they were read. It is None in a folder of version 0.1.0, which numbered frames by names alone."""
    position_name: str | None = None
    """The name of the position that was read, however the user named it."""
    is_labels: bool = False
    is_numbered: bool = False
    is_padded: bool = False
    """Whether the frames differ in depth, so that all their headers must be read."""

    @property
    def selection(self) -> Selection:
        return Selection(self.channel, self.position, self.frames, self.crop, self.axes)

    def open(self, path: str | Path) -> Movie:
        """Open the files at `path` as this input was opened."""
        reading = Reading(
            self.is_labels, self.read_as is None, self.is_padded, companion=True, numbered=self.is_numbered
        )
        return open_selection(path, self.selection, reading)

    def places(self, folder: Path) -> list[Path]:
        """Return where this input of the results in `folder` may be now. The last is where it was."""
        return likely_places(self.path, self.relative, folder)

    def is_at(self, path: Path) -> bool:
        """Return whether the files at `path` are these images."""
        return self.recognises(self.open(path))

    def recognises(self, movie: Movie) -> bool:
        """Return whether `movie` has these images. A folder of version 0.1.0 knows only the first sample."""
        return any(sample == self.sample for sample in _samples(movie))


def record_source(path: str | Path, folder: Path) -> RecordedInput:
    """Describe an input of the results in `folder`."""
    absolute, relative = place_of(path, folder)
    return RecordedInput(path=absolute, relative=relative)


def record_movie(
    path: str | Path, folder: Path, wanted: Selection, reading: Reading, earlier: RecordedInput | None = None
) -> tuple[RecordedInput, Movie]:
    """Open an input, and describe it so that it can be recognised in another place. `earlier` is its last record."""
    source = record_source(path, folder)
    # Its labels and corrections are stored under the frame numbers that it had.
    by_name = earlier is not None and earlier.read_as is None and Path(earlier.path).name == Path(source.path).name
    movie = open_selection(path, wanted, replace(reading, by_name=by_name))
    source = source.model_copy(
        update=asdict(wanted) | {"position_name": movie.position, "is_numbered": reading.numbered}
    )
    source.read_as, source.is_labels, source.is_padded = (
        None if by_name else movie.axes,
        reading.labels,
        movie.is_padded,
    )
    with suppress(MorulaError):  # A damaged first frame must not stop the others.
        *_, source.sample = _samples(movie)
    return source, movie


def record_companion(
    path: str | Path,
    folder: Path,
    wanted: Selection,
    reading: Reading,
    shape: Shape | None,
    earlier: RecordedInput | None,
) -> tuple[RecordedInput, Movie]:
    """Open a signal or labels with the choices of their movie. Its axes hold only if they give that movie's `shape`."""
    reading = replace(reading, companion=True)
    if wanted.axes:
        with suppress(MorulaError):
            source, movie = record_movie(path, folder, wanted, reading, earlier)
            if movie.shape == shape:
                return source, movie
    return record_movie(path, folder, replace(wanted, axes=None), reading, earlier)


def open_source(source: RecordedInput, folder: Path) -> Movie | None:
    """Open the input that has moved along with the results folder, else the one in its old place, else give None.

    Other images are never taken for it: a microscope's folder is used again, with the same names, for the next embryo.
    """
    for moved in source.places(folder)[:-1]:
        with suppress(MorulaError):
            if source.recognises(movie := source.open(moved)):
                return _finished(movie)
    try:
        image_files(source.path)
    except MorulaError:
        return None
    movie = source.open(source.path)
    return _finished(movie) if source.sample is None or source.recognises(movie) else None


def sample_digest(volume: Volume, labels: Labels) -> str:
    """Return a digest of one plane through the nuclei, which is quick to read and differs between any two images."""
    z, y, x = labels.region
    middle = (z.start + z.stop) // 2
    plane = volume.read((slice(middle, middle + 1), y, x)) if labels.voxels.size else np.empty(0)
    return digest(volume.shape, plane.tobytes())


def _finished(movie: Movie) -> Movie:
    """Leave out a last frame that is not whole, as while the microscope writes it, or after it was stopped."""
    *earlier, last = movie.frames
    if not earlier:
        return movie
    z, y, x = (slice(size - 1, size) for size in movie.shape)
    with suppress(MorulaError), movie.frames[last].open() as volume:
        if volume.shape == movie.shape and volume.read((z, y, x)).size:
            return movie
    note = unfinished(last, movie.frames[last])
    return replace(movie, frames={t: movie.frames[t] for t in earlier}, notes=(*movie.notes, note))


def _samples(movie: Movie) -> Iterator[str]:
    """Yield digests of parts of the first frame, from its middle outwards, until one is not blank.

    Label images and masked images are blank away from the embryo, and so alike there.
    """
    z, y, x = (
        slice(max((size - side) // 2, 0), min((size + side) // 2, size))
        for size, side in zip(movie.shape, (1, SAMPLE_PX, SAMPLE_PX), strict=True)
    )
    with movie.frames[min(movie.frames)].open() as volume:
        planes = sorted(range(volume.shape[0]), key=lambda plane: abs(plane - z.start))
        for region in (z, y, x), *((slice(at, at + 1), slice(None), slice(None)) for at in planes):
            voxels = volume.read(region)
            yield digest(voxels.tobytes())
            if (voxels != voxels.flat[:1]).any():
                return
