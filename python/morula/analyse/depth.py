"""How far each nucleus lies below the embryo's outer layer of nuclei."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, KDTree, QhullError

from morula.lineage import POSITION
from morula.measure.runs import Floats

LEAST_NUCLEI = 14
"""Fewer do not outline a surface."""
PROTRUDING = 6.0
"""Times the median distance of the other corners from their surface, which is four standard deviations."""
POLAR_BODIES = 2
"""As many as an embryo has."""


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
                depths[rows] = _depths(points)[:, None] / [1, spacing]
            except QhullError:  # The nuclei lie in one plane.
                continue
    return pd.DataFrame(depths, placed.index, ["depth_um", "depth_spacings"]).reindex(nuclei.index)


def protruding(points: Floats) -> NDArray[np.bool_]:
    """The nuclei that stand alone above the others' surface, as polar bodies do. They are no part of the layer."""
    found = np.zeros(len(points), bool)
    for _ in range(POLAR_BODIES):
        corners = np.flatnonzero(~found)[ConvexHull(points[~found]).vertices]
        if len(corners) < LEAST_NUCLEI:
            break
        highest = _below_smooth_surface(points[corners], points[corners]).argmin()
        below = _below_smooth_surface(points[corners], np.delete(points[corners], highest, axis=0))
        found[corners[highest]] = -below[highest] > PROTRUDING * np.median(np.abs(below))
    return found


def below_hull(points: Floats, hull: ConvexHull) -> Floats:
    """Each point's distance from the nearest facet; negative outside."""
    return np.asarray(-(points @ hull.equations[:, :3].T + hull.equations[:, 3]).max(axis=1))


def _depths(points: Floats) -> Floats:
    """The mean of two depths. The convex hull follows any outline, but its facets cut under the true surface and put
    every corner at 0; a smooth surface through those corners does neither, but cannot follow a bulge."""
    hull = ConvexHull(points[~protruding(points)])
    return (below_hull(points, hull) + _below_smooth_surface(points, hull.points[hull.vertices])) / 2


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
