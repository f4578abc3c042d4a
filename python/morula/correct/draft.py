"""Edits of labels that are only tried, so that many of them can be made as one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from morula.correct.editor import LabelEditor
from morula.folders.changes import applied, changes_between
from morula.folders.corrections import Change, Correction
from morula.images import Labels
from morula.measure.geometry import describe_nuclei


@dataclass(frozen=True)
class Drafted:
    """One frame after its edits."""

    changes: list[Change]
    nuclei: pd.DataFrame


class DraftEditor(LabelEditor):
    """An editor of one frame, which writes nothing."""

    def __init__(self, editor: LabelEditor, t: int) -> None:
        super().__init__(editor.store, editor.log, editor.frames, editor.voxel_size, {})
        self.recent, self._t, self._labels = editor.recent, t, editor.labels(t)

    def labels(self, t: int) -> Labels:
        return self._labels if t == self._t else super().labels(t)

    def drafted(self) -> Drafted:
        """What the edits so far come to. They have only added or renamed voxels."""
        t, region = self._t, self._labels.region
        before = self.recent.labels(t).read(region).astype(np.uint32)
        nuclei = describe_nuclei(self._labels, self.voxel_size, self.recent.image(t, region))
        return Drafted(changes_between(t, region, before, self._labels.voxels), nuclei.assign(t=t))

    def _record(self, edit: Correction) -> None:
        self._labels = applied(self._labels, edit.changes)
