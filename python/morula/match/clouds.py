"""The two clouds of nuclei, at one scale."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from morula.arrays import Floats

STRAY_SPACINGS = 3.5
"""What is further from every nucleus of the embryo lies outside it, and does not count for its size."""
STRAIN = 0.13
"""How far each entry of the linear map is from a plain turn, once both embryos have one size."""
BEND_REACHES = ((1.2, 1.0), (0.55, 0.35))
"""The bend is a sum of smooth fields. Each has a reach in the embryo's radii, and a relative size."""
BENDS = 36
"""So many of the smoothest bends are fitted."""
LINEAR = 4
"""The shift and the linear map come before the bends among the modes."""
NOBODY = -1
"""The row that stands for the live nucleus of a stained one that has none."""
CROWD_SPACINGS = 1.0
"""The width of the blur that says where in an embryo any nucleus could lie."""


@dataclass(frozen=True, eq=False)
class Clouds:
    """The live and the stained nuclei, around the origin and with one radius. The unit is the stained ones' spacing."""

    live: Floats
    stained: Floats
    unit_um: float
    middle_um: Floats
    """Where the origin is among the stained nuclei."""

    @classmethod
    def of(cls, live_um: Floats, stained_um: Floats) -> "Clouds":
        """Bring two sets of positions to one scale."""
        live, stained, unit = body(live_um), body(stained_um), spacing(stained_um)
        scale = radius(stained) / radius(live) / unit
        return cls((live_um - live.mean(0)) * scale, (stained_um - stained.mean(0)) / unit, unit, stained.mean(0))

    @cached_property
    def radius(self) -> float:
        """The root mean square distance of a nucleus from the middle."""
        return radius(body(self.live))

    @cached_property
    def modes(self) -> Floats:
        """Each column is one way in which fixation can move the live nuclei along an axis."""
        squares = cdist(self.live, self.live, "sqeuclidean") / self.radius**2
        sizes, shapes = np.linalg.eigh(sum(size**2 * np.exp(-squares / (2 * reach**2)) for reach, size in BEND_REACHES))
        bends = (shapes * np.sqrt(sizes.clip(0)))[:, -BENDS:] * self.radius
        return np.column_stack([np.full(len(self.live), self.radius), STRAIN * self.live, bends])

    @cached_property
    def crowd(self) -> Floats:
        """The density, at each stained nucleus, of a nucleus that could be anywhere in the stained embryo."""
        blur = np.exp(-cdist(self.stained, self.stained, "sqeuclidean") / (2 * CROWD_SPACINGS**2))
        return np.asarray(blur.mean(1) / (2 * np.pi * CROWD_SPACINGS**2) ** 1.5)


def spacing(points: Floats) -> float:
    """The usual distance from a nucleus to the nearest other."""
    return float(np.median(np.asarray(KDTree(points).query(points, 2)[0])[:, 1]))


def body(points: Floats) -> Floats:
    """Leave out what lies apart from the largest group, such as debris or the edge of another embryo."""
    groups = connected_components(cdist(points, points) <= STRAY_SPACINGS * spacing(points), directed=False)[1]
    return np.asarray(points[groups == np.bincount(groups).argmax()])


def radius(points: Floats) -> float:
    """The root mean square distance from the middle."""
    return float(np.sqrt(points.var(0).sum()))
