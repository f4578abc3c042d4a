"""Movies that pair by frame number: the signals, and labels with their images."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from morula.errors import MorulaError
from morula.folders.sources import RecordedInput, open_source, record_companion
from morula.images import Movie
from morula.images.selection import Reading, Selection, number_or_name
from morula.mentions import option
from morula.results import Results

CHANNEL_SUFFIX = re.compile(r"(?P<path>.+)#(?P<channel>[^#/\\]+)")
TAKEN_NAMES = {"histone": "histone_mean", "aspect": "aspect_ratio"}
"""A signal of such a name would overwrite this column."""
INTERVAL_TOLERANCE = 0.25
"""Clock times jitter by less, and a channel that skips every second frame differs by more."""


def attach_signals(results: Results, signals: Mapping[str, str | Path]) -> None:
    """Record signal channels by name. `MOVIE#2` is channel 2 of a movie that has several.

    One that does not fit stops the run now, not after the segmentation, and is not kept for the next.
    """
    manifest = results.manifest
    own = manifest.movie or manifest.labels
    # Earlier signals follow a new choice of frames, crop or axes.
    given: dict[str, tuple[str | Path, int | str | None]] = {
        name: (old.path, old.channel)
        for name, old in manifest.signals.items()
        if own and is_cut_otherwise(old, own.selection)
    }
    given |= {name: _with_channel(path) for name, path in signals.items()}
    if not given:
        return
    if own is None:
        raise MorulaError(f"{results.path} was made from a table, so it has no labels to measure a signal in.")
    nuclei = open_source(own, results.path)
    reading = Reading(numbered=len(nuclei.all_frames if nuclei else manifest.frames) > 1)
    for name, (path, channel) in given.items():
        if not name.strip() or not name.isprintable():
            raise MorulaError(f"The signal {path} has no usable name. Give it as NAME=MOVIE, such as Cdx2={path}.")
        if name in TAKEN_NAMES:
            raise MorulaError(
                f"A signal cannot be named {name}: {TAKEN_NAMES[name]} is one of Morula's own columns. Rename it."
            )
        try:
            wanted, earlier = replace(own.selection, channel=channel), manifest.signals.get(name)
            source, movie = record_companion(path, results.path, wanted, reading, manifest.shape, earlier)
        except MorulaError as error:  # That option is the histone's.
            own_option = option("signals", {name: f"{path}#CHANNEL"})
            raise MorulaError(str(error).replace(option("channel"), own_option)) from error
        if nuclei:
            check_pairing(path, movie, own.path, nuclei)
        manifest.signals[name] = source
    results.save()


def is_cut_otherwise(source: RecordedInput, wanted: Selection) -> bool:
    """Whether an input was recorded with other frames, another crop or other stated axes."""
    return (source.frames, source.crop) != (wanted.frames, wanted.crop) or source.axes not in (None, wanted.axes)


def _with_channel(path: str | Path) -> tuple[str | Path, int | str | None]:
    if not Path(path).exists() and (parts := CHANNEL_SUFFIX.fullmatch(str(path))):
        return parts["path"], number_or_name(parts["channel"])
    return path, None


def check_pairing(path: str | Path, movie: Movie, other_path: str | Path, other: Movie) -> None:
    """Refuse two movies unless a frame number means the same grid and the same moment in both."""
    if movie.shape != other.shape:
        raise MorulaError(
            f"The frames of {path} have the shape {movie.shape}, and those of {other_path} {other.shape}. "
            "Give the same embryo's, on the same grid."
        )
    ours, theirs = movie.all_frames, other.all_frames
    spans = f"{path} has the frames {ours[0]} to {ours[-1]}, and {other_path} {theirs[0]} to {theirs[-1]}."
    if set(ours).isdisjoint(theirs):
        raise MorulaError(f"{spans} Channels pair by frame number: give the same embryo's, numbered alike.")
    if not (_is_one_file(movie) or _is_one_file(other)):
        return
    # One file cannot say which frames it holds: they always count 0, 1, 2.
    if len(ours) == len(theirs) and ours != theirs:
        raise MorulaError(f"{spans} The frames in one file count from 0, so number the other's files 0, 1, 2 too.")
    if (
        movie.interval
        and other.interval
        and not math.isclose(movie.interval, other.interval, rel_tol=INTERVAL_TOLERANCE)
    ):
        raise MorulaError(
            f"{path} has a frame every {movie.interval:g} minutes, and {other_path} every {other.interval:g}. "
            "Save the one that was imaged less often as a file for each frame, numbered like the other's frames."
        )


def _is_one_file(movie: Movie) -> bool:
    return len(movie.frames) > 1 and len({frame.path for frame in movie.frames.values()}) == 1
