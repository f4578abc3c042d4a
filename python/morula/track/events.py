"""What can happen to nuclei. A lineage is a choice of events that fills every slot exactly once.

Each nucleus has two slots: where it came from, and where it went.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.arrays import Bools, Floats, Rows
from morula.track.nodes import NONE

SLOTS = 3
"""The most slots that one event fills: those of a mother and her two daughters."""


class EventKind(IntEnum):
    LINK = 0
    """The parent goes on as the child, in the next frame or after a gap."""
    DIVISION = 1
    ENTRY = 2
    """The child has no parent."""
    EXIT = 3
    """The parent has no child: it dies or leaves."""
    FALSE = 4
    """The nucleus, which is given as both parent and child, is no cell's."""


def came_from(rows: Rows) -> Rows:
    """The slot for each nucleus's origin."""
    return np.where(rows == NONE, NONE, 2 * rows)


def went_to(rows: Rows) -> Rows:
    """The slot for what becomes of each nucleus."""
    return np.where(rows == NONE, NONE, 2 * rows + 1)


@dataclass(frozen=True)
class Events:
    """Arrays with an element for each event. Costs are negative log-likelihoods, in nats."""

    kind: NDArray[np.int8]
    parent: Rows
    child: Rows
    sister: Rows
    cost: Floats

    @classmethod
    def of(
        cls,
        kind: EventKind,
        cost: Floats,
        parent: Rows | int = NONE,
        child: Rows | int = NONE,
        sister: Rows | int = NONE,
    ) -> "Events":
        parent, child, sister = (np.broadcast_to(rows, cost.shape) for rows in (parent, child, sister))
        return cls(np.full(len(cost), kind, np.int8), parent, child, sister, cost)

    @classmethod
    def join(cls, *parts: "Events") -> "Events":
        return cls(*(np.concatenate(arrays) for arrays in zip(*(part._arrays for part in parts), strict=True)))

    def __getitem__(self, which: Rows | Bools) -> "Events":
        return Events(*(array[which] for array in self._arrays))

    def __len__(self) -> int:
        return len(self.cost)

    @cached_property
    def slots(self) -> Rows:
        """The `SLOTS` of each event, padded with `NONE`."""
        return np.stack([went_to(self.parent), came_from(self.child), came_from(self.sister)], axis=1)

    @property
    def _arrays(self) -> tuple[NDArray[Any], ...]:
        return self.kind, self.parent, self.child, self.sister, self.cost
