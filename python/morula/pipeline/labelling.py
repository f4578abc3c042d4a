"""Bringing each frame's labels up to date, by segmenting or by importing, without ever losing a correction."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from morula.errors import MorulaError
from morula.folders.changes import applied
from morula.folders.sources import sample_digest
from morula.images import Frame, Labels, Movie, Shape
from morula.mentions import option
from morula.pipeline.detections import remember_geometry
from morula.pipeline.embryo_choice import anchor_older_folder
from morula.pipeline.fates import place_fates
from morula.pipeline.unmended import remember_unmended
from morula.pipeline.verdict import EarlyVerdict
from morula.pipeline.workers import Workers
from morula.progress import Progress, counted
from morula.results import Results
from morula.results.labels import Origin
from morula.segment.spares import Spares

KnownEvidence = dict[str, float | None]
"""The fields of `segment.Evidence` by name, as they are stored."""


@dataclass(frozen=True)
class FrameLabels:
    """What a worker makes of one frame."""

    labels: Labels
    geometry: pd.DataFrame
    sample: str
    evidence: KnownEvidence = field(default_factory=dict)
    spares: Spares | None = None
    spare_geometry: pd.DataFrame | None = None


def label_frames(
    results: Results,
    frames: Mapping[int, Frame],
    label: Callable[[int], Callable[[], FrameLabels]],
    method: str,
    task: str,
    workers: Workers,
    progress: Progress,
    *,
    keep_copies: bool = False,
) -> list[str]:
    """Run the job `label(t)` for each frame that is new or changed, or was made by another `method`; return notes.

    A frame that cannot be read does not stop the others: its error is raised when they are stored. With
    `keep_copies`, a frame whose file was only copied keeps its labels, which another processor may draw otherwise.
    """
    named = results.corrections.frames()
    for t in named:
        if not results.labels.path(t).exists():
            _replay_edits(results, t)
    fingerprints = {t: frame.fingerprint() for t, frame in frames.items()}
    stale = [t for t in frames if not _is_current(results.labels.origin(t), method, fingerprints[t])]
    stale = sorted({*stale, *(t for t in frames if not results.labels.can_mend(t))})
    if keep_copies:
        stale = [t for t in stale if not _adopt_copy(results, t, frames[t], method, fingerprints[t])]
    corrected = [t for t in stale if t in named or results.labels.is_edited(t)]
    for t in corrected:
        origin = results.labels.origin(t)
        if origin and origin.fingerprint != fingerprints[t] and not _is_same_image(results, t, frames[t]):
            raise MorulaError(
                f"{frames[t].path} has changed since frame {t} was corrected by hand. Put the old file back, give the "
                f"old {option('channel')}, or choose a new results folder."
            )
    todo = [t for t in stale if t not in corrected]
    if todo:
        place_fates(results, todo)
        anchor_older_folder(results)
        results.begin("segment")

    failures: list[MorulaError] = []
    early = EarlyVerdict(results, frames, progress)
    for t, future in zip(counted(todo, task, progress), workers.run(map(label, todo)), strict=True):
        try:
            done = future.result()
            _check_shape(frames[t], done.labels.shape, results.manifest.shape)
        except MorulaError as error:
            failures.append(error)
            continue
        _store(results, t, done, Origin(method=method, fingerprint=fingerprints[t], sample=done.sample))
        early.add(t, done.geometry, done.evidence)
    if failures:
        more = f" {len(failures) - 1} more frames failed." if len(failures) > 1 else ""
        kept = " The other frames are saved." if len(failures) < len(frames) else ""
        raise MorulaError(f"{failures[0]}{more}{kept}") from failures[0]
    return [f"Frames corrected by hand were kept as they are: {', '.join(map(str, corrected))}."] if corrected else []


def _store(results: Results, t: int, done: FrameLabels, origin: Origin) -> None:
    spares, origin.spares = (done.spares.labels, done.spares.probabilities) if done.spares else (None, [])
    origin.evidence = done.evidence
    results.labels.write_computed(t, done.labels, results.voxel_size, origin, spares)
    remember_geometry(results, t, done.geometry)
    if done.evidence:
        remember_unmended(results, t, done.geometry, done.spare_geometry)


def holds_these_frames(results: Results, movie: Movie) -> bool:
    """Whether the folder's labels, if it has any, were made from this movie."""
    if not results.labels.frames():
        return True
    common = next((t for t in movie.frames if results.labels.origin(t)), None)
    return common is not None and _is_same_image(results, common, movie.frames[common])


def _replay_edits(results: Results, t: int) -> None:
    """Make a corrected frame's deleted label file again. Segmenting it anew would lose the edits."""
    if not results.labels.uncorrected_path(t).exists():
        raise MorulaError(
            f"{results.labels.path(t)} and its uncorrected twin are missing, and that frame was corrected by hand. "
            "Restore them from a backup, or choose a new results folder."
        )
    labels = results.labels.read(t, uncorrected=True)
    for edit in results.corrections.history().done:
        if changes := [change for change in edit.changes if change.t == t]:
            labels = applied(labels, changes)
    results.labels.write_corrected(t, labels, results.voxel_size)


def _adopt_copy(results: Results, t: int, frame: Frame, method: str, fingerprint: str) -> bool:
    origin = results.labels.origin(t)
    # The sample of a frame without nuclei holds no voxels, so any image would pass for it.
    if origin is None or origin.method != method or not results.labels.read_unmended(t).voxels.size:
        return False
    if not results.labels.can_mend(t) or not _is_same_image(results, t, frame):
        return False
    results.labels.write_origin(t, origin.model_copy(update={"fingerprint": fingerprint}))
    return True


def _is_current(origin: Origin | None, method: str, fingerprint: str) -> bool:
    return origin is not None and (origin.method, origin.fingerprint) == (method, fingerprint)


def _is_same_image(results: Results, t: int, frame: Frame) -> bool:
    origin, labels = results.labels.origin(t), results.labels.read_unmended(t)
    with frame.open() as volume:
        return origin is not None and volume.shape == labels.shape and sample_digest(volume, labels) == origin.sample


def _check_shape(frame: Frame, shape: Shape, expected: Shape | None) -> None:
    if shape != expected:
        raise MorulaError(
            f"{frame.path} has the shape {shape}, and the first frame {expected}. Replace it, or move it out of the "
            "movie's folder."
        )
