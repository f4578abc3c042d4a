"""Movies that pair by frame number: the signals, and labels with their images."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

from morula.errors import MorulaError
from morula.folders.sources import open_source, record_source
from morula.images import Movie, open_movie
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
    if not signals:
        return
    manifest = results.manifest
    if (own := manifest.movie or manifest.labels) is None:
        raise MorulaError(f"{results.path} was made from a table, so it has no labels to measure a signal in.")
    nuclei = open_source(own, results.path)
    for name, path in signals.items():
        if not name.strip() or not name.isprintable():
            raise MorulaError(f"The signal {path} has no usable name. Give it as NAME=MOVIE, such as Cdx2={path}.")
        if name in TAKEN_NAMES:
            raise MorulaError(
                f"A signal cannot be named {name}: {TAKEN_NAMES[name]} is one of Morula's own columns. Rename it."
            )
        channel: int | str | None = None
        if not Path(path).exists() and (parts := CHANNEL_SUFFIX.fullmatch(str(path))):
            path, channel = parts["path"], int(parts["channel"]) if parts["channel"].isdecimal() else parts["channel"]
        try:
            movie = open_movie(path, channel=channel)
        except MorulaError as error:  # That option is the histone's.
            raise MorulaError(str(error).replace("--channel", f"{name}={path}#CHANNEL")) from error
        if nuclei:
            check_pairing(path, movie, own.path, nuclei)
        manifest.signals[name] = record_source(path, results.path, channel, movie)
    results.save()


def check_pairing(path: str | Path, movie: Movie, other_path: str | Path, other: Movie) -> None:
    """Refuse two movies unless a frame number means the same grid and the same moment in both."""
    if movie.shape != other.shape:
        raise MorulaError(
            f"The frames of {path} have the shape {movie.shape}, and those of {other_path} {other.shape}. "
            "Give the same embryo's, on the same grid."
        )
    ours, theirs = list(movie.frames), list(other.frames)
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
