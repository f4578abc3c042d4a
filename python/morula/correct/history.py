"""Label files with a history: an edit is on disk when its call returns, and can be undone on any later day."""

import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from morula.atomic import replacing
from morula.correct.frames import RecentFrames
from morula.errors import MorulaError
from morula.folders.changes import applied, inverse
from morula.folders.corrections import Change, Correction, CorrectionLog
from morula.folders.digests import digest, file_digest
from morula.images import Frame, Labels, VoxelSize, write_labels
from morula.results.labels import LabelStore

KEPT_FRAMES = 2
"""So many frames stay in memory between edits."""


class LabelHistory:
    """The caller holds the folder's lock. Without a `voxel_size` there are no label files, and only the log is kept."""

    def __init__(
        self,
        store: LabelStore,
        log: CorrectionLog,
        frames: Sequence[int],
        voxel_size: VoxelSize | None,
        images: Mapping[int, Frame],
    ) -> None:
        self.store, self.log, self.frames, self._voxel_size = store, log, frames, voxel_size
        self.recent = RecentFrames(store, images, KEPT_FRAMES)
        log.settle()

    @property
    def voxel_size(self) -> VoxelSize:
        """The voxel size in micrometres, along z, y and x."""
        if self._voxel_size is None:
            raise MorulaError(f"{self.store.folder} was made from a table, so only its lineage can be corrected.")
        return self._voxel_size

    def labels(self, t: int) -> Labels:
        """The current labels of a frame."""
        if self.voxel_size and t not in self.frames:
            raise MorulaError(f"There is no frame {t}. The frames are {self.frames[0]} to {self.frames[-1]}.")
        return self.recent.labels(int(t))

    def unused_label(self, t: int) -> int:
        """A label that the frame has never had, so that nothing said of an earlier nucleus applies to it."""
        logged = (max(c.old, c.new) for edit in self.log.history().done for c in edit.changes if c.t == t)
        pinned = (label for pin in self.log.pins() for frame, label in pin.nuclei if frame == t)
        return max(int(self.labels(t).voxels.max(initial=0)), *logged, *pinned, 0) + 1

    def undo(self) -> Correction:
        """Take back the last edit that is in force, and return it."""
        if not (done := self.log.history().done):
            raise MorulaError("There is nothing to undo.")
        edit = done[-1]
        self._commit(Correction(action="undo", of=edit.number, text=f"Undid: {edit.text}"), inverse(edit.changes))
        return edit

    def redo(self) -> Correction:
        """Make the last undone edit again, and return it."""
        if not (undone := self.log.history().undone):
            raise MorulaError("There is nothing to redo.")
        edit = undone[-1]
        if edit.segmentation != self._segmentation(edit.frames):
            raise MorulaError(f"Frame {edit.frames[0]} was segmented again since that edit, so it cannot be redone.")
        self._commit(Correction(action="redo", of=edit.number, text=f"Redid: {edit.text}"), edit.changes)
        return edit

    def close(self) -> None:
        """Close the image files."""
        self.recent.close()

    def _record(self, edit: Correction) -> None:
        """Make a new edit, whose frames are worked out here."""
        named = [*(pin.nuclei for pin in edit.pins), *(tag.nuclei for tag in edit.tags)]
        named += [(edit.nucleus,)] if edit.fate and edit.nucleus else []
        frames = sorted({change.t for change in edit.changes} | {t for nuclei in named for t, _ in nuclei})
        self._commit(
            edit.model_copy(update={"frames": frames, "segmentation": self._segmentation(frames)}), edit.changes
        )

    def _commit(self, line: Correction, changes: Sequence[Change]) -> None:
        self.log.settle()
        writers: dict[str, Callable[[Path], None]] = {}
        for t in sorted({change.t for change in changes}):
            writers[self.store.path(t).name] = partial(self._write, t, [c for c in changes if c.t == t], line.action)
        self.log.append(line, writers)

    def _write(self, t: int, changes: Sequence[Change], action: str, path: Path) -> None:
        labels = applied(self.labels(t), changes)
        if action == "undo" and self.store.uncorrected_path(t).exists():
            first = self.store.read(t, uncorrected=True)
            if first.offset == labels.offset and np.array_equal(first.voxels, labels.voxels):
                # Its very bytes, which another version of the compressor would not give, make it uncorrected again.
                with replacing(path) as copy:
                    shutil.copyfile(self.store.uncorrected_path(t), copy)
                return
        write_labels(path, labels, self.voxel_size)

    def _segmentation(self, frames: Collection[int]) -> str | None:
        return self._voxel_size and digest(*(file_digest(self.store.uncorrected_path(t)) for t in frames))
