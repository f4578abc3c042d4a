"""The column `mended` of `nuclei.csv`."""

import numpy as np
import pandas as pd

from morula.lineage import KEY
from morula.lineage.mending import MENDED
from morula.results import Results
from morula.results.marks import stored_marks


def with_marks(results: Results, nuclei: pd.DataFrame) -> pd.DataFrame:
    """The table with the column `mended`. A mark lapses when a person changes that nucleus, in any program."""
    if results.manifest.table:
        return nuclei
    marks = stored_marks(results, results.manifest.frames)
    voxels = np.round(nuclei["volume_um3"].to_numpy(float) / np.prod(results.voxel_size)).tolist()
    found = (marks.get(key) for key in nuclei[KEY].itertuples(index=False, name=None))
    hows = [mark.how.value if mark and mark.voxels == now else None for mark, now in zip(found, voxels, strict=True)]
    return nuclei.assign(**{MENDED: pd.array(hows, "str")})
