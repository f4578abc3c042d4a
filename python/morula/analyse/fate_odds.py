"""The odds that a nucleus is of the inner cell mass, from where the others of its frame lie around it.

A logistic regression, fitted to stained blastocysts (Saiz et al. 2020) and to simulated ones. No term knows the
embryo's size or pose, or needs a convex outline to tell an outer cell. `python -m benchmarks fates` refits it.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, KDTree

from morula.analyse.depth import below_hull, protruding
from morula.arrays import Floats

WEIGHTS = {
    "enclosure": (11.15, 5.21),
    "depth": (-4.01, -3.90),
    "gap": (0.64, -0.63),
    "room": (-9.63, 7.73),
    "thickness": (-0.75, 5.37),
    "remoteness": (-1.43, 2.16),
    "remoteness squared": (1.81, -9.82),
    "radius": (2.06, 4.16),
}
"""Log odds for each of the `terms`: of a nucleus's own value, and of the mean over the cells that it touches."""
BASE = (-4.18, -2.06)
"""The log odds at 64 cells, and their change with the logarithm of the cell count."""
CAUTION = 0.8
"""The log odds are scaled by this. Position tells fate less well in some litters, and "sure" has to hold there too."""

NEAREST, TOUCHING, AROUND = 2, 6, 12
"""Numbers of neighbours: the closest, a cell's ring in a sheet, and its shell in a ball."""
CROWDED_SHARE = 0.2
"""This share of the nuclei lies well within the inner cell mass at any stage."""
USUAL_CELLS = 64
"""The cell count at which the term for an embryo's size is 0."""
DIRECTIONS = 200
"""The number of directions in which a way out is looked for, about 14 degrees apart."""
CLOSEST = 0.1
"""The least distance that counts, in spacings. Two rows of a table may be closer, but no two nuclei are."""


def inner_log_odds(points: Floats) -> Floats:
    """The log odds of being ICM, for the nuclei of one whole embryo, which must not lie in one plane."""
    return np.asarray(CAUTION * regressors(points) @ np.ravel([*WEIGHTS.values(), BASE]))


def regressors(points: Floats) -> Floats:
    """A row for each nucleus, in the order of `WEIGHTS` and `BASE`. One that protrudes is hidden from the others."""
    rows = _regressors(points)
    if (aside := protruding(points)).any():
        rows[~aside] = _regressors(points[~aside])
    return rows


def _regressors(points: Floats) -> Floats:
    points = _unflattened(points)
    found = KDTree(points).query(points, list(range(2, AROUND + 2)))
    distances, nearest = np.asarray(found[0]), np.asarray(found[1], np.intp)
    spacing = np.median(distances[:, :NEAREST].mean(axis=1)) or 1
    values = terms(points / spacing, np.maximum(distances / spacing, CLOSEST), nearest)
    pairs = [each for name in WEIGHTS for each in (values[name], values[name][nearest[:, :TOUCHING]].mean(axis=1))]
    return np.column_stack([*pairs, np.ones(len(points)), np.full(len(points), np.log(len(points) / USUAL_CELLS))])


def terms(points: Floats, distances: Floats, nearest: NDArray[np.intp]) -> dict[str, Floats]:
    """Lengths are in spacings, and positions count from the embryo's middle."""
    count = len(points)
    towards = points[None] - points[:, None]
    towards /= np.maximum(np.linalg.norm(towards, axis=2, keepdims=True), 1e-9)
    ways = spread_directions(DIRECTIONS)
    ring = np.take_along_axis(towards, nearest[:, :TOUCHING, None], axis=1)
    room = distances.mean(axis=1)
    core = np.median(points[room <= np.quantile(room, CROWDED_SHARE)], axis=0)
    remoteness = np.linalg.norm(points - core, axis=1).argsort().argsort() / count
    return {
        # The cosine of the widest cone from the nucleus that holds no other: negative at a corner, near 1 inside.
        "enclosure": np.array([(np.delete(own, at, 0) @ ways.T).max(axis=0).min() for at, own in enumerate(towards)]),
        "depth": below_hull(points, ConvexHull(points)).clip(0, 1),
        "gap": np.log(distances[:, :NEAREST].mean(axis=1)),
        "room": np.log(room),
        # How far the ring of neighbours is from lying in one sheet.
        "thickness": np.linalg.svd(ring, compute_uv=False)[:, -1] / np.sqrt(TOUCHING),
        # The share of the nuclei that are nearer to the crowded core.
        "remoteness": remoteness,
        "remoteness squared": remoteness**2,
        "radius": np.linalg.norm(points, axis=1) / np.cbrt(count),
    }


def _unflattened(points: Floats) -> Floats:
    """The points with their shortest axis as long as the middle one, which undoes foreshortening and a coverslip."""
    corners = points[ConvexHull(points).vertices]
    _, lengths, axes = np.linalg.svd(corners - corners.mean(axis=0), full_matrices=False)
    turned = (points - corners.mean(axis=0)) @ axes.T
    # Each axis gets a sign from the nuclei, so that the directions tried turn with the embryo.
    return np.asarray(turned * np.where((turned**3).sum(axis=0) < 0, -1, 1) * [1, 1, lengths[1] / lengths[2]])


def spread_directions(count: int) -> Floats:
    """Unit vectors, evenly over a sphere, on Fibonacci's spiral."""
    place = np.arange(count) + 0.5
    z, angle = 1 - 2 * place / count, place * np.pi * (3 - np.sqrt(5))
    return np.column_stack([z, np.sqrt(1 - z * z) * np.cos(angle), np.sqrt(1 - z * z) * np.sin(angle)])
