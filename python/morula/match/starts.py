"""First guesses at how the live nuclei lie in the stained embryo.

Once both clouds are made round, any shrinkage and squashing between them is gone, and only a turn is left to find.
"""

import numpy as np

from morula.arrays import Floats
from morula.match.clouds import Clouds, body, spacing
from morula.register.pair import distinct, even_rotations

TURNS = 2000
"""Every turn is within about 15 degrees of one of so many."""
WIDTHS = np.array([0.45, 0.4, 0.35, 0.3, 0.3])
"""The kernel's width in each step of the search, in spacings."""
MOST_POINTS = 80
"""At most so many live nuclei are moved in the search, which bounds the time."""
KEPT, LOOKED_THROUGH = 120, 720
"""For each handedness, so many distinct guesses are kept, from among so many of the best."""
THINNEST = 0.02
"""The least variance, as a share of the largest: a flat cloud is not blown up further."""


def first_guesses(clouds: Clouds) -> tuple[Floats, Floats]:
    """Return the places of the live nuclei in each guess, and its handedness: 1, or -1 for a mirror image."""
    from morula.register.cpd import drift  # Numba is slow to import.

    to_round = _rounding(clouds.stained)
    live, stained = clouds.live @ _rounding(clouds.live), clouds.stained @ to_round
    some = np.random.default_rng(0).permutation(len(live))[:MOST_POINTS]
    places, hands = [], []
    for hand in (1.0, -1.0):
        source = live * (hand, 1, 1)
        moves, scores = drift(source[some], stained, even_rotations(TURNS), spacing(stained) * WIDTHS)
        moves = distinct(moves[np.argsort(-scores, kind="stable")[:LOOKED_THROUGH]], KEPT)
        places.append((source @ moves[:, :, :3].swapaxes(1, 2) + moves[:, None, :, 3]) @ np.linalg.inv(to_round))
        hands.append(np.full(len(moves), hand))
    return np.concatenate(places), np.concatenate(hands)


def _rounding(points: Floats) -> Floats:
    """The symmetric map after which the points spread equally in all directions."""
    variances, axes = np.linalg.eigh(np.cov(body(points).T))
    return np.asarray(axes / np.sqrt(variances.clip(THINNEST * variances.max())) @ axes.T)
