"""Fit the model to the links, choose the best events under it, and repeat."""

from dataclasses import dataclass, replace

import numpy as np

from morula.arrays import Bools, Floats
from morula.track.costs.model import CostModel
from morula.track.estimate import Estimate
from morula.track.events import EventKind, Events
from morula.track.links import Links
from morula.track.nodes import NONE, Nodes
from morula.track.pins import Constraints
from morula.track.solver.candidates import propose
from morula.track.solver.solve import solve
from morula.track.solver.splits import mend_splits

MOST_SOLVES = 3
"""How often one pass is solved at most, while new divisions come too soon after each other."""


@dataclass(frozen=True)
class Pass:
    """The events that one pass weighed, and what it made of them."""

    events: Events
    chosen: Bools
    excess: Floats
    """Each event's cost less the prices of its slots, in nats."""
    estimate: Estimate

    def standing(self, links: Links) -> Bools:
        """The chosen events that are in `links`."""
        events, parent = self.events, np.r_[links.parent, NONE]
        same = np.where(
            events.kind == EventKind.FALSE, links.false[events.child], parent[events.child] == events.parent
        )
        standing: Bools = self.chosen & same & ((events.sister == NONE) | (parent[events.sister] == events.parent))
        return standing


def run_pass(
    nodes: Nodes, poses: Floats, estimate: Estimate, pins: Constraints, parents: Bools, children: Bools
) -> Pass:
    """Decide the children of `parents` and the parents of `children`. The other links stay as they are."""
    model = CostModel(nodes, poses, estimate)
    events, charged = propose(model, pins, parents, children), np.zeros(nodes.size)
    for _ in range(MOST_SOLVES):
        chosen, excess = solve(events, pins.fallback(events))
        links = mend_splits(nodes, estimate.links.replaced(events[chosen]), pins)
        found = Pass(events, chosen, excess, estimate.after(nodes, links, events, excess))
        # Costs come from the last pass, so they cannot see that two new divisions come too soon after each other.
        clash = model.cycle.clashes(links, found.estimate.dividing + pins.divides[:-1]) * (charged == 0) * parents
        if not clash.any():
            break
        charged += clash
        events = replace(events, cost=events.cost + clash[events.parent] * (events.kind == EventKind.DIVISION))
    return found
