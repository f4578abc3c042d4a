"""The part of `run` between segmenting and tracking: the lineage mends the labels.

It always starts from the network's own labels, so the result does not depend on earlier runs.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import numpy as np
import pandas as pd

from morula.folders.digests import digest, file_digest
from morula.images import Frame, Labels
from morula.lineage import PARENT, Lineage
from morula.lineage.mending import Mending
from morula.measure.geometry import describe_nuclei
from morula.mend.draft import MovieDraft, Repair, marks_of, repaired
from morula.mend.movie import mend
from morula.mend.repairs import ImageReader
from morula.mentions import option
from morula.pipeline.detections import describe_frames, frame_notes, remember_geometry, update_detections
from morula.pipeline.embryo_choice import anchor_older_folder, anchor_setting, stored_anchor
from morula.pipeline.fates import has_fates, place_fates, read_fates
from morula.pipeline.unmended import spare_nuclei, unmended_nuclei
from morula.pipeline.verdict import update_verdict
from morula.progress import Progress, counted
from morula.results import Results
from morula.results.labels import Mark
from morula.words import count


def update_mending(results: Results, progress: Progress, *, embryo: int | None = None) -> None:
    """Bring the mending of segmented labels up to date, or take it back where it is switched off."""
    if results.manifest.labels:
        return
    _mend_labels(results, embryo, progress)
    origins = filter(None, map(results.labels.origin, results.manifest.frames))
    if removed := sum(mark.how == Mending.REMOVED for origin in origins for mark in origin.mended.values()):
        results.step("segment").notes.append(
            f"{count(removed, 'label')} of faint things that came and went were taken for haze and removed. To keep "
            f"the network's own labels, give {option('mend', False)}."
        )
    results.save()


def _mend_labels(results: Results, embryo: int | None, progress: Progress) -> None:
    step, frames = results.step("segment").model_copy(deep=True), results.manifest.frames
    wanted = bool(step.settings.get("mend"))
    if embryo is None:
        embryo = cast(int | None, results.step("track").settings.get("embryo"))
    if wanted and results.manifest.mending_key == _key(results, embryo):
        return
    anchor_older_folder(results)
    fixed = _fixed_frames(results)
    repairs = _find_repairs(results, fixed, embryo, progress) if wanted else {}
    todo = [t for t in frames if t not in fixed and (repairs.get(t) or results.labels.unmended_path(t).exists())]
    # Finding the repairs takes long, and another program may have saved a frame or a fate meanwhile.
    todo = [t for t in todo if not results.labels.is_edited(t)]
    if todo:
        outdated = set(frame_notes(results, frames, describe_frames(results, frames)))
        step.notes = [note for note in step.notes if note not in outdated]
        place_fates(results, todo)
        results.begin("segment")
        images = results.movie().frames
        for t in counted(todo, "Saving the mended labels", progress):
            _store(results, t, images[t], repairs.get(t, []))
    results.manifest.mending_key = _key(results, embryo) if wanted else None
    if todo:
        update_detections(results, frames, step.settings, step.notes, progress)


def _fixed_frames(results: Results) -> set[int]:
    """The frames that a person has edited or has named in a decision or a fate, and those that a decision spans.

    A nucleus that is added under a pinned link would be left out, and one under a cut link would join it again.
    """
    spans = {(min(pin.nuclei)[0], max(pin.nuclei)[0]) for pin in results.corrections.pins()}
    touched = {t for t in results.manifest.frames if results.labels.is_edited(t) or any(a < t < b for a, b in spans)}
    return touched | results.corrections.frames() | _frames_with_fates(results)


def _frames_with_fates(results: Results) -> set[int]:
    """The frames in which a fate names a nucleus. One that has lost its nucleus is free, as mending may restore it."""
    if not has_fates(results):
        return set()
    unlinked = Lineage(describe_frames(results, results.manifest.frames).assign(**dict.fromkeys(PARENT)))
    return {t for t, _ in read_fates(results.path, unlinked)[0].overrides}


def _find_repairs(results: Results, fixed: set[int], embryo: int | None, progress: Progress) -> dict[int, list[Repair]]:
    frames, images = results.manifest.frames, results.movie().frames
    update_verdict(results)
    assert results.manifest.verdict
    free = [t for t in frames if t not in fixed]
    if len(frames) < 2 or not free or "channel" in results.manifest.verdict.causes:
        return {}
    tables = [describe_frames(results, [t]) if t in fixed else unmended_nuclei(results, t) for t in frames]
    nuclei = pd.concat(tables, ignore_index=True)
    if nuclei.empty:
        return {}

    @contextmanager
    def read(t: int) -> Iterator[tuple[Labels, ImageReader]]:
        with images[t].open() as volume:
            yield results.labels.read_unmended(t), volume.read

    draft = MovieDraft(frames, fixed, results.voxel_size, read)
    spares, pins = spare_nuclei(results, free, nuclei), results.corrections.pins()
    anchor, read_spares = stored_anchor(results), results.labels.read_spares
    lineage = mend(draft, nuclei, spares, read_spares, pins=pins, embryo=embryo, anchor=anchor, progress=progress)
    # Embryos are numbered by their counts of nuclei, which mending changes.
    results.remember("track", results.step("track").settings | anchor_setting(results, lineage.nuclei, embryo))
    return draft.repairs


def _store(results: Results, t: int, frame: Frame, repairs: list[Repair]) -> None:
    labels = repaired(results.labels.read_unmended(t), repairs).trimmed()
    image = frame.read(labels.region) if labels.voxels.size else None
    geometry = describe_nuclei(labels, results.voxel_size, image)
    voxels = (geometry.set_index("label")["volume_um3"] / np.prod(results.voxel_size)).round()
    hows = marks_of(repairs)
    marks = {label: Mark(how=how, voxels=int(voxels.get(label, 0))) for label, how in hows.items()}
    results.labels.write_mended(t, labels, results.voxel_size, marks)
    remember_geometry(results, t, geometry)


def _key(results: Results, embryo: int | None) -> str:
    """A frame that was segmented again has lost its mending, which shows in its uncorrected labels."""
    store = results.labels
    paths = (store.uncorrected_path, store.unmended_path, store.spares_path)
    return digest(embryo, [(t, *(file_digest(path(t)) for path in paths)) for t in results.manifest.frames])
