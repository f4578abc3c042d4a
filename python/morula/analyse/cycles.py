"""The cells of a lineage, and the lengths of their cycles."""

import math

import pandas as pd

from morula.analyse.embryo import MeasuredEmbryo
from morula.lineage import Status
from morula.lineage.names import NAME, track_names
from morula.lineage.pauses import find_pauses
from morula.lineage.tags import tags_among

NO_MOTHER = 0
"""The track that stands for none, as tracks count from 1."""


def list_cells(embryo: MeasuredEmbryo) -> pd.DataFrame:
    """A row for each cell, indexed by track, mothers first.

    A cycle runs from a cell's first frame to its daughters' first frame. It is complete if both divisions were seen;
    if only the first was, it is longer than `cycle_at_least_frames`. A pause that may hide divisions ends
    what is seen of a cycle.
    """
    cells = embryo.nuclei.groupby("track").agg(
        first_t=("t", "first"), first_label=("label", "first"), last_t=("t", "last"), last_label=("label", "last")
    )
    mothers = embryo.lineage.tracks["parent_track"].reindex(cells.index)
    # Where one child is no cell, such as debris, no division was seen.
    twins = mothers.isin(cells.index) & mothers.duplicated(keep=False)
    cells.insert(0, "mother_track", mothers.where(twins, NO_MOTHER))
    given = embryo.nuclei.filter(["track", NAME, *tags_among(embryo.nuclei)]).groupby("track").first().astype("str")
    # A lineage file's own names stand, such as those of a worm's cells.
    cells.insert(0, NAME, given.reindex(columns=[NAME])[NAME].astype("str").fillna(track_names(embryo.lineage)))
    cells = cells.join(given[tags_among(given)])
    # A daughter that was missed for a frame was still born with her sister.
    divided = cells["first_t"].groupby(cells["mother_track"]).min().drop(NO_MOTHER, errors="ignore")
    cells["division_t"] = divided.reindex(cells.index).astype(float)
    cells["cycle_frames"] = cells["division_t"] - cells["mother_track"].map(divided).astype(float)
    mother_last, seen_until = cells["mother_track"].map(cells["last_t"]), cells["last_t"]
    for last, following, _ in find_pauses(embryo.nuclei["t"]).query("gain > 0").to_numpy():
        cells["cycle_frames"] = cells["cycle_frames"].mask((mother_last <= last) & (cells["division_t"] >= following))
        seen_until = seen_until.mask(mother_last <= last, seen_until.clip(upper=last))
    cells["complete"] = cells["cycle_frames"].notna()
    cells["cycle_min"] = cells["cycle_frames"] * (embryo.interval or float("nan"))
    last_status = embryo.nuclei.reindex(columns=["track", "status"]).groupby("track")["status"].last()
    cells["dies"] = last_status == Status.DEATH
    seen = seen_until - cells["mother_track"].map(divided).astype(float)
    cells["cycle_at_least_frames"] = seen.mask(cells["complete"] | cells["dies"] | (seen < 0))
    cells["cycle_at_least_min"] = cells["cycle_at_least_frames"] * (embryo.interval or float("nan"))
    cells["appears"] = ~twins & (cells["first_t"] > cells["first_t"].min())
    cells["lost"] = cells["division_t"].isna() & (cells["last_t"] < cells["last_t"].max()) & ~cells["dies"]
    return cells


def founders(cells: pd.DataFrame) -> "pd.Series[int]":
    """For each cell, the track at the root of its tree."""
    roots: dict[int, int] = {}
    for track, mother in zip(cells.index, cells["mother_track"], strict=True):
        roots[track] = roots.get(mother, track)
    return pd.Series(list(roots.values()), cells.index, int)


def bystanders(cells: pd.DataFrame) -> "pd.Series[bool]":
    """The trees of first cells that sit still while most others divide twice: polar bodies, or arrested cells."""
    first = cells[cells["first_t"] == cells["first_t"].min()]
    second_division = cells["division_t"].groupby(cells["mother_track"]).max().reindex(first.index)
    most_have = second_division.fillna(math.inf).quantile(0.5, "higher")
    idle = first.index[~(first["division_t"] <= most_have) & (most_have < math.inf)]
    return founders(cells).isin(idle)
