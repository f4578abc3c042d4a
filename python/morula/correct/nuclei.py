"""The tracker's table of nuclei, kept in step with the edits."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from morula.correct.frames import RecentFrames
from morula.folders.corrections import Change
from morula.images import Labels
from morula.lineage import KEY
from morula.measure.geometry import describe_nuclei
from morula.pipeline.detections import detections, remember_geometry, whole_labels
from morula.progress import Progress
from morula.results import Results

SLAB_SLICES = 8
"""An image is decoded this deep at a time, so that the next edit can interrupt."""


class NucleusTable:
    """Decoding a whole embryo can take seconds, so `current` reads only the image under the nuclei that changed."""

    def __init__(self, results: Results, recent: RecentFrames, progress: Progress) -> None:
        self._results, self._recent = results, recent
        self._digests = {t: results.labels.digest(t) for t in results.manifest.frames}
        self._table = detections(results, progress)
        self._changed: defaultdict[int, set[int]] = defaultdict(set)
        self._unsaved: set[int] = set()

    def notice(self, changes: Iterable[Change]) -> None:
        """Say which labels an edit may have changed, once it is written."""
        for change in changes:
            self._mark(change.t, [change.old, change.new])

    def notice_other_programs(self) -> bool:
        """Take in the label files that have changed without an edit, and say whether there were any."""
        stale = [t for t, digest in self._digests.items() if self._results.labels.digest(t) != digest]
        changed = {t: np.unique(whole_labels(self._results, t).runs()[2]) for t in stale}
        for t, now in changed.items():
            self._mark(t, [*now.tolist(), *self._table.loc[self._table["t"] == t, "label"]])
        return bool(changed)

    def current(self) -> pd.DataFrame:
        """The table as `exact` gives it, but that each frame keeps the background that it had before the edits."""
        for t, labels in list(self._changed.items()):
            frame = self._table["t"] == t
            kept = self._table[~(frame & self._table["label"].isin(labels))]
            self._table = pd.concat([kept, *self._describe(t, labels, self._table[frame])])
            self._table = self._table.sort_values(KEY, ignore_index=True)
            del self._changed[t]
        return self._table

    def exact(self, give_up: Callable[[], bool]) -> pd.DataFrame | None:
        """What the pipeline makes of the label files; None if it was told to give up."""
        for t in sorted(self._unsaved):
            labels, slabs = self._recent.labels(t), []
            z, y, x = labels.region
            for start in range(z.start, z.stop, SLAB_SLICES):
                if give_up():
                    return None
                if (slab := self._recent.image(t, (slice(start, min(start + SLAB_SLICES, z.stop)), y, x))) is not None:
                    slabs.append(slab)
            image = np.concatenate(slabs) if slabs else None
            remember_geometry(self._results, t, describe_nuclei(labels, self._results.voxel_size, image))
            self._unsaved.remove(t)
        return detections(self._results)

    def _mark(self, t: int, labels: Iterable[int]) -> None:
        self._changed[t] |= set(labels) - {0}
        self._unsaved.add(t)
        self._digests[t] = self._results.labels.digest(t)

    def _describe(self, t: int, changed: set[int], before: pd.DataFrame) -> list[pd.DataFrame]:
        whole = self._recent.labels(t)
        own = np.isin(whole.voxels, list(changed), kind="sort").view(np.uint8)
        box = Labels(own, whole.offset, whole.shape).trimmed()
        if not box.voxels.size:
            return []
        labels = Labels(whole.read(box.region) * box.voxels, box.offset, whole.shape)
        rows = describe_nuclei(labels, self._results.voxel_size, self._recent.image(t, box.region))
        if len(backgrounds := (before["histone_mean"] - before["brightness"]).dropna()):
            rows["brightness"] = rows["histone_mean"] - backgrounds.median()
        return [rows.assign(t=t)]
