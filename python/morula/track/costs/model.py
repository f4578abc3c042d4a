"""The cost of every event, in nats: the sum of the terms that the other files of this folder define.

    step = motion + appearance
    link = step, with merges + gap + cell cycle + pause
    division = mitosis + cell cycle + context - DIVISION_FAVOUR_NATS + metaphase plate + appearance + rate + gap
    entry = rate + appearance
    exit = rate
    false = false nucleus + appearance

The first pass leaves out a division's context and favour. A division across a pause has the pause's cost and the gap
alone, and a spare that is left out has the cost of `spare_candidates` in place of `false`.
"""

import numpy as np

from morula.arrays import Floats, Rows
from morula.track.costs.appearance_change import BRIGHTNESS, VOLUME, Appearance
from morula.track.costs.cell_cycle import CellCycle
from morula.track.costs.false_nuclei import false_cost
from morula.track.costs.merges import Merges
from morula.track.costs.metaphase_plate import MetaphasePlate
from morula.track.costs.mitosis import Mitosis
from morula.track.costs.motion import Motion
from morula.track.costs.observed_steps import CellSteps
from morula.track.costs.pause import Pause
from morula.track.costs.rates import Rates
from morula.track.costs.spare_candidates import leaving_cost
from morula.track.estimate import Estimate
from morula.track.nodes import Nodes
from morula.track.poses import registered

DIVISION_FAVOUR_NATS = 1.5
"""Rates that are counted from one best lineage leave out the doubtful divisions, which this puts back."""


class CostModel:
    """All terms, fitted to the last pass's `estimate`. Each method takes arrays with an element for each event."""

    def __init__(self, nodes: Nodes, poses: Floats, estimate: Estimate) -> None:
        links, steps = estimate.links, CellSteps(nodes, estimate)
        self.nodes, self.position, self._provisional = nodes, registered(nodes, poses), estimate.provisional
        self._own_steps = steps.parent[steps.own], steps.child[steps.own]
        self._rates = Rates(nodes, estimate)
        self._merges = Merges.of(nodes, self.position, links)
        self.motion = Motion(nodes, self.position, self._merges.to_centre, steps)
        self._mitosis = Mitosis(self.motion, steps, links)
        self.cycle = CellCycle(nodes, links, estimate.dividing, self._rates.division)
        measured = [(nodes.log_volume, VOLUME), (nodes.log_brightness, BRIGHTNESS)]
        self._appearances = [
            Appearance(nodes, steps, links, values, prior) for values, prior in measured if values is not None
        ]
        self._pause = Pause(self.motion, self._appearances)
        self._plate = None
        if nodes.covariance is not None:
            turn, mother = poses[nodes.frame, :3, :3], np.flatnonzero(links.divides)
            axis, _, _ = self._mitosis.measure(mother, *links.children[mother].T)
            self._plate = MetaphasePlate(turn @ nodes.covariance @ turn.swapaxes(1, 2), mother, axis)

    def link(self, parent: Rows, child: Rows) -> Floats:
        """The same cell goes on."""
        cost = self._merges.link(parent, child, self._step) + self._rates.gap_cost(parent, child)
        return cost + self.cycle.link(parent, child) + self._pause.link(parent)

    def division(self, mother: Rows, child: Rows, sister: Rows) -> Floats:
        """The mother becomes two daughters."""
        axis, separation, middle = self._mitosis.measure(mother, child, sister)
        cost = self._mitosis.cost(mother, axis, separation, middle) + self.cycle.division(mother, child, sister)
        if not self._provisional:  # Until divisions are found, the steps beside them are the least reliable.
            cost += self._mitosis.context_cost(mother, child, sister, axis * separation[:, None]) - DIVISION_FAVOUR_NATS
        if self._plate:
            cost += self._plate.cost(mother, axis)
        cost += sum(appearance.division(mother, child, sister) for appearance in self._appearances)
        cost += self._rates.division_cost(mother)
        paused = self.nodes.pauses[self.nodes.frame[mother]]
        cost[paused] = self._pause.division(mother[paused], child[paused], sister[paused])
        # If both daughters are late, it is the mother who was missed, and only once.
        return np.asarray(cost + np.maximum(self._rates.gap_cost(mother, child), self._rates.gap_cost(mother, sister)))

    def entry(self, rows: Rows) -> Floats:
        """A track starts with no parent."""
        return self._rates.entry_cost(rows) + sum(appearance.entry(rows) for appearance in self._appearances)

    def exit(self, rows: Rows) -> Floats:
        """A track ends with no child."""
        return self._rates.exit_cost(rows)

    def false(self, rows: Rows) -> Floats:
        """The label is no cell's nucleus."""
        nodes = self.nodes
        cost = false_cost(nodes, self._rates, rows) + sum(appearance.false(rows) for appearance in self._appearances)
        if (spare := nodes.spare[rows]).any():
            parent, child = self._own_steps
            cost[spare] = leaving_cost(nodes, rows[spare], child, self._step(parent, child))
        return cost

    def _step(self, parent: Rows, child: Rows, shift: Floats | float = 0.0, gain: Floats | float = 0.0) -> Floats:
        cost, intervals = self.motion.cost(parent, child, shift), self.nodes.clock[child] - self.nodes.clock[parent]
        for each in self._appearances:
            change = each.values[child] - each.values[parent] + (gain if each.prior is VOLUME else 0)
            cost += each.link(change, intervals)
        return cost
