"""Whether each nucleus is inside or outside, and when and how a cell went in.

Each frame gives evidence. The positions that fit it best over the whole tree, with a cost for each change, are kept.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.analyse.depth import LEAST_NUCLEI, describe_depths
from morula.analyse.embryo import MeasuredEmbryo
from morula.analyse.fates import LEAST_CELLS, log_odds
from morula.analyse.inheritance import handed_down
from morula.analyse.outer_layer import OuterLayer, inner_odds
from morula.arrays import Floats
from morula.lineage import NO_PARENT

INSIDE, OUTSIDE = "inside", "outside"
DIVISION, MOVING = "division", "moving"

BLASTOCYST_CELLS = 40
"""From `LEAST_CELLS` to here, depth gives way to the rule for fates, as a cavity presses inner cells to the surface."""
PASSES = 2
"""The surface tells which nuclei are outside, and those tell the surface."""
SUREST = 3.0
"""The most log odds that one frame counts for: a missed neighbour can make any nucleus look exposed."""
LASTING_MIN = 90.0
"""A visit to the other side counts if it is sure for this long. A mitosis, which moves a nucleus, is shorter."""
AT_BIRTH = 0.4
"""The share of its cost that a change of position has where a cell is born: most cells go inside then."""
SETTLING_MIN = 60.0
"""The minutes after its birth in which a nucleus is still on the way that the spindle gave it."""
LONGEST_UNSEEN_MIN = 60.0
"""If a cell crosses while it is unseen for longer than this and than a usual step, no time is given."""


def describe_places(embryo: MeasuredEmbryo, cells: pd.DataFrame) -> pd.DataFrame:
    """For each nucleus, the columns of `describe_depths` and its `log_odds` of being ICM. In a whole mouse embryo also
    its `position`, and its `trust` as a mark of the surface."""
    nuclei = embryo.nuclei
    places = describe_depths(nuclei if embryo.no_neighbours else embryo.whole_frames).reindex(nuclei.index)
    places["log_odds"] = log_odds(embryo)
    if embryo.no_inside:
        return places
    born = nuclei["track"].map(cells["mother_track"].map(cells["division_t"]))
    settled = ((nuclei["t"] - born + 0.5) * embryo.frame_min / SETTLING_MIN).clip(upper=1).fillna(1) ** 2
    # Where nuclei are few, the hull has wide gaps, and an inner nucleus below one is a corner of it.
    share, rough = _blastocyst_share(embryo), places[["depth_um", "radius_um"]]
    layer, early = OuterLayer.of(embryo, nuclei[rough["depth_um"].notna()]), _early(embryo, cells)
    for _ in range(PASSES):
        smooth = layer.describe(settled.mask(_positions(embryo, places, early) == INSIDE, 0), share < 1)
        places.update(smooth + (rough - smooth).mul(share, axis="index"))
    position = _positions(embryo, places, early)
    return places.assign(position=position, trust=settled.where(position == OUTSIDE, 0))


def _blastocyst_share(embryo: MeasuredEmbryo) -> "pd.Series[float]":
    """For each nucleus of a whole frame: 0 in a morula, and 1 in a blastocyst."""
    counts = embryo.whole_frames["t"].map(embryo.counts).reindex(embryo.nuclei.index)
    return ((counts - LEAST_CELLS) / (BLASTOCYST_CELLS - LEAST_CELLS)).clip(0, 1)


def _early(embryo: MeasuredEmbryo, cells: pd.DataFrame) -> "pd.Series[bool]":
    """The nuclei of cells up to the 8-cell stage, which are all outside, even once others have divided.

    Among n cells, at most 16 - n are of that stage. Where more are said to be, the stages are not believed.
    """
    whole = embryo.whole_frames
    counts, stages = whole["t"].map(embryo.counts), cells["stage"].astype(float).mask(cells["stage_estimated"])
    undivided = whole["track"].map(stages) <= LEAST_NUCLEI
    believed = undivided.groupby(whole["t"]).transform("sum") <= 2 * LEAST_NUCLEI - counts
    return ((counts <= LEAST_NUCLEI) | (undivided & believed)).reindex(embryo.nuclei.index, fill_value=False)


def _positions(embryo: MeasuredEmbryo, places: pd.DataFrame, early: "pd.Series[bool]") -> "pd.Series[str]":
    evidence = _evidence(embryo, places).mask(early, -SUREST)
    lineage = embryo.lineage
    counted = np.asarray((evidence * embryo.step_min).reindex(lineage.nuclei.index).fillna(0), np.float64)
    costs = SUREST * LASTING_MIN / 2 * np.where(lineage.child_counts[lineage.parents] == 2, AT_BIRTH, 1)
    inside = best_sides(lineage.parents, lineage.nuclei["t"].to_numpy(), counted, costs)[evidence.index]
    return pd.Series(np.where(inside, INSIDE, OUTSIDE), evidence.index, "str").where(evidence.notna())


def _evidence(embryo: MeasuredEmbryo, places: pd.DataFrame) -> "pd.Series[float]":
    """The log odds of being inside, from one frame alone."""
    odds = inner_odds((places["depth_um"] / places["radius_um"]).to_numpy())
    by_depth = pd.Series(odds, places.index).clip(-SUREST, SUREST)
    by_rule = places["log_odds"].clip(-SUREST, SUREST).fillna(by_depth)
    return by_depth + _blastocyst_share(embryo) * (by_rule - by_depth)


def best_sides(parents: NDArray[np.intp], t: NDArray[np.int64], gains: Floats, costs: Floats) -> NDArray[np.bool_]:
    """The nuclei to call inside, so that their `gains`, less the `costs` of those that differ from their parent, are
    the most. This is Viterbi's algorithm on a tree whose rows are sorted by frame."""
    frames = [rows[parents[rows] != NO_PARENT] for rows in np.split(np.arange(len(t)), np.flatnonzero(np.diff(t)) + 1)]
    below = gains.astype(float)
    for rows in reversed(frames):
        np.add.at(below, parents[rows], below[rows].clip(-costs[rows], costs[rows]))
    inside = below > 0
    for rows in frames:
        inside[rows] = np.where(np.abs(below[rows]) > costs[rows], inside[rows], inside[parents[rows]])
    return inside


