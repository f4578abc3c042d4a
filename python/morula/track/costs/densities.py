"""Student t costs and robust estimates. Heavy tails keep one bad measurement from breaking a track.

T_d(r2, scale) = d ln(scale) + (FREEDOM + d) / 2 * ln(1 + r2 / (FREEDOM scale^2)) + the normalising constant
"""

import math

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import gammaln

from morula.arrays import Floats, Rows

FREEDOM = 4.0
"""The Student t's degrees of freedom. With so few, a step of ten times the scale is dear but not ruled out."""
SCALE_ROUNDS = 5
"""Rounds of reweighting in which a scale is fitted."""


def student_cost(squared: Floats, scale: Floats | float, dimensions: int = 1, freedom: float = FREEDOM) -> Floats:
    """`T_d`: the negative log density at this squared distance from the middle."""
    constant = gammaln(freedom / 2) - gammaln((freedom + dimensions) / 2) + dimensions / 2 * np.log(freedom * np.pi)
    tail = (freedom + dimensions) / 2 * np.log1p(squared / (freedom * scale**2))
    cost: Floats = constant + dimensions * np.log(scale) + tail
    return cost


def learnt_scale(squared: Floats, prior: float, worth: float, dimensions: int = 1) -> float:
    """The Student t's scale for these squared distances, given a prior that is `worth` so many of them."""
    variance = prior**2
    for _ in range(SCALE_ROUNDS):
        weighted = squared * (FREEDOM + dimensions) / (FREEDOM + squared / variance) / dimensions
        variance = (weighted.sum() + worth * prior**2) / (len(squared) + worth)
    return float(np.sqrt(variance))


def learnt_middle(values: Floats, prior: float, worth: float) -> float:
    """The median, drawn towards a prior that is `worth` so many values."""
    return prior + float(np.median(values) - prior) * len(values) / (len(values) + worth) if len(values) else prior


def either(*costs: Floats) -> Floats:
    """The cost of something that can come about in any of these ways."""
    least: Floats = np.minimum.reduce(costs)
    return least - np.log(sum(np.exp(least - cost) for cost in costs))


def dot(a: Floats, b: Floats) -> Floats:
    """The dot product of each pair of rows, several times faster than a sum along the rows."""
    products: Floats = np.einsum("ni,ni->n", a, b)
    return products


def sum_by(group: Rows, values: Floats, groups: int) -> Floats:
    """The sum of the rows of `values` in each group."""
    columns = values.reshape(len(values), math.prod(values.shape[1:])).T
    sums = np.stack([np.bincount(group, column, groups) for column in columns], axis=1, dtype=float)
    return sums.reshape(groups, *values.shape[1:])


def sum_nearby(values: Floats, frames: float) -> Floats:
    """For each frame, the sum over those around, with Gaussian weights of this standard deviation that peak at 1."""
    return np.asarray(gaussian_filter1d(values, frames, axis=0, mode="constant") * np.sqrt(2 * np.pi) * frames)


class Scatter:
    """A 3x3 scatter matrix for each frame, or for each of anything else."""

    def __init__(self, matrices: Floats) -> None:
        self.matrices, self._whiten = matrices, np.linalg.inv(np.linalg.cholesky(matrices))
        self.log_volume: Floats = np.linalg.slogdet(matrices)[1] / 2
        """Half the logarithm of each determinant, which a density under that matrix costs more."""

    def squared(self, frame: Rows, vectors: Floats) -> Floats:
        """The squared Mahalanobis length `v' S^-1 v` of each vector, under the matrix `S` of its frame."""
        white = np.einsum("nij,nj->ni", self._whiten.take(frame, 0), vectors)
        return dot(white, white)

    def direction_cost(self, frame: Rows, directions: Floats) -> Floats:
        """The angular central Gaussian's cost beyond that of an even spread: `3/2 ln(u' S^-1 u) + 1/2 ln det S`."""
        unit = dot(directions, directions) > 0.5  # Two nuclei in one place have no direction between them.
        return np.where(unit, 1.5 * np.log(self.squared(frame, directions) + 1e-12) + self.log_volume[frame], 0)
