"""The cheapest choice of events that fills every slot exactly once.

    minimise the sum of cost * x over all events, with each x 0 or 1, so that the x of each slot's events sum to 1

A soft relaxation prices the slots in linear time. That settles most of the movie and rules out most events;
what is left falls into small independent parts, which are solved exactly.
"""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse.csgraph import connected_components

from morula.arrays import Bools, Floats
from morula.track.events import Events
from morula.track.nodes import NONE

BALANCING_ROUNDS = 40
"""Rounds of the soft relaxation. Its prices need only be near enough to rule events out."""
DAMPING = 0.55
"""The share of its full shift that a price takes in a round: all shift at once, and an event has up to three."""
RULED_OUT_NATS = 5.0
"""An event that costs this much more than the prices of its slots is left out of the exact solve."""
BATCH_EVENTS = 3000
"""Independent parts are solved together up to this size: the solver is slow to start, and slow on large problems."""
BRANCHING_REACH = 2
"""The linear programme is nearly always whole. The solver branches only within so many events of where it is not."""


def solve(events: Events, fallback: Bools) -> tuple[Bools, Floats]:
    """The chosen events, and each event's cost less the prices of its slots.

    `fallback` marks a solution, however dear: each of its events fills one slot, or else no rival fills just some
    of its slots.
    """
    cover = _cover(events)
    excess = events.cost - cover.T @ _balance(cover, events.cost, BALANCING_ROUNDS)
    likely = excess < RULED_OUT_NATS
    # A slot that one event has to itself needs no way out; every other keeps one, so that there is a solution.
    contested = cover.T @ (cover @ likely.astype(float) != 1) > 0
    settled = likely & ~contested
    rest = np.flatnonzero((likely | fallback) & (cover.T @ (cover @ settled.astype(float)) == 0))
    chosen = settled.copy()
    if len(rest):
        columns = cover.tocsc()[:, rest]
        _, part = connected_components(columns.T @ columns, directed=False)
        batch = (np.cumsum(np.bincount(part)) // BATCH_EVENTS)[part]
        for members in (np.flatnonzero(batch == each) for each in np.unique(batch)):
            chosen[rest[members]] = _solve_exactly(columns[:, members], excess[rest[members]])
    return chosen, excess


def rough_prices(events: Events, slots: int) -> Floats:
    """What filling each slot is worth. An event that costs much more than its slots' prices is of no use."""
    price = _balance(_cover(events), events.cost, BALANCING_ROUNDS // 2)
    return np.pad(price, (0, slots - len(price)))


def _cover(events: Events) -> sparse.csr_array:
    """The matrix of which events fill which slots: a row for each slot, and a column for each event."""
    event, place = np.nonzero(events.slots != NONE)
    return sparse.csr_array((np.ones(len(event)), (events.slots[event, place], event)))


def _balance(cover: sparse.csr_array, cost: Floats, rounds: int) -> Floats:
    """Sinkhorn's scaling: shift each slot's price until its events' weights, exp(prices - cost), sum to one."""
    by_event, price = cover.T.tocsr(), np.zeros(cover.shape[0])
    for _ in range(rounds):
        price -= DAMPING * np.log(cover @ np.exp(by_event @ price - cost) + 1e-300)
    return price


def _solve_exactly(cover: sparse.csc_array, cost: Floats) -> Bools:
    rows = cover.tocsr()
    filled_once = LinearConstraint(rows[np.diff(rows.indptr) > 0], 1, 1)
    share = np.asarray(milp(cost, constraints=filled_once, bounds=Bounds(0, 1)).x)
    split = np.abs(share - np.round(share)) > 1e-6
    if split.any():
        near = split
        for _ in range(BRANCHING_REACH):
            near = cover.T @ (cover @ near.astype(float)) > 0
        bounds = Bounds(np.where(near, 0, np.round(share)), np.where(near, 1, np.round(share)))
        share = np.asarray(milp(cost, constraints=filled_once, bounds=bounds, integrality=near.astype(int)).x)
    return np.asarray(share > 0.5)
