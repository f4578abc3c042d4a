"""The probability of each pair, as its share among samples of the whole matching.

The bend, the jitter, and how many nuclei were lost, added or have divided are sampled with it, so a probability also
holds what is not known about them.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from morula.arrays import Floats, Rows
from morula.match.clouds import LINEAR, NOBODY, Clouds
from morula.match.deformation import BEND, BEND_WEIGHT, FREEDOM, JITTER, JITTER_WEIGHT, Alignments, turn
from morula.match.metropolis import try_moves

ROUNDS, SETTLING_ROUNDS = 400, 60
"""The rounds of a chain that are counted, and those before them in which it forgets its start."""
MOVES = 12
"""The moves that are tried for each stained nucleus, in each round."""
OWNERS, NEIGHBOURS = 7, 5
"""A stained nucleus may belong to one of so many nearest live nuclei, and trades with so many nearest stained ones."""
OUTCOMES = np.array([0.8, 10.0, 0.4])
"""The prior of a live nucleus's outcome: as if so many live nuclei had been lost, found once, and found as two
daughters."""
ADDED = 0.05
"""The share of the stained nuclei that are expected to be of no live nucleus."""
SWAP, SWAPS = NOBODY - 1, 0.3
"""How a move says that it is a swap, and the share of the moves that are."""


@dataclass(frozen=True, eq=False)
class Samples:
    """Averages over the samples."""

    shares: Floats
    """For each stained nucleus, the probability of each live one, and lastly of none."""
    places: Floats
    """Where the live nuclei are expected."""


def sample(clouds: Clouds, starts: Alignments, pins: Mapping[int, int]) -> Samples:
    """Run a chain from each start. `pins` gives some stained nuclei their live one, or `NOBODY`."""
    chains = [_Chain(clouds, starts, row, pins) for row in range(len(starts.hand))]
    count = len(chains) * ROUNDS
    shares = np.zeros((len(clouds.stained), len(clouds.live) + 1))
    places = np.zeros_like(clouds.live)
    for chain in chains:
        for step in range(-SETTLING_ROUNDS, ROUNDS):
            chain.trade()
            chain.bend()
            if step >= 0:
                shares[np.arange(len(shares)), chain.owner] += 1
                places += chain.places
    return Samples(shares / count, places / count)


class _Chain:
    def __init__(self, clouds: Clouds, starts: Alignments, row: int, pins: Mapping[int, int]) -> None:
        self.clouds, self.random = clouds, np.random.default_rng(row)
        self.places, self.jitter, self.size = starts.places[row], float(starts.jitter[row]), float(starts.bend[row])
        self.turned = turn(clouds, self.places, starts.hand[row])
        distances = cdist(clouds.stained, self.places)
        count = len(distances)
        self.options = np.column_stack([distances.argsort(1)[:, :OWNERS], np.full(count, NOBODY)])
        self.near = np.zeros((count, len(self.places) + 1), bool)
        np.put_along_axis(self.near, self.options, True, 1)
        self.owner = self._first_owners(distances, pins)
        self.children = np.full((len(self.places), 2), NOBODY)
        for child in np.flatnonzero(self.owner != NOBODY):
            self.children[self.owner[child], int(self.children[self.owner[child], 0] != NOBODY)] = child
        beside = np.asarray(KDTree(clouds.stained).query(clouds.stained, NEIGHBOURS + 1)[1])
        pairs = np.column_stack([np.arange(count).repeat(NEIGHBOURS + 1), beside.ravel()])
        pairs = np.vstack([pairs, pairs[:, ::-1]])  # So that each move can be undone by one as likely.
        self.pairs = pairs[~np.isin(pairs, list(pins)).any(1)]

    def _first_owners(self, distances: Floats, pins: Mapping[int, int]) -> Rows:
        owner = np.full(len(distances), NOBODY)
        rows, columns = linear_sum_assignment(np.minimum(distances, 1) ** 2)
        owner[rows] = np.where(self.near[rows, columns] & ~np.isin(columns, list(pins.values())), columns, NOBODY)
        owner[list(pins)] = list(pins.values())
        return owner

    def trade(self) -> None:
        """Draw the rates, and then the matching."""
        random, stained = self.random, self.clouds.stained
        if not len(self.pairs):
            return
        rates = np.log(random.dirichlet(OUTCOMES + np.bincount((self.children != NOBODY).sum(1), minlength=3)) + 1e-9)
        added = random.gamma(1 + (self.owner == NOBODY).sum(), 1 / (1 + 1 / (ADDED * len(stained))))
        pairs = self.pairs[random.integers(len(self.pairs), size=MOVES * len(stained))]
        to = self.options[pairs[:, 1], random.integers(self.options.shape[1], size=len(pairs))]
        moves = np.column_stack([pairs, np.where(random.random(len(pairs)) < SWAPS, SWAP, to)])
        hurdles, unowned = -random.exponential(size=len(moves)), np.log(added * self.clouds.crowd)
        try_moves(
            self.owner, self.children, moves, hurdles, self.near, self.places, stained, self.jitter, rates, unowned
        )

    def bend(self) -> None:
        """Draw the bend, its size and the jitter."""
        random, modes = self.random, self.clouds.modes
        first, second = self.children.T
        found = first != NOBODY
        seen = (self.clouds.stained[first] + self.clouds.stained[np.where(second == NOBODY, first, second)]) / 2
        squares = ((seen - self.places) ** 2).sum(1)
        # A Student t is a Gaussian whose precision is drawn anew for each nucleus.
        trust = found * random.gamma((FREEDOM + 3) / 2, 2 / (FREEDOM + squares / self.jitter**2))
        self.jitter = self._scale((trust * squares).sum(), 3 * found.sum(), JITTER, JITTER_WEIGHT)
        prior = np.where(np.arange(modes.shape[1]) < LINEAR, 1, self.size**-2)
        weighted = modes.T * trust / self.jitter**2
        root = np.linalg.cholesky(weighted @ modes + np.diag(prior))
        weights = cho_solve((root, True), weighted @ (seen - self.turned), check_finite=False)
        weights += solve_triangular(root.T, random.normal(size=weights.shape), check_finite=False)
        self.places = self.turned + modes @ weights
        self.size = self._scale((weights[LINEAR:] ** 2).sum(), weights[LINEAR:].size, BEND, BEND_WEIGHT)

    def _scale(self, squares: float, count: int, usual: float, weight: float) -> float:
        return float(np.sqrt((squares + weight * usual**2) / self.random.chisquare(count + weight)))
