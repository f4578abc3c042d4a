"""What one pass found. The next pass takes its costs from this."""

from dataclasses import dataclass

import numpy as np

from morula.register.rigid import Floats
from morula.track.events import Events, Kind
from morula.track.links import Links
from morula.track.nodes import Rows, Scene

PLAUSIBLE_NATS = 8.0
USUALLY_RIGHT = 0.95
"""The chance that a division is right, where no pass has weighed it."""


@dataclass(frozen=True)
class Belief:
    links: Links
    dividing: Floats
    """The chance that each nucleus divides."""
    other_parent: Rows
    other_child: Rows
    """Plausible links that were not chosen, likeliest first."""
    provisional: bool = False
    """The links only match nearest nuclei, and say nothing of how often cells divide, die or are missed."""

    @classmethod
    def of(cls, links: Links, *, provisional: bool = False) -> "Belief":
        none = np.zeros(0, np.intp)
        return cls(links, USUALLY_RIGHT * links.divides, none, none, provisional)

    def after(self, scene: Scene, links: Links, events: Events, excess: Floats) -> "Belief":
        """This belief, with what a pass found about the slots of its `events`."""
        divisions = events.kind == Kind.DIVISION
        dividing = np.bincount(events.parent[divisions], np.exp(-excess[divisions]), scene.size).clip(0, 1)
        parent, child = events.parent, events.child
        dividing = np.where(np.isin(np.arange(scene.size), parent), dividing, self.dividing)
        other = (events.kind == Kind.LINK) & (excess < PLAUSIBLE_NATS) & (scene.frame[child] == scene.frame[parent] + 1)
        other &= (links.previous[child] != parent) & ~links.newborn[child]
        order = np.flatnonzero(other)[np.argsort(excess[other], kind="stable")]
        return Belief(links, dividing, parent[order], child[order])
