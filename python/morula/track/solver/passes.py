"""Fit the model to the links, choose the best events under it, and repeat."""

from dataclasses import dataclass, replace

import numpy as np

from morula.register.rigid import Floats
from morula.track.costs.model import Model
from morula.track.estimate import Belief
from morula.track.events import Events, Kind
from morula.track.links import Links
from morula.track.nodes import NONE, Mask, Scene
from morula.track.pins import Constraints
from morula.track.solver.candidates import propose
from morula.track.solver.solve import solve
from morula.track.solver.splits import mend_splits

MOST_SOLVES = 3


@dataclass(frozen=True)
class Pass:
    events: Events
    chosen: Mask
    excess: Floats
    belief: Belief

    def standing(self, links: Links) -> Mask:
        """The chosen events that are in `links`."""
        events, parent = self.events, np.r_[links.parent, NONE]
        same = np.where(events.kind == Kind.FALSE, links.false[events.child], parent[events.child] == events.parent)
        standing: Mask = self.chosen & same & ((events.sister == NONE) | (parent[events.sister] == events.parent))
        return standing


def run_pass(scene: Scene, poses: Floats, belief: Belief, pins: Constraints, parents: Mask, children: Mask) -> Pass:
    """Decide the children of `parents` and the parents of `children`. The other links stay as they are."""
    model = Model(scene, poses, belief)
    events, charged = propose(model, pins, parents, children), np.zeros(scene.size)
    for _ in range(MOST_SOLVES):
        chosen, excess = solve(events, pins.fallback(events))
        links = mend_splits(scene, belief.links.replaced(events[chosen]), pins)
        found = Pass(events, chosen, excess, belief.after(scene, links, events, excess))
        # Costs come from the last pass, so they cannot see that two new divisions come too soon after each other.
        clash = model.cycle.clashes(links, found.belief.dividing + pins.divides[:-1]) * (charged == 0) * parents
        if not clash.any():
            break
        charged += clash
        events = replace(events, cost=events.cost + clash[events.parent] * (events.kind == Kind.DIVISION))
    return found
