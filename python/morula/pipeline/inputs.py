"""Tying a results folder to its inputs and their calibration."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

from morula.errors import MorulaError
from morula.images import Movie, VoxelSize, open_movie
from morula.pipeline.labelling import holds_these_frames
from morula.results import Results
from morula.results.manifest import Source
from morula.results.sources import record_source

MAX_VOXEL_SIZE_UM = 100.0  # more than any nucleus: such a size is in nanometres
CHANNEL_SUFFIX = re.compile(r"(?P<path>.+)#(?P<channel>[^#/\\]+)")


def attach_images(
    results: Results,
    *,
    movie: str | Path | None,
    labels: str | Path | None = None,
    channel: int | str | None = None,
    voxel_size: VoxelSize | None = None,
    interval: float | None = None,
) -> None:
    """Record a movie, label images, or both. What is not given again stays as the last run had it."""
    manifest = results.manifest
    if manifest.table:
        raise _other_input(results, manifest.table)
    if channel is None and manifest.movie:
        channel = manifest.movie.channel
    opened: list[Movie] = []
    if movie is not None:
        opened.append(open_movie(movie, channel=channel))
        source = record_source(movie, results.path, channel)
        if not (manifest.labels or labels):
            _check_same_embryo(results, manifest.movie, source, opened[-1])
        elif manifest.movie and manifest.movie.path != source.path and Path(manifest.movie.path).exists():
            raise _other_input(results, manifest.movie)
        manifest.movie = source
    if labels is not None:
        opened.append(open_movie(labels))
        source = record_source(labels, results.path)
        _check_same_embryo(results, manifest.labels or (None if movie else manifest.movie), source, opened[-1])
        manifest.labels = source
    if Path(source.path) == results.path.resolve():
        raise MorulaError(f"{results.path} is the input itself. Give another folder for the results.")
    if opened[0].shape != opened[-1].shape:
        raise MorulaError(
            f"The frames of {labels} have the shape {opened[-1].shape}, and those of {movie} {opened[0].shape}. "
            "Give the labels of this movie, on the same grid."
        )

    stated = next((each.voxel_size for each in opened if each.voxel_size), None)
    set_voxel_size(results, voxel_size or manifest.voxel_size_um or stated, movie or labels)
    if voxel_size and stated and not all(map(_agree, voxel_size, stated)):
        results.notes.append(f"The files state a voxel size of {_sizes(stated)}; {_sizes(voxel_size)} was used.")
    set_interval(results, interval if interval is not None else manifest.interval_min or opened[0].interval)
    manifest.shape = opened[0].shape
    results.save()


def attach_table(results: Results, table: Path) -> None:
    """Record a table of positions."""
    source = record_source(table, results.path)
    if other := results.manifest.movie or results.manifest.labels:
        raise _other_input(results, other)
    if (old := results.manifest.table) and old.path != source.path and Path(old.path).exists():
        raise _other_input(results, old)
    results.manifest.table = source
    results.save()


def attach_signals(results: Results, signals: Mapping[str, str | Path]) -> None:
    """Record signal channels by name. `MOVIE#2` is channel 2 of a movie that has several."""
    for name, movie in signals.items():
        if not name.strip() or not name.isprintable():
            raise MorulaError(f"The signal {movie} has no usable name. Give it as NAME=MOVIE, such as Cdx2={movie}.")
        channel: int | str | None = None
        if not Path(movie).exists() and (parts := CHANNEL_SUFFIX.fullmatch(str(movie))):
            movie, channel = parts["path"], int(parts["channel"]) if parts["channel"].isdecimal() else parts["channel"]
        open_movie(movie, channel=channel)  # A wrong path should stop the run now, not after the segmentation.
        results.manifest.signals[name] = record_source(movie, results.path, channel)


def set_voxel_size(results: Results, voxel_size: VoxelSize | None, source: str | Path | None) -> None:
    """Record the voxel size, which is never guessed."""
    if voxel_size is None:
        raise MorulaError(
            f"{source} does not state its voxel size. Give it in micrometres, such as --voxel-size 2 0.208 0.208."
        )
    if len(voxel_size) != 3 or not all(0 < size <= MAX_VOXEL_SIZE_UM for size in voxel_size):
        raise MorulaError(
            f"The voxel size {_sizes(voxel_size)} is not possible. Give --voxel-size Z Y X in micrometres, each above "
            f"0 and at most {MAX_VOXEL_SIZE_UM:g}."
        )
    results.manifest.voxel_size_um = (float(voxel_size[0]), float(voxel_size[1]), float(voxel_size[2]))


def set_interval(results: Results, interval: float | None) -> None:
    """Record the minutes between frames, if they are known."""
    if interval is None:
        return
    if not 0 < interval < math.inf:
        raise MorulaError(f"The interval {interval:g} is not possible. Give --interval in minutes, above 0.")
    results.manifest.interval_min = float(interval)


def _check_same_embryo(results: Results, old: Source | None, new: Source, movie: Movie) -> None:
    """An input may move, or be named by another glob; another embryo must not overwrite this one's results."""
    if old and old.path != new.path and not holds_these_frames(results, movie):
        raise _other_input(results, old)


def _other_input(results: Results, source: Source) -> MorulaError:
    return MorulaError(f"{results.path} holds the results of another input, {source.path}. Choose another folder.")


def _agree(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=0.01)


def _sizes(voxel_size: VoxelSize) -> str:
    return " x ".join(f"{size:g}" for size in voxel_size) + " um"
