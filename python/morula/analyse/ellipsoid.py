"""The ellipsoid on which an embryo's outer nuclei lie."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from morula.arrays import Floats

PULLS = np.geomspace(0.01, 100, 9)
"""Towards a ball, as ridge penalties: from nuclei that lie exactly on an egg to those that scatter about a ball."""
LONGEST = 5.0
"""The longest axis over the shortest. Nuclei that ask for more lie on no closed surface."""
_SHAPES = np.array(
    [
        np.diag([2, -1, -1]) / np.sqrt(3),
        np.diag([0, 1, -1]),
        [[0, 1, 0], [1, 0, 0], [0, 0, 0]],
        [[0, 0, 1], [0, 0, 0], [1, 0, 0]],
        [[0, 0, 0], [0, 0, 1], [0, 1, 0]],
    ]
) / np.sqrt(2)
"""The five ways to deform a ball. They are orthonormal, so the fit is the same however the embryo is turned."""


@dataclass(frozen=True)
class Ellipsoid:
    """The points x for which (x - centre) form (x - centre) is 1."""

    centre: Floats
    form: Floats

    @classmethod
    def through(cls, outer: Floats, trust: Floats | None = None) -> Self:
        """The least-squares fit to nuclei that do not lie in one plane, each with a weight from 0 to 1."""
        trust = np.ones(len(outer)) if trust is None else trust
        middle = np.average(outer, axis=0, weights=trust)
        size = np.sqrt(np.average(((outer - middle) ** 2).sum(axis=1), weights=trust))
        x = (outer - middle) / size
        terms = np.column_stack([np.einsum("ni,kij,nj->nk", x, _SHAPES, x), x, np.ones(len(x))])
        weights = _regression(terms * np.sqrt(trust)[:, None], (x**2).sum(axis=1) * np.sqrt(trust), trust.sum())
        values, axes = np.linalg.eigh(np.eye(3) - np.tensordot(weights[:5], _SHAPES, 1))
        form = axes * np.maximum(values, values[-1] / LONGEST**2) @ axes.T
        centre = np.linalg.solve(form, weights[5:8] / 2)
        reach = np.average(((x - centre) @ form * (x - centre)).sum(axis=1), weights=trust)
        return cls(middle + size * centre, form / (reach * size**2))

    @property
    def radius(self) -> float:
        """The radius of a ball with its volume."""
        return float(np.linalg.det(self.form) ** (-1 / 6))

    def normals(self, points: Floats) -> Floats:
        """Unit vectors that point outwards."""
        slopes = (points - self.centre) @ self.form
        return np.asarray(slopes / np.maximum(np.linalg.norm(slopes, axis=-1, keepdims=True), 1e-12))

    def depths(self, points: Floats) -> Floats:
        """How far each point is from the surface along its normal; negative outside."""
        offsets, ways = points - self.centre, self.normals(points)
        ways[~ways.any(axis=1)] = np.linalg.eigh(self.form)[1][:, -1]  # The centre has no normal.
        pairs = (ways, ways), (ways, offsets), (offsets, offsets)
        a, b, c = ((one @ self.form * other).sum(axis=1) for one, other in pairs)
        return np.asarray((np.sqrt(np.maximum(b * b - a * (c - 1), 0)) - b) / a)


def _regression(terms: Floats, values: Floats, count: float) -> Floats:
    """The mean of the fits with each pull, by their Bayesian evidence. Only a shape that the nuclei show is kept."""
    shaping = np.arange(terms.shape[1]) < len(_SHAPES)
    systems = terms.T @ terms + np.eye(len(shaping)) * np.where(shaping, PULLS[:, None, None], 1e-9)
    fits = np.linalg.solve(systems, terms.T @ values)
    misfits = np.maximum(values @ values - fits @ (terms.T @ values), 1e-9)
    freedom = max(count - (~shaping).sum(), 1)
    evidence = len(_SHAPES) * np.log(PULLS) - np.linalg.slogdet(systems)[1] - freedom * np.log(misfits)
    return np.asarray(softmax(evidence / 2) @ fits)
