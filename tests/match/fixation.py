"""What fixing, staining and mounting do to the places of an embryo's nuclei. No real pair of embryos is behind it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

Floats = NDArray[np.float64]
ADDED = -1
WAVES = 6
"""The bend is a sum of so many sine waves, each about as long as the embryo is wide."""
NEAREST_SPACINGS = 0.6
"""A false nucleus lies at least so far from the others."""


@dataclass(frozen=True)
class Fixation:
    """The steps, in the order in which they happen."""

    divided: float = 0.0
    """The share of the cells that divide after the last frame."""
    collapse: float = 0.0
    """The share of its depth that the emptier half of the embryo loses, as when a cavity collapses."""
    bend_um: float = 4.0
    """The root mean square length of a smooth displacement."""
    shrinkage: tuple[float, float] = (0.1, 0.3)
    """Each of three random axes loses a share of its length between these."""
    squash: float = 0.0
    """The share of its height that a coverslip then takes."""
    jitter_um: float = 2.0
    """The standard deviation along each axis."""
    lost: float = 0.05
    unseen: float = 0.0
    """The share of the nuclei that lie too deep to be found."""
    added: float = 0.05
    mirrored: bool = False

    def apply(self, live_um: Floats, random: np.random.Generator) -> tuple[Floats, NDArray[np.intp]]:
        """Return the stained nuclei in a random order, and for each the row of its live nucleus, or `ADDED`."""
        points, source = live_um - live_um.mean(0), np.arange(len(live_um))
        mothers = random.choice(source, round(self.divided * len(source)), replace=False)
        apart = _directions(len(mothers), random) * _spacing(points) * random.uniform(0.35, 0.6, (len(mothers), 1))
        points, source = np.vstack([points, points[mothers] + apart]), np.r_[source, mothers]
        points[mothers] -= apart

        points = self._bent(self._collapsed(points), random)
        axes = Rotation.random(rng=random).as_matrix()
        points = points @ axes * (1 - random.uniform(*self.shrinkage, 3)) @ Rotation.random(rng=random).as_matrix()
        points *= (1 - self.squash) * (-1 if self.mirrored else 1), 1, 1
        points += random.normal(0, self.jitter_um, points.shape)

        kept = random.permutation(np.argsort(points[:, 0])[: round((1 - self.unseen) * len(points))])
        kept = kept[round(self.lost * len(live_um)) :]
        false = _among(points, round(self.added * len(live_um)), random)
        order = random.permutation(len(kept) + len(false))
        return np.vstack([points[kept], false])[order], np.r_[source[kept], np.full(len(false), ADDED)][order]

    def _collapsed(self, points: Floats) -> Floats:
        crowding = np.mean(KDTree(points).query(points, 6)[0], axis=1)
        away = -points[crowding <= np.quantile(crowding, 0.3)].mean(0)
        away /= np.linalg.norm(away)
        return np.asarray(points - self.collapse * np.outer((points @ away).clip(0), away))

    def _bent(self, points: Floats, random: np.random.Generator) -> Floats:
        width = 2 * np.sqrt(points.var(0).sum())
        waves = _directions(WAVES, random) * 2 * np.pi / (width * random.uniform(1, 2, (WAVES, 1)))
        field = np.sin(points @ waves.T + random.uniform(0, 2 * np.pi, WAVES)) @ _directions(WAVES, random)
        return np.asarray(points + field * self.bend_um / np.sqrt(field.var(0).sum()))


def _directions(count: int, random: np.random.Generator) -> Floats:
    vectors = random.normal(size=(count, 3))
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _spacing(points: Floats) -> float:
    return float(np.median(np.asarray(KDTree(points).query(points, 2)[0])[:, 1]))


def _among(points: Floats, count: int, random: np.random.Generator) -> Floats:
    """Places beside the nuclei, where a false one is hardest to tell."""
    places = points[random.integers(len(points), size=20 * count)] + _directions(20 * count, random) * _spacing(points)
    return np.asarray(places[KDTree(points).query(places)[0] >= NEAREST_SPACINGS * _spacing(points)][:count])
