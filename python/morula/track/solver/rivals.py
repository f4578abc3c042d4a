"""How sure each chosen event is: found by adding up the other lineages that do without it.

A rival is a connected exchange: some chosen events go, and others fill exactly their slots. An event with rivals
that cost d1, d2, ... more has the probability 1 / (1 + exp(-d1) + exp(-d2) + ...).
"""

from dataclasses import dataclass

import numpy as np

from morula.arrays import Bools, Floats, Rows
from morula.track.events import SLOTS, Events
from morula.track.nodes import NONE

DEAREST_NATS = 9.0
"""Dearer rivals are not followed: each would add less than exp(-9), about 0.0001, to a doubt."""
LONGEST, MOST_TRIES = 6, 150
"""The most new events in a rival, and the most that are tried from one of them."""
PRUNING_ROUNDS = 4
"""Rounds in which events that no cheap rival can hold are dropped before the search. Each drop may allow another."""


@dataclass(frozen=True)
class Rivals:
    doubt: Floats
    """For each chosen event, the chance that it is wrong."""
    best: dict[int, tuple[int, ...]]
    """For each chosen event that has a rival, the events of the likeliest."""


def find_rivals(events: Events, chosen: Bools, excess: Floats) -> Rivals:
    """`excess` is each event's cost less prices for its slots, which cancel in an exchange."""
    slot_count = int(events.slots.max()) + 2  # The last answers for NONE.
    owner, price = np.full(slot_count, NONE), np.zeros(slot_count)
    owner[events.slots[chosen]] = np.flatnonzero(chosen)[:, None]
    price[events.slots[chosen]] = (excess[chosen] / (events.slots[chosen] != NONE).sum(1))[:, None]
    price[NONE] = 0
    extra = excess - price[events.slots].sum(1)
    others, extra = _completable(events, np.flatnonzero(~chosen), extra, owner)

    # Plain lists and sets: the search makes many small steps, at which NumPy is slow.
    owner_of = owner.tolist()
    used = np.unique(np.r_[others, owner[events.slots[others]].ravel()])
    slots = {e: frozenset(row) - {NONE} for e, row in zip(used.tolist(), events.slots[used].tolist(), strict=True)}
    options: dict[int, list[tuple[float, int]]] = {}
    ranked = list(zip(extra[others].tolist(), others.tolist(), strict=True))
    odds, best_cost, best = np.zeros(len(events)), np.full(len(events), np.inf), {}
    freed = {event: frozenset[int]().union(*(slots[owner_of[s]] for s in slots[event])) for _, event in ranked}

    # Cheapest first. Each event is tried only with cheaper ones, so that every rival is met once.
    for seed_cost, seed in ranked:
        stack: list[tuple[float, tuple[int, ...], frozenset[int], frozenset[int]]]
        stack, tries = [(seed_cost, (seed,), slots[seed], freed[seed])], 0
        while stack and tries < MOST_TRIES:
            cost, taken, filled, opened = stack.pop()
            if len(filled) == len(opened):
                for event in {owner_of[slot] for slot in filled}:
                    odds[event] += np.exp(-max(cost, -DEAREST_NATS))
                    if cost < best_cost[event]:
                        best_cost[event], best[event] = cost, taken
            elif len(taken) < LONGEST:
                tries += 1
                for more, event in reversed(min((options.get(slot, []) for slot in opened - filled), key=len)):
                    if cost + more < DEAREST_NATS and filled.isdisjoint(slots[event]):
                        stack.append((cost + more, (*taken, event), filled | slots[event], opened | freed[event]))
        for slot in slots[seed]:
            options.setdefault(slot, []).append((seed_cost, seed))
    return Rivals(odds / (1 + odds), best)


def _completable(events: Events, others: Rows, extra: Floats, owner: Rows) -> tuple[Rows, Floats]:
    """The events that are cheap enough, and leave no slot empty that none of the others can fill; cheapest first."""
    others = others[extra[others] < DEAREST_NATS]
    for _ in range(PRUNING_ROUNDS):
        cheapest = np.full(len(owner), np.inf)
        np.minimum.at(cheapest, events.slots[others], extra[others, None])
        own = events.slots[others]
        freed = np.where(own[:, :, None] == NONE, NONE, events.slots[owner[own]]).reshape(len(others), SLOTS * SLOTS)
        empty = (freed != NONE) & (freed[:, :, None] != own[:, None, :]).all(2)
        others = others[extra[others] + np.where(empty, cheapest[freed], 0).max(1, initial=0) < DEAREST_NATS]
    return others[np.argsort(extra[others], kind="stable")], extra
