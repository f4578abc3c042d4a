"""How the nuclei of a results folder were mended, by `run` or by the corrector."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from morula.lineage import KEY, Nucleus
from morula.lineage.mending import MENDED, Mending
from morula.results.folder import Results
from morula.results.labels import Mark


def stored_marks(results: Results, frames: Iterable[int]) -> dict[Nucleus, Mark]:
    """The marks of these frames. A mark holds only while its nucleus has as many voxels as the mark says."""
    origins = {t: results.labels.origin(t) for t in frames}
    marks = {(t, label): mark for t, origin in origins.items() if origin for label, mark in origin.mended.items()}
    for edit in results.corrections.history().done:
        if edit.mended and edit.nucleus and edit.nucleus[0] in origins:
            marks[edit.nucleus] = Mark(how=edit.mended, voxels=sum(run[3] for c in edit.changes for run in c.runs))
    return marks


def guessed_labels(results: Results, t: int) -> list[int]:
    """The frame's labels that are guessed, and that no person has changed since."""
    marks = stored_marks(results, [t]).items()
    guessed = {label: mark.voxels for (_, label), mark in marks if mark.how == Mending.GUESSED}
    voxels = results.labels.read(t).voxels if guessed else None
    return [label for label, count in guessed.items() if np.count_nonzero(voxels == label) == count]


def with_marks(results: Results, nuclei: pd.DataFrame) -> pd.DataFrame:
    """The table with the column `mended`. A mark lapses when a person changes that nucleus, in any program."""
    if results.manifest.table:
        return nuclei
    marks = stored_marks(results, results.manifest.frames)
    voxels = np.round(nuclei["volume_um3"].to_numpy(float) / np.prod(results.voxel_size)).tolist()
    found = (marks.get(key) for key in nuclei[KEY].itertuples(index=False, name=None))
    hows = [mark.how.value if mark and mark.voxels == now else None for mark, now in zip(found, voxels, strict=True)]
    return nuclei.assign(**{MENDED: pd.array(hows, "str")})
