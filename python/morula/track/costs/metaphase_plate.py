"""Sisters part along the thin axis of their mother, as they do from a metaphase plate.

For the unit vector `u` between the sisters, in nats beyond the cost if all directions were alike:

    cost = -ln(ANY_DIRECTION + (1 - ANY_DIRECTION) * ACG(u, C^-power))

`ACG` is the angular central Gaussian's density over the even one. `C` is the covariance of the mother's voxels, with
`THINNEST` of its largest eigenvalue added to each. The power is the one of `POWERS` under which the movie's own
divisions cost least, with its prior.
"""

import numpy as np

from morula.arrays import Floats, Rows
from morula.track.costs.densities import Scatter

POWERS, POWER_PRIOR_NATS = np.array([0, 0.5, 1, 2]), np.array([2, 0.5, 0, 1])
"""How strongly the shape may tell the direction, from not at all; and what each costs before any division is seen."""
ANY_DIRECTION = 0.15
"""The share of divisions that pay no heed to the mother's shape."""
THINNEST = 0.02
"""A ratio of variances. A label of one slice has no depth, and would otherwise allow only one direction."""


class MetaphasePlate:
    """The cost of a division's direction, given the mother's shape in registered axes."""

    def __init__(self, covariance: Floats, mother: Rows, axis: Floats) -> None:
        """`covariance` is every nucleus's. `mother` and `axis` are the divisions found so far."""
        values, vectors = np.linalg.eigh(covariance)
        values = values.clip(0) + THINNEST * values[:, 2:] + 1e-6

        def directions(rows: Rows | slice, power: float) -> Scatter:
            return Scatter((vectors[rows] * values[rows, None] ** -power) @ vectors[rows].swapaxes(1, 2))

        fits = [_cost(directions(mother, power), np.arange(len(mother)), axis).sum() for power in POWERS]
        self._directions = directions(slice(None), POWERS[np.argmin(fits + POWER_PRIOR_NATS)])

    def cost(self, mother: Rows, axis: Floats) -> Floats:
        return _cost(self._directions, mother, axis)


def _cost(directions: Scatter, rows: Rows, axis: Floats) -> Floats:
    return -np.log(ANY_DIRECTION + (1 - ANY_DIRECTION) * np.exp(-directions.direction_cost(rows, axis)))
