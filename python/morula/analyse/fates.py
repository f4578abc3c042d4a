"""Inner cell mass or trophectoderm: judged at the tips of the tree from depth and flatness, and carried back."""

import numpy as np
import pandas as pd
from scipy.special import expit

from morula.analyse.cycles import bystanders
from morula.analyse.embryo import EXCLUDE, ICM, TE, Embryo
from morula.analyse.inheritance import carried_back, handed_down
from morula.lineage import NO_PARENT

LEAST_CELLS = 28
"""Before about the 32-cell stage, outer cells still send daughters inside, so position is not yet fate."""
SETTLED_STAGE = 32
"""From which daughters keep their mother's fate."""
EVIDENCE_MIN = 180.0
"""The end of a branch that is looked at: long enough to outlast a mitosis, which rounds a cell and moves it."""

# The log odds of ICM are (depth - BOUNDARY) / DEPTH_SCALE, less the flatness above the embryo's median in
# FLATNESS_SCALEs. Depths are in spacings.
BOUNDARY = 0.28
DEPTH_SCALE = 0.08
FLATNESS_SCALE = 0.12
MOST_FROM_FLATNESS = 1.5


def judge_fates(embryo: Embryo, cells: pd.DataFrame, depths: "pd.Series[float]") -> pd.DataFrame:
    """`fate` (ICM, TE, or mixed for a cell with both among its descendants), its confidence and source, and more."""
    tips = cells.index[cells["division_t"].isna()]
    evidence = _evidence(embryo, cells, tips.difference(cells.index[bystanders(cells)]), depths)
    flatness = evidence["final_flatness"]
    flatter = (flatness - flatness.median() if flatness.notna().any() else flatness).fillna(0) / FLATNESS_SCALE
    odds = (evidence["final_depth_spacings"] - BOUNDARY) / DEPTH_SCALE
    chances = pd.Series(expit(odds - flatter.clip(-MOST_FROM_FLATNESS, MOST_FROM_FLATNESS)), tips, float)

    track_of = embryo.lineage.nuclei["track"].set_axis(embryo.lineage.index)
    said = pd.Series({track_of[nucleus]: fate for nucleus, fate in embryo.overrides.items()}, dtype="str")
    manual = handed_down(cells, said)
    chances = manual[tips].map({ICM: 1.0, TE: 0.0}).fillna(chances.mask(manual[tips] == EXCLUDE))
    chances = chances.iloc[:0] if embryo.failed else chances
    fates = carried_back(cells, chances, ICM, TE).set_axis(["fate", "fate_confidence", "icm_share"], axis="columns")
    source = np.select([manual.notna(), cells.index.isin(tips)], ["manual", "position"], "descendants")
    fates["fate_source"] = pd.Series(source, cells.index).where(fates["fate"].notna())
    return fates.join(evidence).assign(excluded=manual == EXCLUDE)


def _evidence(embryo: Embryo, cells: pd.DataFrame, tips: pd.Index, depths: "pd.Series[float]") -> pd.DataFrame:
    """For each tip, the median depth and flatness over the end of its branch."""
    nuclei, parents = embryo.nuclei, embryo.lineage.parents
    late_enough = nuclei.groupby("t")["t"].transform("size") >= LEAST_CELLS
    seen = pd.DataFrame({"final_depth_spacings": depths, "final_flatness": nuclei.get("flatness", np.nan)})[late_enough]
    stages = nuclei["track"].map(cells["stage"]).reindex(embryo.lineage.nuclei.index).to_numpy()
    tracks = embryo.lineage.nuclei["track"].to_numpy()
    rows = nuclei.index.to_series().groupby(nuclei["track"]).last()[tips].to_numpy()
    owners, walked = tips.to_numpy(), []
    for _ in range(max(embryo.frames_in(EVIDENCE_MIN), 1)):
        walked.append(np.stack([owners, rows]))
        rows = parents[rows]
        go_on = (rows != NO_PARENT) & ((tracks[rows] == owners) | (stages[rows] >= SETTLED_STAGE))
        owners, rows = owners[go_on], rows[go_on]
    owners, rows = np.hstack(walked)
    return seen.reindex(rows).astype(float).groupby(owners).median()
