"""How far each nucleus lies below the embryo's outer layer of nuclei."""

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull, KDTree, QhullError

from morula.lineage import POSITION
from morula.measure.runs import Floats

LEAST_NUCLEI = 14
"""Fewer do not outline a surface."""
PROTRUDING = 0.6
"""In spacings above the smooth surface: a polar body or a hatching cell, which is no part of the layer."""
NEIGHBOURS = 4
CROWDED_SHARE = 1 / 3
"""Of the corners, those nearest to their neighbours, which may be inner cells and stay out of the first fit."""
SUNKEN = 0.1
"""In spacings below a taut surface: no part of it."""
FITS = 2
LEAST_TAUT_NUCLEI = 20
"""Fewer would fit the surface's nine numbers closely, whatever their outline."""
TAUT_SCATTER = (0.06, 0.1)
"""In spacings: the median distance of the corners from a surface that is surely taut, and from one that is not."""


def describe_depths(nuclei: pd.DataFrame) -> pd.DataFrame:
    """`depth_um`, and `depth_spacings` in the frame's median distances between nearest neighbours."""
    placed = nuclei.dropna(subset=POSITION)
    positions, depths = placed[POSITION].to_numpy(float), np.full((len(placed), 2), np.nan)
    for rows in placed.groupby("t").indices.values():
        if len(rows) < LEAST_NUCLEI:
            continue
        points = positions[rows]
        if spacing := float(np.median(KDTree(points).query(points, [2])[0])):
            try:
                depths[rows] = _depths(points, spacing)[:, None] / [1, spacing]
            except QhullError:  # The nuclei lie in one plane.
                continue
    return pd.DataFrame(depths, placed.index, ["depth_um", "depth_spacings"]).reindex(nuclei.index)


def _depths(points: Floats, spacing: float) -> Floats:
    """The mean of two depths. The convex hull follows any outline, but its facets cut under the true surface and put
    every corner at 0; a smooth surface through those corners does neither, but cannot follow a bulge.

    Where the cavity has stretched the layer taut, the taut surface counts instead: the inner cell mass is then a thin
    plate with few nuclei above it, and its own nuclei become corners.
    """
    hull = ConvexHull(points)
    corners = points[hull.vertices]
    smooth = _below_smooth_surface(points, corners)
    layer = points[smooth > -PROTRUDING * spacing]
    if LEAST_NUCLEI <= len(layer) < len(points):
        hull = ConvexHull(layer)
        corners = layer[hull.vertices]
        smooth = _below_smooth_surface(points, corners)
    below_hull = -(points @ hull.equations[:, :3].T + hull.equations[:, 3]).max(axis=1)
    below_taut, tautness = _below_taut_surface(points, corners, spacing)
    return np.asarray(tautness * below_taut + (1 - tautness) * (below_hull + smooth) / 2)


def _below_taut_surface(points: Floats, corners: Floats, spacing: float) -> tuple[Floats, float]:
    """Depths below a surface that ignores crowded and sunken corners; and from 0 to 1, how closely the rest fit it."""
    room = np.mean(KDTree(points).query(corners, list(range(2, NEIGHBOURS + 2)))[0], axis=1)
    layer = corners[room >= np.quantile(room, CROWDED_SHARE)]
    for _ in range(FITS):
        if len(layer) < LEAST_TAUT_NUCLEI:
            return np.zeros(len(points)), 0.0
        below = _below_smooth_surface(corners, layer)
        layer = corners[below < SUNKEN * spacing]
    scatter = np.median(np.abs(below)) / spacing
    return _below_smooth_surface(points, layer), float(np.interp(scatter, TAUT_SCATTER, (1, 0)))


def _below_smooth_surface(points: Floats, outer: Floats) -> Floats:
    """The surface's radius is a quadratic in the direction, which fits an egg as well as a ball."""
    centre = outer.mean(axis=0)

    def terms(some: Floats) -> tuple[Floats, Floats]:
        radii = np.linalg.norm(some - centre, axis=1)
        unit = (some - centre) / np.maximum(radii, 1e-9)[:, None]
        return np.hstack([unit, unit**2, unit * np.roll(unit, 1, axis=1)]), radii

    known, radii = terms(outer)
    wanted, reached = terms(points)
    weights = np.linalg.lstsq(known, radii - radii.mean(), rcond=0.05)[0]
    return np.asarray(wanted @ weights + radii.mean() - reached)
