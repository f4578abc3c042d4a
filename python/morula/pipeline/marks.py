"""Which nuclei of a results folder were mended, by `run` or by the corrector."""

import numpy as np
import pandas as pd

from morula.lineage import KEY, Nucleus
from morula.lineage.mending import MENDED
from morula.results import Results
from morula.results.labels import Mark


def with_marks(results: Results, nuclei: pd.DataFrame) -> pd.DataFrame:
    """The table with the column `mended`. A mark lapses when a person changes that nucleus, in any program."""
    if results.manifest.table:
        return nuclei
    marks: dict[Nucleus, Mark] = {}
    for t in results.manifest.frames:
        if origin := results.labels.origin(t):
            marks |= {(t, label): mark for label, mark in origin.mended.items()}
    for edit in results.corrections.history().done:
        if edit.mended and edit.nucleus:
            marks[edit.nucleus] = Mark(how=edit.mended, voxels=sum(run[3] for c in edit.changes for run in c.runs))
    voxels = np.round(nuclei["volume_um3"].to_numpy(float) / np.prod(results.voxel_size)).tolist()
    found = (marks.get(key) for key in nuclei[KEY].itertuples(index=False, name=None))
    hows = [mark.how.value if mark and mark.voxels == now else None for mark, now in zip(found, voxels, strict=True)]
    return nuclei.assign(**{MENDED: pd.array(hows, "str")})
