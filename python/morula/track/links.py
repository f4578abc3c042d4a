"""A lineage under way: who is whose parent, and what follows from that."""

from functools import cached_property

import numpy as np

from morula.arrays import Bools, Rows
from morula.lineage.tree import walk_ends
from morula.track.events import EventKind, Events
from morula.track.nodes import NONE


class Links:
    """Arrays with a row for each of the `Nodes`."""

    def __init__(self, parent: Rows, false: Bools) -> None:
        self.parent, self.false = parent, false
        linked = np.flatnonzero(parent != NONE)
        self.children = np.full((len(parent), 2), NONE)
        self.children[parent[linked], 1] = linked
        self.children[parent[linked[::-1]], 0] = linked[::-1]
        self.divides = self.children[:, 0] != self.children[:, 1]
        self.children[~self.divides, 1] = NONE
        self.newborn = (parent != NONE) & self.divides[parent]
        self.previous = np.where(self.newborn, NONE, parent)
        """The same cell's nucleus before this one."""
        self.next = np.where(self.divides, NONE, self.children[:, 0])

    def replaced(self, events: Events) -> "Links":
        """These links, but with the slots of `events` filled by them."""
        parent, false = self.parent.copy(), self.false.copy()
        for child in events.child, events.sister:
            has = child != NONE
            false[child[has]] = events.kind[has] == EventKind.FALSE
            parent[child[has]] = np.where(false[child[has]], NONE, events.parent[has])
        return Links(parent, false)

    def events(self) -> Events:
        """The events that make these links, at no cost."""
        rows = np.arange(len(self.parent))
        mother, goes_on = rows[self.divides], rows[self.next != NONE]
        starts, ends = rows[(self.parent == NONE) & ~self.false], rows[(self.children[:, 0] == NONE) & ~self.false]
        return Events.join(
            Events.of(EventKind.LINK, np.zeros(len(goes_on)), goes_on, self.next[goes_on]),
            Events.of(EventKind.DIVISION, np.zeros(len(mother)), mother, *self.children[mother].T),
            Events.of(EventKind.ENTRY, np.zeros(len(starts)), child=starts),
            Events.of(EventKind.EXIT, np.zeros(len(ends)), ends),
            Events.of(EventKind.FALSE, np.zeros(self.false.sum()), rows[self.false], rows[self.false]),
        )

    @cached_property
    def first(self) -> Rows:
        """The first nucleus of each nucleus's track."""
        return walk_ends(self.previous)

    @cached_property
    def last(self) -> Rows:
        """The last nucleus of each nucleus's track."""
        return walk_ends(self.next)
