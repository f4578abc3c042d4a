"""How far each nucleus lies below the embryo's outer layer of nuclei."""

from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, KDTree, QhullError

from morula.analyse.ellipsoid import Ellipsoid
from morula.arrays import Floats
from morula.lineage import POSITION

LEAST_NUCLEI = 8
"""Fewer nuclei do not outline a surface."""
LEAST_CORNERS = 14
"""Among fewer corners of the hull, one that protrudes cannot be told from the shape of the others."""
PROTRUDING = 6.0
"""A corner protrudes at so many times the others' median distance from their surface: four standard deviations."""
POLAR_BODIES = 2
"""The most corners that may protrude: as many as an embryo has polar bodies."""


def describe_depths(nuclei: pd.DataFrame) -> pd.DataFrame:
    """`depth_um`; `depth_spacings`, in the frame's median distances between nearest neighbours; and the embryo's
    `radius_um`."""
    placed = nuclei.dropna(subset=POSITION)
    positions = placed[POSITION].to_numpy(float)
    found = np.full((len(placed), 3), np.nan)
    for rows in placed.groupby("t").indices.values():
        if len(rows) >= LEAST_NUCLEI and (spacing := usual_spacing(positions[rows])):
            with suppress(QhullError):  # The nuclei lie in one plane.
                depths, radius = _depths(positions[rows])
                found[rows] = np.column_stack([depths, depths / spacing, np.full(len(rows), radius)])
    return pd.DataFrame(found, placed.index, ["depth_um", "depth_spacings", "radius_um"]).reindex(nuclei.index)


def usual_spacing(points: Floats) -> float:
    """The median distance between nearest neighbours."""
    return float(np.median(KDTree(points).query(points, [2])[0]))


def protruding(points: Floats) -> NDArray[np.bool_]:
    """The nuclei that stand alone above the others' surface, as polar bodies do. They are no part of the layer."""
    found = np.zeros(len(points), bool)
    for _ in range(POLAR_BODIES):
        corners = np.flatnonzero(~found)[ConvexHull(points[~found]).vertices]
        if len(corners) < LEAST_CORNERS:
            break
        highest = Ellipsoid.through(points[corners]).depths(points[corners]).argmin()
        below = Ellipsoid.through(np.delete(points[corners], highest, axis=0)).depths(points[corners])
        found[corners[highest]] = -below[highest] > PROTRUDING * np.median(np.abs(below))
    return found


def below_hull(points: Floats, hull: ConvexHull) -> Floats:
    """Each point's distance from the nearest facet; negative outside."""
    return np.asarray(-(points @ hull.equations[:, :3].T + hull.equations[:, 3]).max(axis=1))


def _depths(points: Floats) -> tuple[Floats, float]:
    """The mean of two depths, and the radius. The convex hull follows any outline, but its facets cut under the true
    surface and put every corner at 0; an ellipsoid through those corners does neither, but cannot follow a bulge."""
    hull = ConvexHull(points[~protruding(points)])
    surface = Ellipsoid.through(hull.points[hull.vertices])
    return (below_hull(points, hull) + surface.depths(points)) / 2, surface.radius
