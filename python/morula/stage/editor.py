"""Labelling the stages of cropped embryos. Each change is in the annotation file when its call returns."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from morula.atomic import copy_file
from morula.errors import MorulaError
from morula.folders.digests import file_digest
from morula.folders.lock import locked
from morula.stage import key_frames
from morula.stage.annotations import Annotations, read_annotations, save_annotations
from morula.stage.layout import ANNOTATIONS, STAGES, EmbryoId, find_movies, stages_of
from morula.stage.stages import NEMATODE, StagesGiven, write_stages
from morula.stage.timeline import UNLABELLED, FrameStages, Interval, frame_labels

Intervals = tuple[Interval, ...]
Edit = tuple[EmbryoId, Intervals]


@contextmanager
def labelling(crops: Path, annotations: Path | None, stages: StagesGiven | None) -> Iterator["StageLabels"]:
    """Open an annotation file, which may be new, as its only writer."""
    labels = StageLabels(crops, annotations, stages)
    with locked(labels.path, labels.path.with_name(f".{labels.path.name}.lock")):
        yield labels


class StageLabels:
    """The file is read again whenever it has changed, so it may be edited by hand meanwhile."""

    def __init__(self, crops: Path, annotations: Path | None, stages: StagesGiven | None) -> None:
        self.crops, self.path = crops, annotations or crops / ANNOTATIONS
        self.movies, self.stages = find_movies(crops), stages_of(crops, stages)
        self.kept: Path | None = None
        """The copy of the file that the last change made."""
        self._undo: list[Edit] = []
        self._redo: list[Edit] = []
        self._read: tuple[str | None, Annotations] = None, Annotations({}, ())
        _ = self.annotations

    @property
    def annotations(self) -> Annotations:
        """What the file says now."""
        if (version := file_digest(self.path)) != self._read[0]:
            self._read = version, read_annotations(self.path, self.stages) if version else Annotations({}, ())
        return self._read[1]

    def intervals(self, embryo: EmbryoId) -> Intervals:
        """An embryo's labelled stages. One without a row has none."""
        return self.annotations.intervals.get(embryo, ())

    def problems(self, embryo: EmbryoId) -> list[str]:
        """What is wrong with an embryo's row."""
        return [line.replace(f" ({embryo})", "") for line in self.annotations.problems if f"({embryo})" in line]

    def read(self, embryo: EmbryoId, frames: int) -> FrameStages:
        """Each frame's place among the stages."""
        return frame_labels(self.intervals(embryo), self.stages, frames)

    def write(self, embryo: EmbryoId, stages: FrameStages) -> None:
        """Replace an embryo's stages, as one step that can be undone."""
        if np.array_equal(stages, self.read(embryo, len(stages))):
            raise MorulaError("That changes nothing: it is labelled so already.")
        runs = [run for run in key_frames.runs(stages) if run[0] != UNLABELLED]
        self._undo.append(self._save(embryo, tuple(Interval(self.stages.names[k], a, b) for k, a, b in runs)))
        self._redo.clear()

    def undo(self) -> EmbryoId:
        """Take back the last change since the file was opened, and say whose it was."""
        return self._move(self._undo, self._redo, "undo")

    def redo(self) -> EmbryoId:
        """Make the last undone change again, and say whose it was."""
        return self._move(self._redo, self._undo, "redo")

    def _move(self, source: list[Edit], target: list[Edit], verb: str) -> EmbryoId:
        if not source:
            raise MorulaError(f"There is nothing to {verb}.")
        target.append(self._save(*source[-1]))
        return source.pop()[0]

    def _save(self, embryo: EmbryoId, intervals: Intervals) -> Edit:
        before, self.kept = self.intervals(embryo), None
        if self.problems(embryo) and all(embryo != changed for changed, _ in self._undo + self._redo):
            # Cells that could not be understood are not written back, but somebody may know what they meant.
            self.kept = self.path.with_name(f"{self.path.name}.{str(file_digest(self.path))[:6]}.bak")
            copy_file(self.path, self.kept)
        if self.stages != NEMATODE and not (self.crops / STAGES).exists():
            with suppress(MorulaError):  # The images may be in a read-only archive.
                write_stages(self.crops / STAGES, self.stages)
        save_annotations(self.path, {embryo: intervals})
        return embryo, before
