"""Tying a results folder to its inputs and their calibration."""

import math
from pathlib import Path

from morula.errors import MorulaError
from morula.folders.sources import Source, record_source
from morula.images import Movie, VoxelSize, open_movie
from morula.images.limits import check_voxel_size
from morula.pipeline.detections import forget_changed_images
from morula.pipeline.importing import check_labels
from morula.pipeline.labelling import holds_these_frames
from morula.pipeline.pairing import check_pairing
from morula.pipeline.polar_bodies import polar_bodies_fit
from morula.results import Results
from morula.results.folder import OWN_FOLDERS
from morula.specimen import Specimen, check_specimen
from morula.words import sides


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
        source = record_source(movie, results.path, channel, opened[-1])
        if not (manifest.labels or labels):
            _check_same_embryo(results, manifest.movie, source, opened[-1])
        elif (old := manifest.movie) and old.path != source.path and old.sample != source.sample:
            raise _other_input(results, old)
        manifest.movie = source
    if labels is not None:
        opened.append(open_movie(labels))
        source = record_source(labels, results.path, movie=opened[-1])
        _check_same_embryo(results, manifest.labels or (None if movie else manifest.movie), source, opened[-1])
        if not manifest.labels:  # An image that was given as labels by mistake must not be kept for the next run.
            check_labels(next(iter(opened[-1].frames.values())))
        manifest.labels = source
    for each in filter(None, (manifest.movie, manifest.labels)):
        if each.relative.split("/")[0] in (".", *OWN_FOLDERS):
            raise MorulaError(f"{results.path} would be written over its input, {each.path}. Give another folder.")
    if movie is not None and manifest.labels:
        check_pairing(manifest.labels.path, results.open(manifest.labels), movie, opened[0])

    _set_voxel_size(results, voxel_size, next(filter(None, (each.voxel_size for each in opened)), None), source)
    set_interval(results, interval, opened[0].interval)
    if movie is not None:
        forget_changed_images(results, opened[0].frames)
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


def set_interval(results: Results, given: float | None, stated: float | None = None) -> None:
    """Record the minutes from one frame number to the next: as given now or before, else as the files state them."""
    manifest = results.manifest
    check_interval(given)
    interval = given or (None if manifest.interval_given else stated) or manifest.interval_min
    if interval and stated and not _agree(interval, stated):
        results.notes.append(f"The files state an interval of {stated:g} minutes; {interval:g} was used.")
    if interval != manifest.interval_min:
        results.discard_report()
        fitted = polar_bodies_fit(results)
        manifest.interval_min = float(interval) if interval else None
        if fitted and not polar_bodies_fit(results):  # How fast cells divide tells whether it is a mouse embryo.
            results.begin("track")
    manifest.interval_given |= given is not None
    results.save()


def set_specimen(results: Results, given: Specimen | None) -> None:
    """Record what the user says the specimen is. It stands until it is given again."""
    check_specimen(given)
    if given and given != results.manifest.specimen:
        results.discard_report()
        results.manifest.specimen = given
        if not polar_bodies_fit(results):
            results.begin("track")
        results.save()


def check_interval(interval: float | None) -> None:
    """Refuse a time between frames that cannot be."""
    if interval is not None and not 0 < interval < math.inf:
        raise MorulaError(f"The interval {interval:g} is not possible. Give --interval in minutes, above 0.")


def _set_voxel_size(results: Results, given: VoxelSize | None, stated: VoxelSize | None, source: Source) -> None:
    """As given now or before, else as the files state it. It is never guessed."""
    manifest = results.manifest
    size = given or (None if manifest.voxel_size_given else stated) or manifest.voxel_size_um
    if size is None:
        raise MorulaError(
            f"{source.path} does not state its voxel size. Give it in micrometres, such as --voxel-size 2 0.208 0.208."
        )
    check_voxel_size(size)
    if stated and not all(map(_agree, size, stated)):
        results.notes.append(f"The files state a voxel size of {sides(stated)} um; {sides(size)} um was used.")
    elif given and given[0] == given[1] < given[2]:
        results.notes.append(f"The voxel size {sides(given)} um looks like X Y Z. If so, repeat with the z step first.")
    manifest.voxel_size_um = (float(size[0]), float(size[1]), float(size[2]))
    manifest.voxel_size_given |= given is not None


def _check_same_embryo(results: Results, old: Source | None, new: Source, movie: Movie) -> None:
    """An input may move, or be named by another glob; another embryo must not overwrite this one's results."""
    if old and old.path != new.path and not holds_these_frames(results, movie):
        raise _other_input(results, old)


def _other_input(results: Results, source: Source) -> MorulaError:
    return MorulaError(f"{results.path} holds the results of another input, {source.path}. Choose another folder.")


def _agree(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=0.01)
