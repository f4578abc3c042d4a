"""Metropolis moves that hand stained nuclei from one live nucleus to another, while the bend stands still."""

import numba
import numpy as np
from numpy.typing import NDArray

from morula.arrays import Floats, Rows
from morula.match.clouds import NOBODY
from morula.match.deformation import FREEDOM, STUDENT_PEAK

SISTERS_SPACINGS, SISTERS_SPREAD = 1.0, 0.35
"""New sisters lie about one spacing apart. The spread is that of the logarithm."""


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _score(place: Floats, stained: Floats, first: int, second: int, jitter: float, rates: Floats) -> float:
    """The log density of a live nucleus's children. `rates` has the log chances of none, one and two."""
    if first == NOBODY:
        return float(rates[0])
    other = first if second == NOBODY else second
    off = apart = 0.0
    for axis in range(3):
        off += ((stained[first, axis] + stained[other, axis]) / 2 - place[axis]) ** 2
        apart += (stained[first, axis] - stained[other, axis]) ** 2
    score = np.log(STUDENT_PEAK / jitter**3 / (1 + off / (FREEDOM * jitter**2)) ** ((FREEDOM + 3) // 2))
    if second == NOBODY:
        return float(rates[1] + score)
    stretch = np.log(apart / SISTERS_SPACINGS**2 + 1e-12) / 2
    shell = 2 * np.pi * np.sqrt(2 * np.pi) * SISTERS_SPREAD * SISTERS_SPACINGS**3  # Either sister may be the first.
    return float(rates[2] + score - np.log(shell) - 3 * stretch - (stretch / SISTERS_SPREAD) ** 2 / 2)


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _give(owner: Rows, children: Rows, child: int, to: int) -> bool:
    """Hand a stained nucleus to a live one, or to nobody. A live one that has two already refuses."""
    if to != NOBODY and children[to, 1] != NOBODY:
        return False
    was = owner[child]
    if was != NOBODY:
        children[was, 0], children[was, 1] = children[was, 0] + children[was, 1] - child, NOBODY
    if to != NOBODY:
        children[to, int(children[to, 0] != NOBODY)] = child
    owner[child] = to
    return True


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def try_moves(
    owner: Rows,
    children: Rows,
    moves: Rows,
    hurdles: Floats,
    near: NDArray[np.bool_],
    places: Floats,
    stained: Floats,
    jitter: float,
    rates: Floats,
    unowned: Floats,
) -> None:
    """Make each move whose gain in log density clears its hurdle.

    A move `(j, k, to)` gives `k` to the live nucleus `to`, and gives `j`, if that is another, what `k` had. Where `to`
    is below `NOBODY`, they swap. `near` says which owners a nucleus may have, and `unowned` what it scores with none.
    """
    for move in range(len(moves)):
        j, k, to = moves[move, 0], moves[move, 1], moves[move, 2]
        had_j, had_k = owner[j], owner[k]
        to = had_j if to < NOBODY else to
        if to == had_k or (j != k and had_j == had_k) or not (near[j, had_k] and near[k, to]):
            continue
        gain = 0.0
        for sign in (-1.0, 1.0):
            gain += sign * (unowned[k] * (owner[k] == NOBODY) + unowned[j] * (owner[j] == NOBODY and j != k))
            for cell in (had_k, NOBODY if had_j == had_k else had_j, NOBODY if to == had_j else to):
                if cell != NOBODY:
                    gain += sign * _score(places[cell], stained, children[cell, 0], children[cell, 1], jitter, rates)
            if sign > 0 and gain > hurdles[move] and owner[k] == to:
                break
            _give(owner, children, j, NOBODY)
            _give(owner, children, k, NOBODY)
            if j != k:
                _give(owner, children, j, had_k if sign < 0 else had_j)
            _give(owner, children, k, to if sign < 0 else had_k)
