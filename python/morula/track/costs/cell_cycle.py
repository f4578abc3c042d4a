"""How a cell's age changes its chance of dividing, learnt from the movie's own cell cycles.

A cycle from one division to the next, both of which are real with the chance `c`, costs in nats

    cost = -ln(1 - c + c * odds)
    odds = (max(seen - 1, 0) + PRIOR_DIVISIONS * prior) / (expected + PRIOR_DIVISIONS)
    prior = (age / (TOO_YOUNG * doubling time))^YOUTH_POWER, kept from RAREST to 1

`seen` counts the divisions of cells of about that age that were born at about the same time, and `expected` what the
frames' rates alone would give them. Ages are in intervals. A link pays for the cycle that it makes of two tracks, and
a division for the mother's cycle and both daughters'.
"""

import numpy as np
from scipy.ndimage import gaussian_filter

from morula.arrays import Floats, Rows
from morula.track.links import Links
from morula.track.nodes import Nodes

TOO_YOUNG = 0.4
"""The share of the doubling time before which cells seldom divide, until the movie shows otherwise."""
YOUTH_POWER = 3
"""How steeply the prior falls below that age: to an eighth at half of it."""
RAREST = 0.003
"""The least that youth multiplies the chance of dividing by, so that clear images can still overrule it."""
CLASH_NATS = 2.0
"""Two new divisions clash if the cycle between them costs more than this."""
PRIOR_DIVISIONS = 2.0
"""How many expected divisions the prior is worth, at each age and time of birth."""
AGE_BIN, AGE_BINS = 0.05, 160
"""The width of a bin in the logarithm of the age, and their number, which reaches about 3,000 intervals."""
AGE_BLUR = 0.12
"""The standard deviation of the weights over that logarithm: cycles within about 12% count as alike."""
EPOCHS, EPOCH_BLUR = 12, 1.5
"""The parts into which the movie is cut, and the standard deviation of the weights over them. Cycles lengthen as an
embryo grows, so cells are compared with those born in the same part."""


class CellCycle:
    """The odds of dividing, by age and time of birth, against the frame's rate."""

    def __init__(self, nodes: Nodes, links: Links, sureness: Floats, rate: Floats) -> None:
        """`sureness` is the chance that each nucleus divides, and `rate` each frame's share of dividing nuclei."""
        self.clock, self.epoch = nodes.clock, nodes.frame * EPOCHS // nodes.frames
        self.mother = links.parent[links.first]
        self.born = np.where(links.newborn[links.first], sureness[self.mother], 0)
        """The chance that the cell's track starts with a true division."""
        self.last = links.last
        self.will_divide = np.where(links.divides[self.last], sureness[self.last], 0)
        """The chance that it ends with one."""

        cell = self._bin(self.mother, np.arange(nodes.size))

        def blurred(weights: Floats) -> Floats:
            table = np.bincount(cell, weights * self.born, EPOCHS * AGE_BINS).reshape(EPOCHS, AGE_BINS)
            blur = (EPOCH_BLUR, AGE_BLUR / AGE_BIN)
            return np.asarray(gaussian_filter(table, blur, mode="constant") * (2 * np.pi * blur[0] * blur[1]))

        seen, expected = blurred(links.divides * sureness), blurred(rate[nodes.frame])
        doubling = np.log(2) / rate[nodes.frame].mean()
        prior = np.clip((np.exp(AGE_BIN * np.arange(AGE_BINS)) / (TOO_YOUNG * doubling)) ** YOUTH_POWER, RAREST, 1)
        # Less one, so that a false division cannot vouch for itself.
        self.odds = ((np.maximum(seen - 1, 0) + PRIOR_DIVISIONS * prior) / (expected + PRIOR_DIVISIONS)).ravel()

    def link(self, parent: Rows, child: Rows) -> Floats:
        return self._cost(self.mother[parent], self.last[child], self.born[parent] * self.will_divide[child])

    def division(self, parent: Rows, child: Rows, sister: Rows) -> Floats:
        own = self._cost(self.mother[parent], parent, self.born[parent])
        return own + sum(self._cost(parent, self.last[each], self.will_divide[each]) for each in (child, sister))

    def clashes(self, links: Links, sureness: Floats) -> Floats:
        """For the less sure of each two divisions that come too soon after each other, what that costs its mother."""
        later = np.flatnonzero(links.divides & links.newborn[links.first])
        earlier = links.parent[links.first[later]]
        cost, clash = -np.log(self.odds[self._bin(earlier, later)]), np.zeros(len(sureness))
        np.maximum.at(clash, np.where(sureness[earlier] < sureness[later], earlier, later), cost * (cost > CLASH_NATS))
        return clash

    def _cost(self, mother: Rows, last: Rows, chance: Floats) -> Floats:
        """The cost of the cycle from the division of `mother` to that of `last`, both real with this chance."""
        return np.asarray(-np.log(1 - chance + chance * self.odds[self._bin(mother, last)]))

    def _bin(self, mother: Rows, rows: Rows) -> Rows:
        age = np.log(np.maximum(self.clock[rows] - self.clock[mother], 1))
        return self.epoch[mother] * AGE_BINS + np.minimum(np.round(age / AGE_BIN), AGE_BINS - 1).astype(np.intp)
