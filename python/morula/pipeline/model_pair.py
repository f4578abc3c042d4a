"""Segmenting with an early and a late model. No model runs twice on a frame, however often a run is resumed."""

import shutil
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from morula.atomic import copy_file, remove_file
from morula.errors import MorulaError
from morula.folders.digests import digest, file_digest
from morula.images import Frame, read_labels, write_labels
from morula.images.tiff import TiffFrame
from morula.pipeline.labelling import FrameLabels, KnownEvidence, label_frames
from morula.pipeline.segment_jobs import describe_frame, segment_frame
from morula.pipeline.verdict import EarlyVerdict
from morula.pipeline.workers import Workers
from morula.progress import Progress, counted
from morula.results import Results
from morula.results.labels import SECOND
from morula.segment import Model
from morula.segment.handover import SWITCH_AT, Handover, find_handover
from morula.segment.spares import Spares

DRAFTS = "drafts"


def label_with_pair(
    results: Results,
    frames: Mapping[int, Frame],
    early: Model,
    late: Model,
    nucleus_size: float | None,
    reading: str,
    workers: Workers,
    progress: Progress,
) -> list[str]:
    """Label the frames with a pair of models, as `label_frames` does with one. `reading` is a digest of how the frames
    are read."""
    first, second = (_Drafts(results, frames, model, nucleus_size, reading, workers) for model in (early, late))
    task = "Segmenting with the early model"
    with closing(first.counts(list(frames), task, progress)) as counts:
        handover = find_handover(counts)
    progress(task, len(frames), len(frames))
    averaged = [t for t in frames if handover.is_averaged(t)]
    for _ in second.counts(averaged, "Segmenting with both models", progress):
        pass

    def label(t: int) -> Callable[[], FrameLabels]:
        drafts = second if handover.is_late(t) else first
        if drafts.path(t).exists():
            labels = read_labels(TiffFrame(drafts.path(t)))
            return partial(describe_frame, frames[t], results.voxel_size, labels, drafts.evidence(t), drafts.spares(t))
        return partial(segment_frame, frames[t], results.voxel_size, drafts.model, nucleus_size)

    _keep_seconds(results, {t: (first if handover.is_late(t) else second).path(t) for t in averaged})
    method = digest(early.key, late.key, handover.switch, reading)
    notes = label_frames(results, frames, label, method, "Finishing the labels", workers, progress)
    kept = {path for one in (first, second) for t in frames for path in (one.path(t), one.spares_path(t))}
    for path in set((results.work / DRAFTS).glob("*.tif")) - kept:
        remove_file(path)
    return [_note(handover, averaged, min(frames)), *notes]


def forget_pair(results: Results) -> None:
    """Remove what a pair of models left, when the labels no longer come from one."""
    _keep_seconds(results, {})
    shutil.rmtree(results.work / DRAFTS, ignore_errors=True)


@dataclass(frozen=True)
class _Drafts:
    """One model's labels, kept until it is known which model each frame takes, and for later runs."""

    results: Results
    frames: Mapping[int, Frame]
    model: Model
    nucleus_size: float | None
    reading: str
    workers: Workers

    def path(self, t: int) -> Path:
        return self.results.work / DRAFTS / f"t{t:05d}-{self._key(t)}.tif"

    def spares_path(self, t: int) -> Path:
        return self.path(t).with_suffix(".spares.tif")

    def counts(self, times: list[int], task: str, progress: Progress) -> Generator[tuple[int, int], None, None]:
        """The number of nuclei in each frame, in order. Frames are segmented only as they are asked for."""
        cache, kind, voxel_size = self.results.cache, f"{DRAFTS}/{self.model.key}", self.results.voxel_size
        known = {t: cache.get(kind, t, self._key(t)) if self.path(t).exists() else None for t in times}
        futures = self.workers.run(
            partial(segment_frame, self.frames[t], voxel_size, self.model, self.nucleus_size)
            for t in times
            if known[t] is None
        )
        early = EarlyVerdict(self.results, self.frames, progress)
        for t in counted(times, task, progress):
            if (nuclei := known[t]) is None:
                future = next(futures)
                if isinstance(future.exception(), MorulaError):
                    continue  # The frame is tried again with the rest, and its error is reported then.
                done = future.result()
                early.add(t, done.geometry, done.evidence)
                if done.spares:
                    write_labels(self.spares_path(t), done.spares.labels, voxel_size)
                    cache.put(f"{kind}-spares", t, self._key(t), pd.DataFrame({"p": done.spares.probabilities}))
                write_labels(self.path(t), done.labels, voxel_size)
                cache.put(f"{kind}-evidence", t, self._key(t), pd.DataFrame([done.evidence], dtype=float))
                cache.put(kind, t, self._key(t), nuclei := done.geometry[["label"]])
            yield t, len(nuclei)

    def evidence(self, t: int) -> KnownEvidence:
        """What the image said about the labels of a frame that `counts` has segmented."""
        table = self.results.cache.get(f"{DRAFTS}/{self.model.key}-evidence", t, self._key(t))
        return {} if table is None else {str(name): float(value) for name, value in table.iloc[0].dropna().items()}

    def spares(self, t: int) -> Spares | None:
        """The spare candidates of a frame that `counts` has segmented."""
        table = self.results.cache.get(f"{DRAFTS}/{self.model.key}-spares", t, self._key(t))
        return None if table is None else Spares(read_labels(TiffFrame(self.spares_path(t))), table["p"].tolist())

    def _key(self, t: int) -> str:
        return digest(self.model.key, self.reading, self.frames[t].fingerprint())


def _keep_seconds(results: Results, drafts: Mapping[int, Path]) -> None:
    folder = results.path / SECOND
    wanted = {results.labels.second_path(t): draft for t, draft in drafts.items() if draft.exists()}
    for path in set(folder.glob(f"t{'[0-9]' * 5}*.tif")) - set(wanted):
        remove_file(path)
    for path, draft in wanted.items():
        if file_digest(path) != file_digest(draft):
            copy_file(draft, path)
    with suppress(OSError):
        folder.rmdir()


def _note(handover: Handover, averaged: list[int], first_frame: int) -> str:
    if handover.switch is None:
        which = f"The embryo stays under {SWITCH_AT} nuclei, so all labels are the early model's."
    elif handover.switch == first_frame:
        which = f"The embryo starts at {SWITCH_AT} nuclei or more, so all labels are the late model's."
    else:
        which = f"The late model takes over in frame {handover.switch}, at {SWITCH_AT} nuclei."
    return which + (f" Volumes are averaged over both in frames {averaged[0]} to {averaged[-1]}." if averaged else "")
