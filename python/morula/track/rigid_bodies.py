"""Whether groups of nuclei are parts of one embryo, as after an ablation or where only some cells are labelled.

Embryos in one field drift together, but each turns by itself. The parts of one embryo move as one rigid body,
so the turn of either can be foretold from the other and from how the line between them swings.
"""

from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from morula.arrays import Bools, Floats, Rows
from morula.register.matching import Cloud
from morula.register.movie import register
from morula.register.rigid import fit, move
from morula.track.nodes import NONE, Nodes

FEWEST_NUCLEI = 3
"""The fewest nuclei that count as an embryo, or as what the field shows of one. Fewer show no turn."""
MOST_FRAMES = 60
"""Only so many of a group's frames are registered, which bounds the time."""
MISFIT = 1.5
"""The most by which one rigid motion for both groups may raise the variance that a motion for each leaves."""
SURE, LIKELY = 2.5, 1.0
"""Standard errors by which the turns must agree: of groups that stay apart, and of groups that come to touch."""
TOUCH = 1.2
"""The spacings within which groups touch. Two embryos' nuclei have cytoplasm and two shells between them."""

_Moved = tuple[Floats, Floats]
"""The positions of the same nuclei in one frame and in the next."""


def join_bodies(nodes: Nodes, group: Rows) -> Rows:
    """For each nucleus, a number from 0 that is the same for all groups that move as one body."""
    members = [group == each for each in range(group.max() + 1)]
    steps = [_steps(nodes, each) for each in members]
    joined = np.zeros((len(members),) * 2, bool)
    for a, b in combinations(range(len(members)), 2):
        if both := [(steps[a][frame], steps[b][frame]) for frame in sorted(steps[a].keys() & steps[b].keys())]:
            agreement = [_agreement(first, second) + _agreement(second, first) for first, second in both]
            needed = LIKELY if _touch(nodes, members[a], members[b]) else SURE
            rigid = np.median([_misfit(*pair) for pair in both]) < MISFIT
            joined[a, b] = rigid and np.sum(agreement) > needed * np.linalg.norm(agreement)
    return np.asarray(connected_components(joined, directed=False)[1][group], np.intp)


def _steps(nodes: Nodes, group: Bools) -> dict[int, _Moved]:
    """A group's steps, by the later frame. It is registered alone, or another would have a say in its turn."""
    frames = np.flatnonzero(np.bincount(nodes.frame, group) >= FEWEST_NUCLEI)[:MOST_FRAMES].tolist()
    if len(frames) < 2:
        return {}
    points = [nodes.position[group & (nodes.frame == frame)] for frame in frames]
    found = register([Cloud(each, nodes.frame_spacing[frame]) for each, frame in zip(points, frames, strict=True)])
    return {
        frames[k]: (points[k - 1][partner[partner != NONE]], points[k][partner != NONE])
        for k, partner in enumerate(found.partners)
        if frames[k - 1] == frames[k] - 1 and (partner != NONE).sum() >= FEWEST_NUCLEI
    }


def _agreement(own: _Moved, other: _Moved) -> float:
    """The cosine between a group's turn about its middle, and that which the other group and this middle foretell."""
    before, after = (points - points.mean(0) for points in own)
    known = [np.r_[theirs, [ours.mean(0)]] for theirs, ours in zip(other, own, strict=True)]
    foretold = fit(known[0], known[1], np.r_[np.ones(len(other[0])), len(before)])
    seen = fit(before, after, np.ones(len(before)))
    a, b = (before @ each[:3, :3].T - before for each in (seen, foretold))
    return float((a * b).sum() / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-9))


def _misfit(first: _Moved, second: _Moved) -> float:
    """The variance left by one rigid motion, over that left by two. Each motion takes up 6 of the coordinates."""

    def squares(before: Floats, after: Floats) -> float:
        return float(((move(fit(before, after, np.ones(len(before))), before) - after) ** 2).sum())

    before, after = np.r_[first[0], second[0]], np.r_[first[1], second[1]]
    apart = (squares(*first) + squares(*second)) / (before.size - 12)
    return float(squares(before, after) / (before.size - 6) / (apart + 1e-9))


def _touch(nodes: Nodes, first: Bools, second: Bools) -> bool:
    """Whether two groups touch in several frames. In one frame, debris may lie between two embryos."""
    touching = 0
    for frame in range(nodes.frames):
        rows = nodes.rows(frame)
        gaps = cdist(nodes.position[rows][first[rows]], nodes.position[rows][second[rows]])
        touching += bool((gaps < TOUCH * nodes.frame_spacing[frame]).any())
    return touching > 1
