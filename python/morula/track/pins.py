"""A person's pins as constraints on the events."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from morula.arrays import Bools, Floats
from morula.errors import MorulaError
from morula.lineage import KEY, Nucleus, Pin
from morula.track.events import EventKind, Events
from morula.track.nodes import NONE, Nodes

NUCLEI_IN_PIN = {"link": (2,), "unlink": (2,), "division": (1, 3)}
"""How many nuclei each kind of pin may name. Any other kind names one."""
SKIPPED = "A correction was skipped"
DEFIANCE_NATS = 30.0
"""The cost of not dividing, for a pinned mother whose daughters the tracker must find: there may be none."""


def check_pin(pin: Pin, nuclei: pd.DataFrame) -> None:
    """Raise a `MorulaError` if the pin makes no sense for these nuclei."""
    present = nuclei.loc[nuclei["t"].isin([t for t, _ in pin.nuclei]), KEY]
    problem = _problem(pin, set(present.itertuples(index=False, name=None)))
    if not problem and pin.kind == "division" and pin.nuclei[0][0] == nuclei["t"].max():
        problem = "no frame follows, in which the daughters could be"
    if problem:
        raise MorulaError(f"That {pin.kind.replace('_', ' ')} cannot be marked: {problem}. Select again.")


def _problem(pin: Pin, present: Container[Nucleus], elsewhere: Container[Nucleus] = ()) -> str | None:
    counts = NUCLEI_IN_PIN.get(pin.kind, (1,))
    if len(pin.nuclei) not in counts or len(set(pin.nuclei)) < len(pin.nuclei):
        return f"it takes {' or '.join(map(str, counts))} different nuclei"
    for t, label in pin.nuclei:
        if (t, label) in elsewhere:
            return f"nucleus {label} of frame {t} belongs to an embryo that is not tracked"
        if (t, label) not in present:
            return f"frame {t} has no nucleus {label}"
    if any(t <= pin.nuclei[0][0] for t, _ in pin.nuclei[1:]):
        return "a child must be in a later frame than its parent"
    return None


@dataclass
class Decisions:
    """What stands of a sequence of pins, in which each overrides the earlier ones that it contradicts."""

    parent: dict[Nucleus, Nucleus] = field(default_factory=dict)
    unlinked: set[tuple[Nucleus, Nucleus]] = field(default_factory=set)
    ending: dict[Nucleus, str] = field(default_factory=dict)
    """How each nucleus's track ends: in `division` or `death`."""
    nature: dict[Nucleus, str] = field(default_factory=dict)
    """What each nucleus is: `spurious`, `polar_body` or `cell`. The latest decision comes last."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, pins: Sequence[Pin], present: Container[Nucleus], others: pd.DataFrame | None = None) -> "Decisions":
        """`others` are the nuclei of other embryos."""
        elsewhere = set() if others is None else set(others[KEY].itertuples(index=False, name=None))
        decisions = cls()
        for pin in pins:
            if problem := _problem(pin, present, elsewhere):
                decisions.notes.append(f"{SKIPPED} ({pin.kind.replace('_', ' ')}): {problem}.")
            else:
                decisions._apply(pin)
        return decisions

    def facts(self) -> set[tuple[str, tuple[Nucleus, ...]]]:
        """Each decision, with the nuclei that it is about."""
        return {
            *(("link", (parent, child)) for child, parent in self.parent.items()),
            *(("unlink", pair) for pair in self.unlinked),
            *((kind, (nucleus,)) for nucleus, kind in [*self.ending.items(), *self.nature.items()]),
        }

    def _apply(self, pin: Pin) -> None:
        first, *others = pin.nuclei
        if pin.kind == "unlink":
            self.unlinked.add((first, others[0]))
            self._orphan(others[0], first)
        elif pin.kind in ("cell", "polar_body"):
            self.nature.pop(first, None)  # It moves to the end, as the latest.
            self.nature[first] = pin.kind
        else:
            if pin.kind in ("spurious", "death") or len(others) == 2:
                for child in self._children(first):
                    self._orphan(child, first)
            if pin.kind != "link" or self.ending.get(first) == "death":
                self.ending.pop(first, None)
            for nucleus in pin.nuclei:
                if self.nature.get(nucleus) == "spurious":
                    del self.nature[nucleus]
            for child in others:
                if self.parent.get(child) != first:
                    self._orphan(child, self.parent.get(child))
                    for oldest in self._children(first)[:-1]:
                        del self.parent[oldest]
                self.unlinked.discard((first, child))
                self.parent[child] = first
            if pin.kind == "spurious":
                self._orphan(first, self.parent.get(first))
                self.nature[first] = pin.kind
            elif pin.kind != "link":
                self.ending[first] = pin.kind

    def _children(self, nucleus: Nucleus) -> list[Nucleus]:
        return [child for child, parent in self.parent.items() if parent == nucleus]

    def _orphan(self, child: Nucleus, parent: Nucleus | None) -> None:
        """A division that loses a daughter whom a person chose is withdrawn."""
        if parent and self.parent.get(child) == parent:
            del self.parent[child]
            self.ending.pop(parent, None)


class Constraints:
    """Decisions as arrays with a row for each of the `Nodes`, and a last element that answers for `NONE`."""

    def __init__(self, nodes: Nodes, decisions: Decisions) -> None:
        row, self._size = nodes.row_of, nodes.size + 1

        def marked(marks: dict[Nucleus, str], kind: str) -> Bools:
            return np.isin(np.arange(self._size), [row[key] for key, mark in marks.items() if mark == kind])

        self.parent = np.full(self._size, NONE)
        self.parent[[row[child] for child in decisions.parent]] = [row[key] for key in decisions.parent.values()]
        self.child_count = np.bincount(self.parent[self.parent != NONE], minlength=self._size)
        self.divides, self.dies = marked(decisions.ending, "division"), marked(decisions.ending, "death")
        self.false, self.cell = marked(decisions.nature, "spurious"), marked(decisions.nature, "cell")
        self.polar_body = marked(decisions.nature, "polar_body")
        self.recency = np.zeros(self._size)
        """The rank of the pin on what each nucleus is: higher for a later pin, and 0 for none."""
        self.recency[[row[key] for key in decisions.nature]] = 1 + np.arange(len(decisions.nature))
        self.real = self.cell | self.polar_body | self.divides | self.dies
        self.barren = self.polar_body.copy()
        """Nuclei that are in no division, unless pinned so. Tracking adds those that it finds to be no cells."""
        self._unlinked = [row[parent] * self._size + row[child] for parent, child in decisions.unlinked]

    def allow(self, events: Events) -> Bools:
        parent, false = events.parent, events.kind == EventKind.FALSE
        allowed: Bools = np.where(false, ~self.real[parent], ~self.false[parent])
        kept = np.zeros(len(events), int)
        for child in events.child, events.sister:
            pinned, linked = self.parent[child], ~false & (child != NONE) & (parent != NONE)
            allowed &= ((pinned == NONE) | (pinned == parent)) & (false | ~self.false[child])
            allowed &= ~(linked & (self.dies[parent] | np.isin(parent * self._size + child, self._unlinked)))
            kept += (pinned != NONE) & linked
        barren = self.barren[parent] | self.barren[events.child] | self.barren[events.sister]
        allowed &= ~((events.kind == EventKind.DIVISION) & barren & (kept < 2))
        allowed &= kept == self.child_count[parent]
        return allowed

    def penalty(self, events: Events) -> Floats:
        penalty: Floats = DEFIANCE_NATS * (self.divides[events.parent] & (events.kind != EventKind.DIVISION))
        return penalty

    def fallback(self, events: Events) -> Bools:
        """The allowed events that do no more than the pins demand."""
        demanded = [(child == NONE) | (self.parent[child] != NONE) for child in (events.child, events.sister)]
        fallback: Bools = (events.kind == EventKind.ENTRY) | (demanded[0] & demanded[1]) | self.false[events.child]
        return fallback
