"""Tying a results folder to its inputs and their calibration."""

import math
from dataclasses import replace
from pathlib import Path

from morula.errors import MorulaError
from morula.folders.sources import RecordedInput, record_companion, record_movie, record_source
from morula.images import Movie, VoxelSize
from morula.images.given_labels import check_numbering
from morula.images.limits import check_voxel_size
from morula.images.repeats import check_one_stack
from morula.images.selection import NOTHING_CHOSEN, Reading, Selection, crop_start
from morula.mentions import option
from morula.pipeline.detections import forget_changed_images
from morula.pipeline.embryo_choice import move_anchor
from morula.pipeline.fates import browser_saves, has_fates
from morula.pipeline.labelling import holds_these_frames
from morula.pipeline.paired_movies import check_pairing, is_cut_otherwise
from morula.pipeline.polar_bodies import polar_bodies_fit
from morula.results import Results
from morula.results.folder import MATCH_CHANGES, OWN_FOLDERS
from morula.specimen import Specimen, check_specimen
from morula.words import sides


def attach_images(
    results: Results,
    *,
    movie: str | Path | None,
    labels: str | Path | None = None,
    selection: Selection = NOTHING_CHOSEN,
    voxel_size: VoxelSize | None = None,
    interval: float | None = None,
) -> None:
    """Record a movie, label images, or both. What is not given again stays as the last run had it."""
    manifest = results.manifest
    if manifest.table:
        raise _other_input(results, manifest.table)
    earlier = manifest.movie or manifest.labels
    wanted = selection.after(earlier.selection if earlier else Selection())
    opened: list[Movie] = []
    if movie is not None:
        source, images = record_movie(movie, results.path, wanted, Reading(), manifest.movie)
        if not (manifest.labels or labels):
            _check_same_embryo(results, manifest.movie, source, images)
        elif (old := manifest.movie) and _is_elsewhere(old, source) and not _has_same_images(old, source, images):
            raise _other_input(results, old)
        opened.append(images)
        manifest.movie = source
    if labels is None and manifest.labels and is_cut_otherwise(manifest.labels, wanted):
        labels = manifest.labels.path
    if labels is not None:
        if manifest.movie:
            shape = opened[0].shape if opened else manifest.shape
            if not opened and is_cut_otherwise(manifest.movie, wanted):
                raise MorulaError(f"{results.path} also has a movie. Choose its frames or crop in `morula run`.")
            reading = Reading(labels=True, numbered=len(opened[0].all_frames if opened else manifest.frames) > 1)
            source, given = record_companion(
                labels, results.path, replace(wanted, channel=None), reading, shape, manifest.labels
            )
        else:
            source, given = record_movie(labels, results.path, wanted, Reading(labels=True), manifest.labels)
        _check_same_embryo(results, manifest.labels or (None if movie else manifest.movie), source, given)
        if not manifest.labels:  # An image that was given as labels by mistake must not be kept for the next run.
            check_numbering(list(given.frames.values()))
        opened.append(given)
        manifest.labels = source
    if earlier:
        _check_corrections_fit(results, earlier.selection, wanted, opened[0])
    for each in filter(None, (manifest.movie, manifest.labels)):
        if each.relative.split("/")[0] in (".", *OWN_FOLDERS):
            raise MorulaError(f"{results.path} would be written over its input, {each.path}. Give another folder.")
    if movie is not None and manifest.labels:
        check_pairing(manifest.labels.path, results.open(manifest.labels), movie, opened[0])

    _set_voxel_size(results, voxel_size, next(filter(None, (each.voxel_size for each in opened)), None), source)
    if not (earlier or wanted.axes):
        results.notes += check_one_stack(opened[0], results.voxel_size[0], labels=movie is None)
    set_interval(results, interval, opened[0].interval)
    if movie is not None:
        forget_changed_images(results, opened[0].frames)
    if earlier and earlier.crop != wanted.crop:
        move_anchor(results, crop_start(earlier.crop) - crop_start(wanted.crop))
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
        raise MorulaError(f"The interval {interval:g} is not possible. Give {option('interval')} in minutes, above 0.")


def _set_voxel_size(results: Results, given: VoxelSize | None, stated: VoxelSize | None, source: RecordedInput) -> None:
    """Set the voxel size as given now or before, else as the files state it. It is never guessed."""
    manifest = results.manifest
    size = given or (None if manifest.voxel_size_given else stated) or manifest.voxel_size_um
    if size is None:
        raise MorulaError(
            f"{source.path} does not state its voxel size. Give it in micrometres, such as "
            f"{option('voxel_size', (2, 0.208, 0.208))}."
        )
    check_voxel_size(size)
    if stated and not all(map(_agree, size, stated)):
        results.notes.append(f"The files state a voxel size of {sides(stated)} um; {sides(size)} um was used.")
    elif given and given[0] == given[1] < given[2]:
        results.notes.append(f"The voxel size {sides(given)} um looks like X Y Z. If so, repeat with the z step first.")
    manifest.voxel_size_um = (float(size[0]), float(size[1]), float(size[2]))
    manifest.voxel_size_given |= given is not None


def _check_same_embryo(results: Results, old: RecordedInput | None, new: RecordedInput, movie: Movie) -> None:
    """An input may move, or be named by another glob; another embryo must not overwrite this one's results."""
    if not old or not _is_elsewhere(old, new):
        return
    is_neighbour = old.path == new.path and old.position_name is not None
    if (is_neighbour and results.labels.frames()) or not holds_these_frames(results, movie):
        raise _other_input(results, old)


def _has_same_images(old: RecordedInput, new: RecordedInput, movie: Movie) -> bool:
    """The first frame is read again only if the records differ, as one of version 0.1.0 may."""
    return old.sample == new.sample or old.recognises(movie)


def _is_elsewhere(old: RecordedInput, new: RecordedInput) -> bool:
    return (old.path, old.position_name) != (new.path, new.position_name)


def _check_corrections_fit(results: Results, old: Selection, new: Selection, movie: Movie) -> None:
    """Corrections and fates name voxels and nuclei, which another crop, other axes or deeper stacks would move."""
    shape, before = movie.shape, results.manifest.shape or movie.shape
    is_moved = old.crop != new.crop and (shape != before or (crop_start(old.crop) != crop_start(new.crop)).any())
    changed = option("axes") if old.axes != new.axes else option("crop") if is_moved else None
    if not changed and shape == before:
        return
    is_corrected = results.corrections.history().done or any(map(results.labels.is_edited, results.labels.frames()))
    if changed and (is_corrected or has_fates(results) or browser_saves(results.path / MATCH_CHANGES)):
        raise MorulaError(
            f"{results.path} was corrected by hand, so its {changed} cannot change. Leave {changed} out, or choose "
            "a new results folder."
        )
    if is_corrected and not holds_these_frames(results, movie):
        raise MorulaError(
            f"{results.path} was corrected by hand on frames of {sides(before)} voxels, and the input has changed to "
            f"{sides(shape)}. Choose the earlier frames with {option('frames')}, or a new results folder."
        )


def _other_input(results: Results, source: RecordedInput) -> MorulaError:
    name = source.path + ("" if source.position is None else f" at position {source.position}")
    return MorulaError(f"{results.path} holds the results of another input, {name}. Choose another folder.")


def _agree(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=0.01)
