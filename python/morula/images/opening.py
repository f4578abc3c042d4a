"""From a folder, a glob or a file to a movie. No voxels are read."""

import itertools
import statistics
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.files import (
    BOOKMARK_ENDING,
    NIFTI_ENDINGS,
    PICTURE_ENDINGS,
    PLANE_ENDINGS,
    VIDEO_ENDINGS,
    ending_of,
    image_files,
    is_corrected,
)
from morula.images.movie import Movie
from morula.images.naming import Series, find_series, shared_folder
from morula.images.stored import Contents, StoredFrame
from morula.words import listed

CLOCKED_FRAMES = 4
"""How many headers are read to find the interval, where files state only when they were taken."""
"""How many things a message names before it says how many more there are."""


def open_movie(source: str | Path, *, channel: int | str | None = None) -> Movie:
    """Open a movie of stacks. `channel` is a name or a number: from 1 inside a file, or as the file names have it."""
    movie = open_frames(source, channel=channel)
    if movie.shape[0] == 1:
        raise MorulaError(
            f"{next(iter(movie.frames.values())).path} is a 2D image, and Morula needs a 3D stack for each frame. "
            "Save the planes as one stack; in Fiji, Image > Properties must show them as slices (z)."
        )
    return movie


def open_frames(source: str | Path, *, channel: int | str | None = None) -> Movie:
    """As `open_movie`, but a frame may be a single plane."""
    channel = channel_choice(channel)
    found = image_files(source)
    series, channel, notes = _choose_series(source, shared_folder(found), find_series(found), channel)
    files = series.by_number()
    first, alone = next(iter(files.values())), len(files) == 1
    contents = stored_frame(first, 0 if alone else None, None if channel is None else 0).contents()
    index = choose_channel(first, contents, channel)
    if contents.times == 1:
        frames = {t: stored_frame(path, None, index) for t, path in files.items()}
    elif alone:
        frames = {t: stored_frame(first, t, index) for t in range(contents.times)}
    else:
        raise MorulaError(f"{first} is a whole movie of {contents.times} frames, among other files. Name one file.")
    if corrected := [str(t) for t, path in files.items() if is_corrected(path)]:
        notes.append(f"Frames read from their SegmentationCorrected file: {listed(corrected)}.")
    if series.may_be_embryos():
        notes.append(f"{series.pattern} was read as the frames of one embryo. If they are several, name one file.")
    notes += missing_frames(source, list(frames))
    interval = contents.interval or _clocked_interval(files, contents.taken)
    return Movie(frames, contents.shape, contents.voxel_size, interval, (*contents.notes, *notes))


def stored_frame(path: Path, time: int | None = None, channel: int | None = None) -> StoredFrame:
    """A frame of the class that reads this file. Each format's library is imported only for its own files."""
    match ending_of(path, PLANE_ENDINGS):
        case ".klb":
            from morula.images.klb import KlbFrame

            return KlbFrame(path, time, channel)
        case ".lux.h5":
            from morula.images.luxendo import LuxendoFrame

            return LuxendoFrame(path, time, channel)
        case ".nd2":
            from morula.images.nd2 import Nd2Frame

            return Nd2Frame(path, time, channel)
        case ".zarr":
            from morula.images.ome_zarr import ZarrFrame

            return ZarrFrame(path, time, channel)
        case ending if ending in PICTURE_ENDINGS:
            from morula.images.pictures import PictureFrame

            return PictureFrame(path, time, channel)
        case ending if ending in VIDEO_ENDINGS:
            from morula.images.video import VideoFrame

            return VideoFrame(path, time, channel)
        case ending if ending in NIFTI_ENDINGS:
            from morula.images.nifti import NiftiFrame

            return NiftiFrame(path, time, channel)
        case None if path.suffix == BOOKMARK_ENDING:
            from morula.images.fiji.bookmarks import BookmarkFrame

            return BookmarkFrame(path, time, channel)
        case None:
            from morula.images.fiji.bioformats import BioFormatsFrame

            return BioFormatsFrame(path, time, channel)
    from morula.images.tiff import TiffFrame

    return TiffFrame(path, time, channel)


