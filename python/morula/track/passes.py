"""Fit the model to the links, choose the best events under it, and repeat."""

from dataclasses import dataclass

import numpy as np

from morula.register.rigid import Floats
from morula.track.belief import Belief
from morula.track.candidates import propose
from morula.track.events import Events, Kind
from morula.track.links import Links
from morula.track.model import Model
from morula.track.pieces import mend_splits
from morula.track.pins import Constraints
from morula.track.scene import NONE, Mask, Scene
from morula.track.solve import solve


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
    events = propose(Model(scene, poses, belief), pins, parents, children)
    chosen, excess = solve(events, pins.fallback(events))
    links = mend_splits(scene, belief.links.replaced(events[chosen]), pins)
    return Pass(events, chosen, excess, belief.after(scene, links, events, excess))
