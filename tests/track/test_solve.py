from itertools import combinations, permutations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, milp

from morula.track.events import EventKind, Events
from morula.track.solver.rivals import find_rivals
from morula.track.solver.solve import solve


def random_events(seed, frames=4, cells=5):
    rng, rows = np.random.default_rng(seed), np.arange(frames * cells)
    after = {row: rows[rows // cells == row // cells + 1] for row in rows}
    links = np.array([(row, child) for row in rows for child in after[row]]).T
    divisions = np.array([(row, *pair) for row in rows for pair in combinations(after[row], 2)]).T
    return Events.join(
        Events.of(EventKind.LINK, rng.uniform(0, 15, links.shape[1]), *links),
        Events.of(EventKind.DIVISION, rng.uniform(5, 40, divisions.shape[1]), *divisions),
        Events.of(EventKind.ENTRY, rng.uniform(5, 10, len(rows)), child=rows),
        Events.of(EventKind.EXIT, rng.uniform(2, 6, len(rows)), rows),
        Events.of(EventKind.FALSE, rng.uniform(8, 14, len(rows)), rows, rows),
    )


@given(st.integers(0, 10_000))
def test_the_solution_is_as_cheap_as_an_exact_solver_s(seed):
    events = random_events(seed)
    chosen, _ = solve(events, np.isin(events.kind, [EventKind.ENTRY, EventKind.EXIT]))
    cover = np.array([(events.slots == slot).any(1) for slot in range(events.slots.max() + 1)])
    assert (cover @ chosen.astype(int) == 1).all()
    exact = milp(events.cost, constraints=LinearConstraint(cover, 1, 1), integrality=1)
    assert events.cost[chosen].sum() <= exact.fun + 1e-3


@given(st.lists(st.floats(0, 2), min_size=9, max_size=9))
def test_doubt_is_near_the_exact_marginal(costs):
    cost = np.reshape(costs, (3, 3)) + 2 * (1 - np.eye(3))
    parent, child = np.mgrid[:3, 3:6].reshape(2, -1)
    events = Events.of(EventKind.LINK, cost.ravel(), parent, child)
    doubt = find_rivals(events, np.eye(3, dtype=bool).ravel(), events.cost).doubt
    weight = {order: np.exp(-cost[range(3), order].sum()) for order in permutations(range(3))}
    for k in range(3):
        exact = sum(each for order, each in weight.items() if order[k] != k) / sum(weight.values())
        assert exact - 0.001 <= doubt[4 * k] <= 2 * exact
