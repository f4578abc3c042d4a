"""Two touching labels may be one nucleus split in two, or two nuclei that are one label in the next frame.

Either end of a link may thus be one part of what the other end has as a single label. With `m` the chance that an end
merges with one of its two nearest neighbours, and `M` the sum of both chances, in nats:

    cost = either(step - ln((1 - M_parent) (1 - M_child)), and for each of the four merges: merged step - ln m)
    m = CHANCE * touching, or CHANCE_IF_PIECE where the two touch and just one was false in the last pass

A merged step has the centre and the volume of both labels at that end. The second neighbour has what chance the
first leaves.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from morula.arrays import Floats, Rows
from morula.track.costs.densities import either
from morula.track.links import Links
from morula.track.nodes import MERGE_NEIGHBOURS, TOUCHING, Nodes

CHANCE = 0.1
"""The chance that two labels which overlap fully are one in the frame before or after."""
CHANCE_IF_PIECE = 0.97
"""The chance of that if one of them is false, and so is all but surely a piece of the other."""
NEGLIGIBLE_CHANCE = 1e-3
"""Merges that are less likely are not weighed, which spares the work for most nuclei."""

StepCost = Callable[[Rows, Rows, Floats | float, Floats | float], Floats]
"""The cost from a parent to a child, whose position and log volume are changed by the last two arguments."""


@dataclass(frozen=True)
class Merges:
    """Each nucleus taken together with each of its nearest neighbours."""

    chance: Floats
    shift: Floats
    """The vector from the nucleus to the centre of both, in micrometres."""
    gain: Floats
    """The log volume of both, less that of the nucleus."""

    @classmethod
    def of(cls, nodes: Nodes, position: Floats, links: Links) -> "Merges":
        other = nodes.neighbours[:, :MERGE_NEIGHBOURS]
        volume = np.zeros(nodes.size) if nodes.log_volume is None else nodes.log_volume
        gain = np.logaddexp(0, volume[other] - volume[:, None])
        pieces = (links.false[:, None] != links.false[other]) & (nodes.touching > TOUCHING)
        chance = np.where(pieces, CHANCE_IF_PIECE, CHANCE * nodes.touching)
        chance[:, 1] *= 1 - chance[:, 0]
        return cls(chance, (position[other] - position[:, None]) * (1 - np.exp(-gain))[:, :, None], gain)

    @property
    def to_centre(self) -> Floats:
        """The shift that takes both pieces of a split nucleus to its centre."""
        shift: Floats = (self.shift * (self.chance > 0.5)[:, :, None]).sum(1)
        return shift

    def link(self, parent: Rows, child: Rows, step: StepCost) -> Floats:
        """The cost of the step, with or without a merge at one end."""
        unmerged = (1 - self.chance[parent].sum(1)) * (1 - self.chance[child].sum(1))
        cost: Floats = step(parent, child, 0.0, 0.0) - np.log(unmerged)
        for end, sign in (parent, -1), (child, 1):
            for k in range(MERGE_NEIGHBOURS):
                near = np.flatnonzero(self.chance[end, k] > NEGLIGIBLE_CHANCE)
                part = end[near], k
                merged = step(parent[near], child[near], sign * self.shift[part], sign * self.gain[part])
                cost[near] = either(cost[near], merged - np.log(self.chance[part]))
        return cost
