"""The few distinct ways in which one frame's nuclei can be laid onto another's."""

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from morula.arrays import Floats
from morula.register.rigid import rigid

STARTS_PER_NUCLEUS, FEWEST_STARTS, MOST_STARTS = 16, 128, 1536
"""How many evenly spread turns are tried. The more nuclei, the nearer a start must be to the true turn."""
COARSE_POINTS, FINE_POINTS = 20, 100
"""How many nuclei are moved from every start, and from the promising ones. The time grows with them."""
SHIFT_POINTS, SHIFTS_KEPT = 3, 2
"""How many nuclei are each laid on every nucleus of the other frame, unturned; and how many of those starts go on."""
COARSE_WIDTHS = np.array([0.45, 0.35, 0.3, 0.25, 0.2, 0.2])
"""The kernel's width in each iteration of the coarse fit, in spacings. It narrows as the fit improves."""
FINE_WIDTHS = np.array([0.35, 0.3, 0.3, 0.25, 0.25, 0.2, 0.2, 0.2, 0.15, 0.15])
"""The kernel's width in each iteration of the fine fit, in spacings."""
FEWEST_CANDIDATES, MOST_CANDIDATES, SYMMETRIC_NUCLEI = 6, 24, 8
"""How many turns are kept. So few nuclei can be as symmetric as a cube, which has 24 turns; then only their volumes
or the other frames tell the turns apart."""
EXTRA_CANDIDATES = 10
"""So many more go from the coarse fit to the fine one, which may rank them otherwise."""
STARTS_PER_CANDIDATE = 4
"""So many of the best starts are looked through for each distinct turn, since neighbouring starts end alike."""
STRAY = 2.2
"""A point at more than so many times the median distance from the middle is a stray."""
DISTINCT_RAD = np.radians(12)
"""Turns that differ by less count as one."""
SPIRAL_PSI = 1.533751168755204
"""The root of psi^4 = psi + 4, with which the spiral of turns never falls into step with itself."""


def candidates(source: Floats, target: Floats, spacing: float, guesses: Floats | None = None) -> Floats:
    """Transforms that take `source` onto `target`. The unturned start, and any `guesses`, always give one each."""
    from morula.register.cpd import drift  # Numba is slow to import

    source_mean, target_mean = _middle(source), _middle(target)
    if min(len(source), len(target)) < 3:
        return np.array([np.eye(4), rigid(np.eye(3), target_mean - source_mean)])
    centre, restore = rigid(np.eye(3), -source_mean), rigid(np.eye(3), target_mean)
    moving, fixed = _spread_out(source - source_mean, FINE_POINTS), target - target_mean

    def promising(starts: Floats, count: int) -> Floats:
        coarse, scores = drift(moving[:COARSE_POINTS], fixed, starts, spacing * COARSE_WIDTHS)
        return distinct(coarse[np.argsort(-scores, kind="stable")[: STARTS_PER_CANDIDATE * count]], count)

    turned = even_rotations(int(np.clip(STARTS_PER_NUCLEUS * len(target), FEWEST_STARTS, MOST_STARTS)))
    count = max(min(MOST_CANDIDATES, SYMMETRIC_NUCLEI * MOST_CANDIDATES // len(target)), FEWEST_CANDIDATES)
    shortlist = promising(turned, count + EXTRA_CANDIDATES)
    # Where the field shows a different part of the embryo in each frame, their middles are no guide to the shift.
    shifts = (_spread_out(fixed, FINE_POINTS)[:, None] - moving[:SHIFT_POINTS]).reshape(-1, 3)
    unturned = np.concatenate(
        [np.eye(4)[None, :3], promising(rigid(np.tile(np.eye(3), (len(shifts), 1, 1)), shifts)[:, :3], SHIFTS_KEPT)]
    )
    given = np.eye(4)[None] if guesses is None else np.concatenate([np.eye(4)[None], guesses])
    given = (np.linalg.inv(restore) @ given @ np.linalg.inv(centre))[:, :3]
    fine, scores = drift(moving, fixed, np.concatenate([given, unturned, shortlist]), spacing * FINE_WIDTHS)
    kept = len(given) + len(unturned)
    best = distinct(fine[kept:][np.argsort(-scores[kept:], kind="stable")], count)
    found = np.concatenate([fine[:kept], best])
    return restore @ rigid(found[:, :, :3], found[:, :, 3]) @ centre


def _middle(points: Floats) -> Floats:
    """The mean, without strays such as debris."""
    distance = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    middle: Floats = points[distance <= STRAY * np.median(distance)].mean(0)
    return middle


def _spread_out(points: Floats, count: int) -> Floats:
    """Up to `count` points, ordered so that the first few already sample every depth of the embryo."""
    by_depth = np.argsort(-(points**2).sum(1), kind="stable")
    golden_steps = np.arange(len(points)) * (np.sqrt(5) - 1) / 2 % 1
    return points[by_depth[np.argsort(golden_steps)[:count]]]


def distinct(transforms: Floats, count: int) -> Floats:
    """The first `count` transforms that are not turned like an earlier one."""
    flat = transforms[:, :3, :3].reshape(-1, 9)
    alike = np.tril(flat @ flat.T > 1 + 2 * np.cos(DISTINCT_RAD), -1)
    return np.asarray(transforms[~alike.any(1)][:count])


@cache
def even_rotations(count: int) -> Floats:
    """3x4 transforms whose rotations cover all turns evenly: a super-Fibonacci spiral (Alexa 2022)."""
    step = np.arange(count) + 0.5
    inner, outer = np.sqrt(step / count), np.sqrt(1 - step / count)
    alpha, beta = 2 * np.pi * step / np.sqrt(2), 2 * np.pi * step / SPIRAL_PSI
    quaternions = np.stack(
        [inner * np.sin(alpha), inner * np.cos(alpha), outer * np.sin(beta), outer * np.cos(beta)], 1
    )
    return rigid(Rotation.from_quat(quaternions).as_matrix(), np.zeros(3))[:, :3]
