"""What one pass found. The next pass takes its costs from this."""

from dataclasses import dataclass

import numpy as np

from morula.arrays import Floats, Rows
from morula.track.events import EventKind, Events
from morula.track.links import Links
from morula.track.nodes import Nodes

PLAUSIBLE_NATS = 8.0
"""A link that was not chosen is kept as context if it costs less than this beyond the prices of its slots."""
USUALLY_RIGHT = 0.95
"""The chance that a division is right, where no pass has weighed it."""


@dataclass(frozen=True)
class Estimate:
    """A lineage, with how sure its divisions are."""

    links: Links
    dividing: Floats
    """The chance that each nucleus divides."""
    other_parent: Rows
    other_child: Rows
    """Plausible links that were not chosen, likeliest first."""
    provisional: bool = False
    """The links only match nearest nuclei, and say nothing of how often cells divide, die or are missed."""

    @classmethod
    def of(cls, links: Links, *, provisional: bool = False) -> "Estimate":
        none = np.zeros(0, np.intp)
        return cls(links, USUALLY_RIGHT * links.divides, none, none, provisional)

    def after(self, nodes: Nodes, links: Links, events: Events, excess: Floats) -> "Estimate":
        """This estimate, with what a pass found about the slots of its `events`."""
        divisions = events.kind == EventKind.DIVISION
        dividing = np.bincount(events.parent[divisions], np.exp(-excess[divisions]), nodes.size).clip(0, 1)
        parent, child = events.parent, events.child
        dividing = np.where(np.isin(np.arange(nodes.size), parent), dividing, self.dividing)
        other = (
            (events.kind == EventKind.LINK)
            & (excess < PLAUSIBLE_NATS)
            & (nodes.frame[child] == nodes.frame[parent] + 1)
        )
        other &= (links.previous[child] != parent) & ~links.newborn[child]
        order = np.flatnonzero(other)[np.argsort(excess[other], kind="stable")]
        return Estimate(links, dividing, parent[order], child[order])
