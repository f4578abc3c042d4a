"""How a nucleus's volume and brightness change, where the table has them.

`v` is the natural logarithm of one of them, and `rel` is `v` less its frame's usual value. `T(x, bell)` is short for
`T((x - middle)^2, spread)`. In nats, with `w` the measurement's weight:

    link = w * step(v_child - v_parent)
    step(x) = either(T(x^2, change * intervals^WIDENING) - ln(1 - SUDDEN),
                     T(x, condensing) - ln(SUDDEN / 2), T(-x, condensing) - ln(SUDDEN / 2))
    division = w * ((T(mean v_daughters - v_mother, daughters) + T(mean rel_daughters, newborn)) / 2
                    + T((v_child - v_sister)^2, sisters) + context)
    false = w * T(rel, false)
    entry = w * either(T(rel^2, population) + ORDINARY_ENTRY_NATS, T(rel, false) + ODD_ENTRY_NATS)

The context is the fading sum, over the mother's last steps and the daughters' first, of what each costs with the shares
`EXPECTED` and `UNEXPECTED` of sudden changes, less its usual cost. `change`, `daughters`, `newborn`, `sisters` and
`population` are fitted to the movie.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from morula.arrays import Floats, Rows
from morula.track.costs.densities import either, learnt_middle, learnt_scale, student_cost
from morula.track.costs.mitosis import PRIOR_DIVISIONS, SPREAD_PRIOR_DIVISIONS
from morula.track.costs.observed_steps import CellSteps
from morula.track.links import Links
from morula.track.nodes import Nodes

PRIOR_STEPS = 20.0
"""How many steps the prior of `change` is worth, and how many nuclei that of `population`."""
POPULATION_CHANGES = 3
"""The prior spread among a frame's nuclei, in changes from one frame to the next."""
SMALLEST_CHANGE = 0.04
"""A difference of logarithms that widens both of those spreads, so that noiseless values cannot make them 0."""
WIDENING = 0.25
"""The power of the intervals by which a change grows across a gap. Much of it is noise, which does not add up."""
SUDDEN = 0.1
"""The share of all steps in which chromatin condenses or opens out."""
EXPECTED, UNEXPECTED = 0.5, 0.01
"""The shares of the steps before a division in which chromatin condenses, and opens out; after it, the reverse."""
ORDINARY_ENTRY_NATS, ODD_ENTRY_NATS = 0.2, 1.7
"""-ln 0.82 and -ln 0.18: most entering cells look like the others, and the rest as small or dim as false nuclei."""


class Bell(NamedTuple):
    """A Student t over differences of natural logarithms."""

    middle: float
    spread: float

    def cost(self, values: Floats) -> Floats:
        return student_cost((values - self.middle) ** 2, self.spread)

    def learnt(self, values: Floats) -> "Bell":
        """This prior, moved towards the values of the movie's own divisions."""
        middle = learnt_middle(values, self.middle, PRIOR_DIVISIONS)
        return Bell(middle, learnt_scale((values - middle) ** 2, self.spread, SPREAD_PRIOR_DIVISIONS))


@dataclass(frozen=True, kw_only=True)
class Prior:
    """What is expected of one measurement, in differences of natural logarithms."""

    change: float
    """The spread of a cell's change from one frame to the next."""
    condensing: Bell
    """The change in a frame just before a division. Just after one, it is the opposite."""
    daughters: Bell
    """The daughters' mean, less their mother's value."""
    newborn: Bell
    """The daughters' mean, less the frame's usual value."""
    sisters: float
    """The spread of the difference between two sisters."""
    false: Bell
    """A false nucleus's value, less the frame's usual one."""
    weight: float
    """The factor of all this measurement's costs."""


VOLUME = Prior(
    change=0.1,
    condensing=Bell(middle=-0.35, spread=0.25),  # To 70% of the volume.
    daughters=Bell(middle=-0.75, spread=0.3),  # A little under half.
    newborn=Bell(middle=-0.8, spread=0.4),
    sisters=0.2,
    false=Bell(middle=-1.2, spread=0.9),  # About 30%, but nearly any size.
    weight=1.0,
)
"""Nuclei shrink as their chromatin condenses, and a daughter has half of it."""
BRIGHTNESS = Prior(
    change=0.1,
    condensing=Bell(middle=0.2, spread=0.25),
    daughters=Bell(middle=0.0, spread=0.25),  # As condensed as their mother, and so as bright.
    newborn=Bell(middle=0.3, spread=0.5),
    sisters=0.2,
    false=Bell(middle=-0.3, spread=0.8),
    weight=0.5,
)
"""Condensed chromatin is brighter. That counts for half, since the volume says much the same."""


class Appearance:
    """The costs of one measurement, whose logarithms are the `values`."""

    def __init__(self, nodes: Nodes, steps: CellSteps, links: Links, values: Floats, prior: Prior) -> None:
        self.values, self.prior = values, prior
        self.relative = values - nodes.usual(values)
        population = learnt_scale(self.relative**2, POPULATION_CHANGES * prior.change, PRIOR_STEPS)
        self._population = Bell(0, population + SMALLEST_CHANGE)
        change = values[steps.child] - values[steps.parent]
        self._change = np.hypot(learnt_scale(change[steps.own] ** 2, prior.change, PRIOR_STEPS), SMALLEST_CHANGE)

        mother = np.flatnonzero(links.divides & ~nodes.pauses[nodes.frame])
        a, b = values[links.children[mother].T]
        self._daughters = prior.daughters.learnt((a + b) / 2 - values[mother])
        self._newborn = prior.newborn.learnt(self.relative[links.newborn])
        self._sisters = Bell(0, learnt_scale((a - b) ** 2, prior.sisters, SPREAD_PRIOR_DIVISIONS))
        usual = self._step(change)
        self._as_mother = steps.before(self._step(change, condensing=EXPECTED, opening=UNEXPECTED) - usual)
        self._as_daughter = steps.after(self._step(change, condensing=UNEXPECTED, opening=EXPECTED) - usual)

    def link(self, change: Floats, intervals: Floats) -> Floats:
        return self.prior.weight * self._step(change, intervals**WIDENING)

    def division(self, mother: Rows, child: Rows, sister: Rows) -> Floats:
        a, b = self.values[child], self.values[sister]
        # The mother's value and the frame's usual one each foretell the daughters': take the mean of the two costs.
        from_mother = self._daughters.cost((a + b) / 2 - self.values[mother])
        from_usual = self._newborn.cost((self.relative[child] + self.relative[sister]) / 2)
        context = self._as_mother[mother] + self._as_daughter[child] + self._as_daughter[sister]
        return self.prior.weight * ((from_mother + from_usual) / 2 + self._sisters.cost(a - b) + context)

    def entry(self, rows: Rows) -> Floats:
        ordinary = self._population.cost(self.relative[rows]) + ORDINARY_ENTRY_NATS
        return self.prior.weight * either(ordinary, self.prior.false.cost(self.relative[rows]) + ODD_ENTRY_NATS)

    def false(self, rows: Rows) -> Floats:
        return self.prior.weight * self.prior.false.cost(self.relative[rows])

    def _step(
        self,
        change: Floats,
        widening: Floats | float = 1.0,
        condensing: float = SUDDEN / 2,
        opening: float = SUDDEN / 2,
    ) -> Floats:
        return either(
            student_cost(change**2, self._change * widening) - np.log(1 - condensing - opening),
            self.prior.condensing.cost(change) - np.log(condensing),
            self.prior.condensing.cost(-change) - np.log(opening),
        )