def _choose_series(
    source: str | Path, root: Path, found: list[Series], channel: int | str | None
) -> tuple[Series, int | str | None, list[str]]:
    """The movie, the channel still to be chosen inside its files, and notes."""
    notes = []
    # `t*.tif` also matches `t1_masks.tif`, but it is how the error below names the frames alone.
    found = [series for series in found if root / series.pattern == Path(source).expanduser().absolute()] or found
    frames = [len({number for number, _ in series.files}) for series in found]
    movies = [
        series
        for series, count in zip(found, frames, strict=True)
        if count > 1 or frames[0] == 1 or series.resembles(found[0])
    ]
    if strays := [series.files[0][1].name for series in found if series not in movies]:
        notes.append(f"Left out, as not named like the frames: {listed(strays)}.")
    named = [series for series in found if channel is not None and series.is_channel(channel)]
    if len(named) == 1 and len(found) > 1:
        return named[0], None, [f"Channel {channel} is {named[0].pattern}."]
    numbers = [series.channel_number() for series in movies]
    if len(movies) > 1 and None not in numbers and len(set(numbers)) == len(movies):
        choices = listed([f"{series.channel_number()} ({series.pattern})" for series in movies], 8)
        problem = f"has {len(movies)} channels" if channel is None else f"has no channel {channel}"
        raise MorulaError(f"{source} {problem}. Choose with --channel from: {choices}.")
    if len(movies) > 1:
        example = (named or movies)[0]
        raise MorulaError(
            f"{source} holds {len(movies)} movies (cameras, channels or embryos): "
            f"{listed([series.pattern for series in movies])}. "
            f'Name one, in quotes: "{root / example.pattern}".'
        )
    if named and len(stored_frame(movies[0].files[0][1], None, 0).contents().channels) == 1:
        channel = None
    return movies[0], channel, notes


def channel_choice(channel: int | str | None) -> int | str | None:
    """A command line gives numbers as text."""
    return int(channel) if isinstance(channel, str) and channel.strip().isdecimal() else channel


def choose_channel(path: Path, contents: Contents, channel: int | str | None) -> int | None:
    """The channel's index in the file; None where it has only one."""
    names = [name.casefold() for name in contents.channels]
    if isinstance(channel, int) and 1 <= channel <= len(names):
        return channel - 1 if len(names) > 1 else None
    if isinstance(channel, str) and names.count(channel.casefold()) == 1:
        return names.index(channel.casefold()) if len(names) > 1 else None
    if channel is None and len(names) == 1:
        return None
    choices = listed([f"{at} ({name})" if name else str(at) for at, name in enumerate(contents.channels, 1)], 8)
    problem = f"has {len(names)} channels" if channel is None else f"has no channel {channel}"
    raise MorulaError(f"{path} {problem}. Choose with --channel from: {choices}.")


def _clocked_interval(files: dict[int, Path], start: datetime | None) -> float | None:
    """From the clock times of the first frames, to the second. The median passes over a slow start or a pause."""
    if start is None:
        return None
    clock = {min(files): start}
    for t, path in itertools.islice(files.items(), 1, CLOCKED_FRAMES):
        with suppress(MorulaError):  # A damaged frame fails when it is read.
            if taken := stored_frame(path).contents().taken:
                clock[t] = taken
    steps = [(clock[b] - clock[a]).total_seconds() / (b - a) for a, b in itertools.pairwise(clock)]
    return calibration.minutes(round(statistics.median(steps)), "s") if steps else None


def missing_frames(source: str | Path, numbers: Sequence[int], stride: int = 1) -> list[str]:
    """A note on the gaps among the numbers, if there are any."""
    gaps = [_range(a + stride, b - stride) for a, b in itertools.pairwise(numbers) if b > a + stride]
    return [f"Frames missing from {source}: {listed(gaps)}."] if gaps else []


def _range(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"
