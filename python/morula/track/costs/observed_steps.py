"""The steps from a cell's nucleus to its nucleus in the next frame: what the costs are fitted to.

a fading sum = the value of the nearest step + FADING * that of the step beyond it
"""

import numpy as np

from morula.arrays import Floats, Rows
from morula.track.estimate import Estimate
from morula.track.nodes import NONE, Nodes

FADING = 0.6
"""What a step counts for, as context, one frame further off."""


class CellSteps:
    """The lineage's own steps, and after them the likeliest steps of nuclei that have none.

    Estimates use only the first kind. The second gives a nucleus that was left out the same context as its rivals,
    without which the next pass would only repeat the last.
    """

    def __init__(self, nodes: Nodes, estimate: Estimate) -> None:
        links = estimate.links
        child = np.flatnonzero((links.previous != NONE) & (nodes.frame == nodes.frame[links.parent] + 1))
        self.own = slice(len(child))
        self.parent: Rows = np.r_[links.parent[child], estimate.other_parent]
        self.child: Rows = np.r_[child, estimate.other_child]
        self.beside_division = (links.newborn[self.parent] | links.divides[self.child])[self.own]
        into, out = np.full((2, nodes.size + 1), NONE)  # The last element answers for NONE.
        into[self.child[::-1]] = out[self.parent[::-1]] = np.arange(len(self.child))[::-1]
        self._into, self._out = into[:-1], out[:-1]
        self._earlier, self._later = into[np.r_[self.parent, NONE][into[:-1]]], out[np.r_[self.child, NONE][out[:-1]]]
        self._around = np.where(out < self.own.stop, out, NONE)[nodes.neighbours]

    def into(self, values: Floats) -> Floats:
        """Each nucleus's value of the step into it, or zero. `values` has one for each step."""
        return _take(values, self._into)

    def out_of(self, values: Floats) -> Floats:
        """Each nucleus's value of the step out of it, or zero."""
        return _take(values, self._out)

    def before(self, values: Floats) -> Floats:
        """The fading sum over the two steps before each nucleus."""
        return self.into(values) + FADING * _take(values, self._earlier)

    def after(self, values: Floats) -> Floats:
        """The fading sum over the two steps after each nucleus."""
        return self.out_of(values) + FADING * _take(values, self._later)

    def around(self, values: Floats) -> Floats:
        """The values of the steps out of each nucleus's neighbours."""
        return _take(values, self._around)


def _take(values: Floats, steps: Rows) -> Floats:
    """The values of these steps, with zero for `NONE`."""
    return np.concatenate([values, np.zeros((1, *values.shape[1:]))]).take(steps, 0)