def describe_crossings(embryo: MeasuredEmbryo, cells: pd.DataFrame, position: "pd.Series[str]") -> pd.DataFrame:
    """For each cell: `first_position` and `last_position`; if it ends inside, when and how it or an ancestor went in;
    and if it ends outside, when it came out."""
    seen = embryo.nuclei[["t", "track"]].assign(position=position).dropna()
    ends = seen.groupby("track").agg(first=("position", "first"), last=("position", "last"), t=("t", "last"))
    ends = ends.reindex(cells.index)
    mothers = seen["track"].map(cells["mother_track"])
    before = seen.groupby("track").shift()
    before = before.fillna({"t": mothers.map(ends["t"]), "position": mothers.map(ends["last"])})
    age = (seen["t"] - mothers.map(cells["division_t"])) * embryo.frame_min
    timed = (seen["t"] - before["t"]) * embryo.frame_min <= max(LONGEST_UNSEEN_MIN, embryo.step_min)
    changes = seen.assign(t=seen["t"].where(timed), by=np.where(age <= SETTLING_MIN, DIVISION, MOVING))
    changes["by"] = changes["by"].where(timed)
    changes = changes[before["position"].notna() & (before["position"] != seen["position"])]
    changes = changes.drop_duplicates("track", keep="last").set_index("track")
    went_in = handed_down(cells, changes.index.to_series().astype(float)).where(ends["last"] == INSIDE)
    columns = {
        "first_position": ends["first"],
        "last_position": ends["last"],
        "went_in_track": went_in,
        "went_in_t": went_in.map(changes["t"]),
        "went_in_by": went_in.map(changes["by"]).astype("str"),
        "came_out_t": changes["t"].reindex(cells.index).where(ends["last"] == OUTSIDE),
    }
    return pd.DataFrame(columns)
