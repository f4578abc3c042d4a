"""Inner cell mass or trophectoderm: judged at the tips of the tree from the nuclei around them, and carried back."""

import numpy as np
import pandas as pd
from scipy.spatial import QhullError
from scipy.special import expit

from morula.analyse.cycles import bystanders
from morula.analyse.embryo import EXCLUDE, ICM, TE, MeasuredEmbryo
from morula.analyse.fate_odds import inner_log_odds
from morula.analyse.inheritance import carried_back, handed_down
from morula.analyse.specimen import MOST_CELLS
from morula.analyse.stains import stained_fates
from morula.lineage import NO_PARENT, POSITION

LEAST_CELLS = 28
"""Before about the 32-cell stage, outer cells still send daughters inside, so position is not yet fate."""
SETTLED_GENERATION = 5
"""The 32-cell stage, from which daughters keep their mother's fate."""
BRANCH_END_MIN = 180.0
"""The end of a branch that is looked at: long enough to outlast a mitosis, which rounds a cell and moves it."""


def judge_fates(embryo: MeasuredEmbryo, cells: pd.DataFrame, places: pd.DataFrame) -> pd.DataFrame:
    """`fate` (ICM, TE, or mixed for a cell with both among its descendants), its confidence and source, and more.

    `places` has each nucleus's `log_odds` and `depth_spacings`.
    """
    tips = cells.index[cells["division_t"].isna()]
    ends = _branch_ends(embryo, cells, tips.difference(cells.index[bystanders(cells)]), places)
    track_of = embryo.lineage.nuclei["track"].set_axis(embryo.lineage.index)
    said = pd.Series({track_of[nucleus]: fate for nucleus, fate in embryo.overrides.items()}, dtype="str")
    excluded = handed_down(cells, said) == EXCLUDE
    said = said[said != EXCLUDE].reindex(cells.index[: 0 if embryo.failed else None])
    manual = handed_down(cells, said)

    by_stain = handed_down(cells, stained_fates(embryo))
    judged = by_stain[tips].fillna(pd.Series(expit(ends.pop("log_odds")), tips, float)).mask(excluded[tips])
    chances = manual[tips].map({ICM: 1.0, TE: 0.0}).astype(float).fillna(judged)
    fates = carried_back(cells, chances, ICM, TE).set_axis(["fate", "fate_confidence", "icm_share"], axis="columns")
    # What a person said of a cell stands, whatever they said of its descendants.
    fates.loc[said.dropna().index, "fate"], fates.loc[said.dropna().index, "fate_confidence"] = said.dropna(), 1.0
    fates = fates.mask(excluded)
    sources = {"manual": fates["fate"] == manual, "descendants": ~cells.index.isin(tips), "stain": by_stain.notna()}
    fates["fate_source"] = pd.DataFrame(sources).assign(position=True).idxmax(axis=1).where(fates["fate"].notna())
    return fates.join(ends).assign(excluded=excluded)


def why_no_fates(embryo: MeasuredEmbryo) -> str | None:
    """What keeps position from telling any fate in this embryo, if anything does."""
    if embryo.no_inside:
        return embryo.no_inside + " Fates can still be given by hand." * (not embryo.failed and not embryo.no_mouse)
    if embryo.ends_cut:
        return "The field cuts the embryo, so it does not show which cells are inside."
    if embryo.nuclei["t"].value_counts().max() < LEAST_CELLS or embryo.nuclei.empty:
        return f"Position tells fate only once there are about {LEAST_CELLS} cells around a ball."
    return None


def _branch_ends(embryo: MeasuredEmbryo, cells: pd.DataFrame, tips: pd.Index, places: pd.DataFrame) -> pd.DataFrame:
    """For each tip, the median log odds of ICM over the end of its branch; and its depth and flatness there."""
    nuclei, parents = embryo.nuclei, embryo.lineage.parents
    generations = cells["generation"] if embryo.has_stages else pd.Series(0, cells.index)
    settled = nuclei["track"].map(generations).reindex(embryo.lineage.nuclei.index).to_numpy() >= SETTLED_GENERATION
    tracks = embryo.lineage.nuclei["track"].to_numpy()
    rows = nuclei.index.to_series().groupby(nuclei["track"]).last()[tips].to_numpy()
    owners, walked = tips.to_numpy(), []
    for _ in range(max(embryo.frames_in(BRANCH_END_MIN), 1)):
        walked.append(np.stack([owners, rows]))
        rows = parents[rows]
        go_on = (rows != NO_PARENT) & ((tracks[rows] == owners) | settled[rows])
        owners, rows = owners[go_on], rows[go_on]
    owners, rows = np.hstack(walked)
    odds, depths = places["log_odds"], places["depth_spacings"]
    seen = {"log_odds": odds, "final_depth_spacings": depths, "final_flatness": nuclei.get("flatness", np.nan)}
    return pd.DataFrame(seen)[odds.notna()].reindex(rows).astype(float).groupby(owners).median()


def log_odds(embryo: MeasuredEmbryo) -> "pd.Series[float]":
    """Each nucleus's log odds of being ICM; known in the frames that show a whole embryo which is old enough."""
    odds = pd.Series(np.nan, embryo.nuclei.index)
    if why_no_fates(embryo):
        return odds
    for _, frame in embryo.whole_frames.groupby("t"):
        if LEAST_CELLS <= len(frame) <= MOST_CELLS:
            try:
                odds[frame.index] = inner_log_odds(frame[POSITION].to_numpy(float))
            except QhullError:  # The nuclei lie in one plane.
                continue
    return odds
