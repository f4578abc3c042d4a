"""What a nucleus looks like: its volume, brightness and shape, where the table has them."""

from dataclasses import dataclass

import numpy as np

from morula.arrays import Floats, Rows
from morula.track.costs.densities import Scatter, either, learnt_middle, learnt_scale, student_cost
from morula.track.costs.mitosis import PRIOR_DIVISIONS
from morula.track.costs.steps import CellSteps
from morula.track.links import Links
from morula.track.nodes import Nodes

PRIOR_STEPS = 20.0
SMALLEST_CHANGE = 0.04
SUDDEN = 0.1
"""The share of steps in which chromatin condenses or opens out."""


@dataclass(frozen=True)
class Prior:
    """Differences between natural logarithms. Each pair is a middle and a spread."""

    change: float
    """From one frame to the next."""
    condensing: tuple[float, float]
    """In a frame just before a division. Just after one, it is the opposite."""
    daughters: tuple[float, float]
    """From the mother."""
    newborn: tuple[float, float]
    """From the frame's usual nucleus."""
    sisters: float
    false: tuple[float, float]
    """From the frame's usual nucleus."""
    weight: float


VOLUME = Prior(0.1, (-0.35, 0.25), (-0.75, 0.3), (-0.8, 0.4), 0.2, (-1.2, 0.9), weight=1.0)
BRIGHTNESS = Prior(0.1, (0.2, 0.25), (0.0, 0.25), (0.3, 0.5), 0.2, (-0.3, 0.8), weight=0.5)
"""It counts for half, since it says much the same as volume about chromatin."""

FLATNESS_POWERS, FLATNESS_PRIOR_NATS = np.array([0, 0.5, 1, 2]), np.array([2, 0.5, 0, 1])
"""How strongly sisters part along the thin axis of their mother, as they do from a metaphase plate."""
ANY_DIRECTION = 0.15
"""The share of divisions that pay no heed to that."""


class Appearance:
    """Negative log densities of one measurement."""

    def __init__(self, nodes: Nodes, steps: CellSteps, links: Links, values: Floats, prior: Prior) -> None:
        self.values, self.prior = values, prior
        self.relative = values - nodes.usual(values)
        self._population = learnt_scale(self.relative**2, 3 * prior.change, PRIOR_STEPS) + SMALLEST_CHANGE
        change = values[steps.child] - values[steps.parent]
        self._change = np.hypot(learnt_scale(change[steps.own] ** 2, prior.change, PRIOR_STEPS), SMALLEST_CHANGE)

        mother = np.flatnonzero(links.divides & ~nodes.pauses[nodes.frame])
        a, b = values[links.children[mother].T]
        self._daughters = _learnt((a + b) / 2 - values[mother], *prior.daughters)
        self._newborn = _learnt(self.relative[links.newborn], *prior.newborn)
        self._sisters = learnt_scale((a - b) ** 2, prior.sisters, 2 * PRIOR_DIVISIONS)
        usual = self._step_cost(change, SUDDEN / 2, SUDDEN / 2)
        self._as_mother = steps.before(self._step_cost(change, 0.5, 0.01) - usual)
        self._as_daughter = steps.after(self._step_cost(change, 0.01, 0.5) - usual)

    def link(self, change: Floats, elapsed: Floats) -> Floats:
        return self.prior.weight * self._step_cost(change, SUDDEN / 2, SUDDEN / 2, elapsed**0.25)

    def division(self, mother: Rows, child: Rows, sister: Rows) -> Floats:
        a, b = self.values[child], self.values[sister]
        # The mother's value and the frame's usual one each foretell the daughters': take the mean of the two costs.
        from_mother = _cost((a + b) / 2 - self.values[mother], *self._daughters)
        from_usual = _cost((self.relative[child] + self.relative[sister]) / 2, *self._newborn)
        context = self._as_mother[mother] + self._as_daughter[child] + self._as_daughter[sister]
        return self.prior.weight * ((from_mother + from_usual) / 2 + _cost(a - b, 0, self._sisters) + context)

    def entry(self, rows: Rows) -> Floats:
        return self.prior.weight * either(_cost(self.relative[rows], 0, self._population) + 0.2, self.false(rows) + 1.7)

    def false(self, rows: Rows) -> Floats:
        return self.prior.weight * _cost(self.relative[rows], *self.prior.false)

    def _step_cost(self, change: Floats, condensing: float, opening: float, widening: Floats | float = 1.0) -> Floats:
        middle, spread = self.prior.condensing
        return either(
            student_cost(change**2, self._change * widening) - np.log(1 - condensing - opening),
            _cost(change, middle, spread) - np.log(condensing),
            _cost(change, -middle, spread) - np.log(opening),
        )


class MetaphasePlate:
    """The direction of a division, given the mother's shape in registered axes."""

    def __init__(self, covariance: Floats, mother: Rows, axis: Floats) -> None:
        values, vectors = np.linalg.eigh(covariance)
        values = values.clip(0) + 0.02 * values[:, 2:] + 1e-6

        def directions(rows: Rows | slice, power: float) -> Scatter:
            return Scatter((vectors[rows] * values[rows, None] ** -power) @ vectors[rows].swapaxes(1, 2))

        fits = [self._cost(directions(mother, k), np.arange(len(mother)), axis).sum() for k in FLATNESS_POWERS]
        self._directions = directions(slice(None), FLATNESS_POWERS[np.argmin(fits + FLATNESS_PRIOR_NATS)])

    def cost(self, mother: Rows, axis: Floats) -> Floats:
        return self._cost(self._directions, mother, axis)

    @staticmethod
    def _cost(directions: Scatter, rows: Rows, axis: Floats) -> Floats:
        return -np.log(ANY_DIRECTION + (1 - ANY_DIRECTION) * np.exp(-directions.direction_cost(rows, axis)))


def _learnt(values: Floats, middle: float, spread: float) -> tuple[float, float]:
    middle = learnt_middle(values, middle, PRIOR_DIVISIONS)
    return middle, learnt_scale((values - middle) ** 2, spread, 2 * PRIOR_DIVISIONS)


def _cost(values: Floats, middle: float, spread: float) -> Floats:
    return student_cost((values - middle) ** 2, spread)
