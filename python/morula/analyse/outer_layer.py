"""The layer of outer nuclei through a movie.

Those of one frame are too few, and too restless, to mark a morula's surface. So the embryo is held still along its
links, and each frame's surface is fitted to the nuclei of the hours around it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import orthogonal_procrustes
from scipy.special import expit

from morula.analyse.depth import LEAST_NUCLEI
from morula.analyse.ellipsoid import Ellipsoid
from morula.analyse.embryo import MeasuredEmbryo
from morula.arrays import Floats
from morula.lineage import NO_PARENT, POSITION

AROUND_MIN = 120.0
"""The minutes before and after a frame whose nuclei show its surface."""
MEMORY_MIN = 120.0
"""The minutes after which a nucleus has moved enough to count as a new mark. With less, the ups and downs of a few
nuclei are taken for the embryo's shape."""
LEAST_LINKS = 4
"""The fewest links between two frames that tell how the embryo has turned."""
INNER_DEPTH, DEPTH_SCATTER = 0.16, 0.04
"""The depth from which a nucleus is an inner one, and its scatter, in the embryo's radii. In real morulae the outer
nuclei lie less than 0.1 deep, and the inner ones more than 0.2."""
REFITS = 2
"""How often the surface is fitted again with less weight for deep nuclei."""


@dataclass(frozen=True, eq=False)
class OuterLayer:
    """An embryo whose drift, turns and swelling are undone."""

    embryo: MeasuredEmbryo
    nuclei: pd.DataFrame
    """The nuclei, with `t`, `track`, the position, the `scale` that it was enlarged by, and its `stretch`: a run of
    frames that are tied by links."""

    @classmethod
    def of(cls, embryo: MeasuredEmbryo, nuclei: pd.DataFrame) -> Self:
        """The layer of these rows of the embryo's lineage, whose frames do not lie in one plane."""
        lineage = embryo.lineage
        points = lineage.nuclei[POSITION].to_numpy(float)
        still, scales, stretches = points.copy(), np.ones(len(points)), np.full(len(points), -1)
        stretch = 0
        for frame in nuclei.groupby("t").groups.values():
            rows = frame.to_numpy()
            parents = lineage.parents[rows]
            linked = (parents != NO_PARENT) & (stretches[parents] == stretch)
            if linked.sum() >= LEAST_LINKS:
                weights = 1 / lineage.child_counts[parents[linked]]
                still[rows], scales[rows] = _laid_on(points[rows], linked, still[parents[linked]], weights)
            else:
                stretch += 1
            stretches[rows] = stretch
        held = pd.DataFrame(still, columns=POSITION).assign(scale=scales, stretch=stretches)
        return cls(embryo, nuclei[["t", "track"]].join(held))

    def describe(self, trust: "pd.Series[float]", wanted: "pd.Series[bool]") -> pd.DataFrame:
        """For each wanted nucleus, its `depth_um` and the embryo's `radius_um`.

        `trust` says from 0 to 1 how well each nucleus would mark the surface.
        """
        t, scale = self.nuclei["t"].to_numpy(), self.nuclei["scale"].to_numpy()
        points, found = self.nuclei[POSITION].to_numpy(), np.full((len(t), 2), np.nan)
        frames = np.unique(t[wanted[self.nuclei.index]]).tolist()
        for now, surface in self.surfaces(trust, frames, _outermost).items():
            rows = t == now
            found[rows, 0], found[rows, 1] = surface.depths(points[rows]), surface.radius
        return pd.DataFrame(found / scale[:, None], self.nuclei.index, ["depth_um", "radius_um"])

    def surfaces(
        self,
        trust: "pd.Series[float]",
        frames: list[int],
        fit: Callable[[Floats, Floats], Ellipsoid] = Ellipsoid.through,
    ) -> dict[int, Ellipsoid]:
        """The surfaces of the frames with enough trusted nuclei around. `fit` gets their places and weights."""
        t, stretch = self.nuclei["t"].to_numpy(), self.nuclei["stretch"].to_numpy()
        points, weights, found = self.nuclei[POSITION].to_numpy(), trust[self.nuclei.index].to_numpy(), {}
        reach = self.embryo.frames_in(AROUND_MIN)
        for now in frames:
            near = np.arange(*np.searchsorted(t, [now - reach, now + reach + 1]))
            near = near[(stretch[near] == stretch[np.searchsorted(t, now)]) & (weights[near] > 0)]
            if len(near) >= LEAST_NUCLEI:
                repeats = min(len(np.unique(t[near])), max(MEMORY_MIN / self.embryo.step_min, 1))
                found[now] = fit(points[near], weights[near] / repeats)
        return found


def inner_odds(depth_radii: Floats) -> Floats:
    """The log odds that a morula's nucleus which lies so deep is of an inner cell."""
    return (depth_radii - INNER_DEPTH) / DEPTH_SCATTER


def _outermost(points: Floats, trust: Floats) -> Ellipsoid:
    """Fit a surface while the inner nuclei are not known: those that turn out to lie deep lose their say."""
    surface = Ellipsoid.through(points, trust)
    for _ in range(REFITS):
        surface = Ellipsoid.through(points, trust * expit(-inner_odds(surface.depths(points) / surface.radius)))
    return surface


def _laid_on(points: Floats, linked: NDArray[np.bool_], targets: Floats, weights: Floats) -> tuple[Floats, float]:
    """The points, moved, turned and scaled as best lays the linked ones on their targets; and the scale."""
    here, there = (np.average(each, axis=0, weights=weights) for each in (points[linked], targets))
    these, those = (each * np.sqrt(weights)[:, None] for each in (points[linked] - here, targets - there))
    scale = float(np.linalg.norm(those) / np.linalg.norm(these))
    return np.asarray(scale * (points - here) @ orthogonal_procrustes(these, those)[0] + there), scale
