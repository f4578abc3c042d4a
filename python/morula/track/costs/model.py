"""The cost of every event: its negative log-likelihood, under a model fitted to the last pass."""

import numpy as np

from morula.arrays import Floats, Rows
from morula.register.matching import ROOM
from morula.track.costs.appearance import BRIGHTNESS, VOLUME, Appearance, MetaphasePlate
from morula.track.costs.cell_cycle import CellCycle
from morula.track.costs.densities import either
from morula.track.costs.merges import Merges
from morula.track.costs.mitosis import Mitosis
from morula.track.costs.motion import Motion
from morula.track.costs.pause import Pause
from morula.track.costs.rates import Rates
from morula.track.costs.spares import leaving_cost
from morula.track.costs.steps import CellSteps
from morula.track.estimate import Estimate
from morula.track.nodes import Nodes
from morula.track.poses import registered

DIVISION_FAVOUR_NATS = 1.5
"""Rates that are counted from one best lineage leave out the doubtful divisions, which this puts back."""
FALSE_ROOM = 2.2
"""Cubic spacings for each cell. False nuclei lie among the cells, and not as far around them as entering ones."""
MAIN_PIECE = 0.15
"""Log volume. A piece that is larger than the other by much more than this is the one that carries the track."""
OVERLAP_NATS = 5.0
"""Two whole nuclei cannot lie inside each other, which counts for one of them being a piece."""


class CostModel:
    def __init__(self, nodes: Nodes, poses: Floats, estimate: Estimate) -> None:
        links, steps = estimate.links, CellSteps(nodes, estimate)
        self.nodes, self.position, self._provisional = nodes, registered(nodes, poses), estimate.provisional
        self._own_steps = steps.parent[steps.own], steps.child[steps.own]
        self.rates = Rates(nodes, estimate)
        self._merges = Merges.of(nodes, self.position, links)
        self.motion = Motion(nodes, self.position, self._merges.healing, steps)
        self._mitosis = Mitosis(self.motion, steps, links)
        self.cycle = CellCycle(nodes, links, estimate.dividing, self.rates.division)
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
        """The same cell goes on. Either end may also be one part of what the other end has as a single label."""
        merges = self._merges
        cost = self._step(parent, child) - np.log(
            (1 - merges.chance[parent].sum(1)) * (1 - merges.chance[child].sum(1))
        )
        for end, sign in (parent, -1), (child, 1):
            for k in range(2):
                near = np.flatnonzero(merges.chance[end, k] > 1e-3)
                part = end[near], k
                lumped = self._step(parent[near], child[near], sign * merges.shift[part], sign * merges.gain[part])
                cost[near] = either(cost[near], lumped - np.log(merges.chance[part]))
        return np.asarray(
            cost + self._missed(parent, child) + self.cycle.link(parent, child) + self._pause.link(parent)
        )

    def division(self, mother: Rows, child: Rows, sister: Rows) -> Floats:
        axis, separation, middle = self._mitosis.measure(mother, child, sister)
        cost = self._mitosis.cost(mother, axis, separation, middle) + self.cycle.division(mother, child, sister)
        if not self._provisional:  # Until divisions are found, the steps beside them are the least reliable.
            cost += self._mitosis.context_cost(mother, child, sister, axis * separation[:, None]) - DIVISION_FAVOUR_NATS
        if self._plate:
            cost += self._plate.cost(mother, axis)
        cost += sum(appearance.division(mother, child, sister) for appearance in self._appearances)
        cost -= np.log(self.rates.division[self.nodes.frame[mother]])
        paused = self.nodes.pauses[self.nodes.frame[mother]]
        cost[paused] = self._pause.division(mother[paused], child[paused], sister[paused])
        # If both daughters are late, it is the mother who was missed, and only once.
        return np.asarray(cost + np.maximum(self._missed(mother, child), self._missed(mother, sister)))

    def entry(self, rows: Rows) -> Floats:
        """A cell comes into view, or was missed in every frame so far."""
        frame = self.nodes.frame[rows]
        rate = self.rates.entry[frame] + np.exp(-self._run_of_misses(frame, frame))
        cost: Floats = np.log(ROOM * self.nodes.spacing[rows] ** 3 / rate)
        return cost + sum(appearance.entry(rows) for appearance in self._appearances)

    def exit(self, rows: Rows) -> Floats:
        frame = self.nodes.frame[rows]
        return -np.log(self.rates.exit[frame] + np.exp(-self._run_of_misses(frame, self.nodes.frames - 1 - frame)))

    def false(self, rows: Rows) -> Floats:
        """Something that is no nucleus, anywhere in the embryo, or a second piece of the nucleus beside it."""
        nodes, frame = self.nodes, self.nodes.frame[rows]
        piece = nodes.touching[rows, 0] / (3.85 * nodes.reach[rows, 0] ** 3)  # The integral of `touching` in 3D.
        if nodes.log_volume is not None:
            larger = nodes.log_volume[rows] - nodes.log_volume[nodes.neighbours[rows, 0]]
            piece *= (1 - np.tanh(larger / MAIN_PIECE)) * np.exp(OVERLAP_NATS * nodes.touching[rows, 0] ** 2)
        density = self.rates.false[frame] / (FALSE_ROOM * nodes.spacing[rows] ** 3) + self.rates.split[frame] * piece
        cost = np.asarray(-np.log(density) + sum(appearance.false(rows) for appearance in self._appearances))
        if (spare := nodes.spare[rows]).any():
            own = self._own_steps
            cost[spare] = leaving_cost(nodes, rows[spare], own[1], self._step(*own))
        return cost

    def _step(self, parent: Rows, child: Rows, shift: Floats | float = 0.0, gain: Floats | float = 0.0) -> Floats:
        cost, elapsed = self.motion.cost(parent, child, shift), self.nodes.clock[child] - self.nodes.clock[parent]
        for appearance in self._appearances:
            change = appearance.values[child] - appearance.values[parent] + (gain if appearance.prior is VOLUME else 0)
            cost += appearance.link(change, elapsed)
        return cost

    def _missed(self, parent: Rows, child: Rows) -> Floats:
        frame = self.nodes.frame
        return self._run_of_misses(frame[parent], frame[child] - frame[parent] - 1)

    def _run_of_misses(self, frame: Rows, length: Rows) -> Floats:
        return np.where(length > 0, -np.log(self.rates.miss[frame]) - np.log(self.rates.missed_again) * (length - 1), 0)
