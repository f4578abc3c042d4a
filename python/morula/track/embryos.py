"""Which nuclei belong to which embryo, when several lie in the field."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist

from morula.arrays import Floats, Rows
from morula.track.nodes import NONE, Nodes
from morula.track.rigid_bodies import FEWEST_NUCLEI, join_bodies

GAP = 1.2
"""The gap between embryos is at least this many times their own long distances between neighbours."""
LONG_QUANTILE = 0.75
"""The quantile of the shortest spanning tree's edges that counts as a long distance. Few edges join embryos."""
RADIUS_QUANTILE = 0.9
"""The quantile of the distances from its centre that is an embryo's radius, which leaves out strays."""
APART = 1.15
"""Two embryos' centres are at least this many times the sum of their radii apart."""
LASTING_FRAMES = 10
"""Embryos are apart in a share of so many successive frames: one's nuclei may fall into two groups by chance."""
LASTING_SHARE, LASTING_SHARE_OF_POSITIONS = 0.45, 0.75
"""The share of those frames, with volumes and without. Bare positions may be of some cells, which fall apart more."""


class Anchor(NamedTuple):
    """The embryo that had this number was at this place, in micrometres, in frame `t`."""

    number: int
    t: int
    place: Floats


def number_embryos(nodes: Nodes, anchor: Anchor | None = None) -> Rows:
    """For each nucleus, its embryo. They count from 1, the one with the most nuclei over the movie first.

    The embryo at the `anchor` keeps its number, even if there are no longer so many.
    """
    embryo = join_bodies(nodes, group) if (group := _follow_groups(nodes)).any() else group
    order = np.argsort(-np.bincount(embryo), kind="stable").tolist()
    numbers = list(range(1, len(order) + 1))
    if anchor:
        rows = nodes.rows(int(np.abs(nodes.times - anchor.t).argmin()))
        order.remove(kept := embryo[rows][np.linalg.norm(nodes.position[rows] - anchor.place, axis=1).argmin()])
        order, numbers = [kept, *order], [anchor.number, *(k for k in numbers if k != anchor.number)]
    return np.array(numbers, np.intp)[np.argsort(order)][embryo]


def _follow_groups(nodes: Nodes) -> Rows:
    """For each nucleus, its group among those that stay apart for some time. They count from 0."""
    groups = [_groups(nodes, frame) for frame in range(nodes.frames)]
    counts, window = np.array([len(each) for each in groups]), min(LASTING_FRAMES, nodes.frames)
    share = LASTING_SHARE_OF_POSITIONS if nodes.log_volume is None else LASTING_SHARE
    lasting = np.sort(np.lib.stride_tricks.sliding_window_view(counts, window))[:, -int(np.ceil(share * window))]
    embryos = int(lasting.max())
    if embryos == 1:
        return np.zeros(nodes.size, np.intp)
    first = int(lasting.argmax())
    seed = first + int(np.abs(counts[first : first + window] - embryos).argmin())

    # From a frame that shows them all, follow each embryo's ball forwards and backwards.
    embryo = np.full(nodes.size, NONE)
    for frames in range(seed, nodes.frames), range(seed, -1, -1):
        balls = np.array([_ball(nodes.position[rows]) for rows in groups[seed]])
        for frame in frames:
            here = np.r_[nodes.rows(frame)]
            if len(groups[frame]) == embryos:
                found = np.array([_ball(nodes.position[rows]) for rows in groups[frame]])
                balls = found[linear_sum_assignment(cdist(balls, found, "sqeuclidean"))[1]]
            embryo[here] = (cdist(nodes.position[here], balls[:, :3]) - balls[:, 3]).argmin(1)
            for each in range(embryos):
                if len(members := here[embryo[here] == each]) >= FEWEST_NUCLEI:
                    balls[each] = _ball(nodes.position[members])
    return np.unique(embryo, return_inverse=True)[1]


def _groups(nodes: Nodes, frame: int) -> list[Rows]:
    pending, found = [np.r_[nodes.rows(frame)]], []
    while pending:
        rows = pending.pop()
        if halves := _halve(nodes, rows):
            pending += halves
        else:
            found.append(rows)
    return found


def _halve(nodes: Nodes, rows: Rows) -> list[Rows]:
    """The two sides of a gap between embryos, or nothing. The gap is a long edge of the shortest spanning tree."""
    if len(rows) < 2 * FEWEST_NUCLEI:
        return []
    start, k = np.nonzero(np.isin(nodes.neighbours[rows], rows))
    end = np.searchsorted(rows, nodes.neighbours[rows[start], k])
    graph = sparse.coo_array((nodes.distances[rows[start], k] + 1e-6, (start, end)), shape=(len(rows), len(rows)))
    tree = minimum_spanning_tree(graph).tocoo()
    if not tree.nnz:
        return []
    short = tree.data < GAP * np.quantile(tree.data, LONG_QUANTILE, method="lower")
    inner = sparse.coo_array((tree.data[short], (tree.row[short], tree.col[short])), shape=tree.shape)
    part = connected_components(inner, directed=False)[1]
    sizes = np.bincount(part)
    cores = np.flatnonzero(sizes >= FEWEST_NUCLEI)
    if len(cores) < 2:
        return []
    points = nodes.position[rows]
    balls = np.array([_ball(points[part == core]) for core in cores])
    nearest = (cdist(points, balls[:, :3]) - balls[:, 3]).argmin(1)
    balls = np.array([_ball(points[(nearest == k) | (part == core)]) for k, core in enumerate(cores)])
    joined = cdist(balls[:, :3], balls[:, :3]) < APART * (balls[:, 3:] + balls[:, 3])
    count, whole = connected_components(joined, directed=False)
    return (
        [rows[whole[nearest] == k] for k in np.unique(whole[nearest])] if count > 1 and np.ptp(whole[nearest]) else []
    )


def _ball(points: Floats) -> Floats:
    """The centre of these points, and then their radius."""
    centre = points.mean(0)
    return np.append(centre, np.quantile(np.linalg.norm(points - centre, axis=1), RADIUS_QUANTILE))
