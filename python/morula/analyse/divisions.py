"""The angle of each division to the embryo's surface, and where its daughters end."""

import numpy as np
import pandas as pd

from morula.analyse.depth import LEAST_NUCLEI
from morula.analyse.embryo import MeasuredEmbryo
from morula.analyse.outer_layer import OuterLayer
from morula.analyse.position import INSIDE, OUTSIDE, SETTLING_MIN
from morula.lineage import POSITION

SYMMETRIC, ASYMMETRIC = "symmetric", "asymmetric"
LONGEST_STEP_MIN = 30.0
"""The most minutes from a mother's last frame to her daughters' first. Later, neighbours push them out of line."""


def describe_divisions(embryo: MeasuredEmbryo, cells: pd.DataFrame, places: pd.DataFrame) -> pd.DataFrame:
    """Each mother's `division_angle_deg`, `daughters_inside` and `division_kind`.

    `cells` has each cell's `last_position`. A daughter's counts once she has settled.
    """
    settled = (cells["last_t"] - cells["first_t"]) * embryo.frame_min >= SETTLING_MIN
    inner = (cells["last_position"] == INSIDE)[settled & cells["last_position"].notna()]
    daughters = inner.groupby(cells["mother_track"]).agg(["sum", "count"]).reindex(cells.index)
    inside = daughters["sum"].where(daughters["count"] == 2)
    kind = inside.map({0: SYMMETRIC, 1: ASYMMETRIC, 2: SYMMETRIC}).astype("str")
    angles = _angles(embryo, cells[(cells["last_position"] == OUTSIDE) & cells["division_t"].notna()], cells, places)
    return pd.DataFrame({"division_angle_deg": angles, "daughters_inside": inside, "division_kind": kind}, cells.index)


def _angles(
    embryo: MeasuredEmbryo, mothers: pd.DataFrame, cells: pd.DataFrame, places: pd.DataFrame
) -> "pd.Series[float]":
    """The degrees between the daughters' first line and the surface: 0 along it, and 90 straight inwards."""
    layer = OuterLayer.of(embryo, embryo.nuclei[places["depth_um"].notna()])
    mothers = mothers[(mothers["division_t"] - mothers["last_t"]) * embryo.frame_min <= LONGEST_STEP_MIN]
    mothers = mothers[mothers["last_t"].map(embryo.counts) >= LEAST_NUCLEI]
    nuclei = layer.nuclei.assign(mother=layer.nuclei["track"].map(cells["mother_track"]))
    born = nuclei[nuclei["t"] == nuclei["mother"].map(mothers["division_t"])]
    born = born[born.duplicated("mother", keep=False)].sort_values("mother")
    angles = pd.Series(np.nan, cells.index)
    for t, surface in layer.surfaces(places["trust"], born["t"].unique().tolist()).items():
        pairs = born[born["t"] == t]
        first, second = (pairs[POSITION].to_numpy()[at::2] for at in (0, 1))
        normals = surface.normals((first + second) / 2)
        inwards, along = ((first - second) * normals).sum(axis=1), np.cross(first - second, normals)
        angles[pairs["mother"].to_numpy()[::2]] = np.degrees(np.arctan2(abs(inwards), np.linalg.norm(along, axis=1)))
    return angles
