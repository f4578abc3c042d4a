"""Polar bodies and debris: things that last, but are no cell's nucleus. Only their volumes tell them from cells."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from morula.arrays import Bools, Floats, Rows
from morula.track.costs.densities import sum_by
from morula.track.links import Links
from morula.track.nodes import NONE, Nodes
from morula.track.pins import Constraints
from morula.track.tracks import Tracks

SMALL = 0.33
"""The share of the usual volume below which a nucleus is small. A cell's is so only around a division."""
SMALL_IF_IDLE = 0.5
"""The share that is small for what sat out two rounds of division. A cell that did so would be the larger."""
USUAL_QUANTILE = 0.6
"""The quantile of a frame's volumes that counts as usual: above the median, which debris and mitoses draw down."""
GROWN_QUANTILE = 0.75
"""The quantile of a track's volumes by which it is judged, so that the frames around a division do not count."""
EARLY_QUANTILE = 0.9
"""The quantile of the usual volumes along an idle track: those of its start, when it would have been like the rest."""
BEYOND_MITOSIS_FRAMES = 12
"""No daughter's chromatin stays condensed for so many frames."""
OUTSIDE, STRAY, FAR_OUT = 1.0, 1.8, 3.6
"""Distances from the embryo's middle, over the usual one: beyond the first lie polar bodies, beyond the second no cell
but those of a blastocyst's wall, and beyond the third neither."""
LONELY = 1.7
"""The spacings to its second nearest neighbour, beyond which a nucleus lies alone or as one of a stray pair."""
FAR_SPACINGS = 9
"""What any greater distance counts as. A frame of one or two nuclei has infinite ones, of which there is no median."""
AROUND = 4
"""So many of a nucleus's neighbours give the spacing where it lies."""
HOLLOW_CELLS = 24
"""No embryo of fewer cells has a cavity."""
LASTING_FRAMES = 4
"""A polar body is seen for at least so long, or throughout a shorter movie."""
BESIDE = 1.5
"""How near to a polar body its halo lies, or it is found again, in sums of their radii."""
MIDDLE_ROUNDS = 5
"""Rounds of reweighting in which the embryo's middle is found."""


def never_born(nodes: Nodes, links: Links, pins: Constraints) -> Bools:
    """Tracks that stay too small for too long to be a daughter's, unless a person has said otherwise.

    A polar body beside a mitosis looks just like a daughter in that frame, and only its whole track tells.
    """
    if nodes.log_volume is None:
        return np.zeros(nodes.size, bool)
    tracks = Tracks(nodes, links)
    small = tracks.quantile(nodes.log_volume - _usual_log_volume(nodes), GROWN_QUANTILE) < np.log(SMALL)
    twins = links.children[links.parent[links.first]]
    small &= ~(links.newborn[links.first] & small[twins].all(1))  # Both are, if frames come fast and the movie ends.
    decided = (pins.cell | pins.divides | (pins.parent != NONE))[:-1]
    lasting = tracks.length >= BEYOND_MITOSIS_FRAMES
    return np.asarray(small & lasting & ~links.divides[links.last] & tracks.all(~decided))


def find_debris(nodes: Nodes, position: Floats, links: Links, pins: Constraints) -> tuple[Bools, Bools]:
    """The polar bodies, and the debris. `position` is registered, and the nodes have volumes."""
    tracks, distance = Tracks(nodes, links), _from_middle(nodes)
    height = tracks.median(distance / (nodes.usual(distance) + 1e-9))
    small, stray = _is_small(nodes, tracks), _is_stray(nodes, tracks, height)
    free = tracks.orphan & tracks.all(~pins.cell[:-1])
    lasting = tracks.length >= min(LASTING_FRAMES, nodes.frames)
    polar = free & small & lasting & (height > OUTSIDE) & (height < FAR_OUT)
    debris = free & (small | stray)

    # A cell does not come from nowhere and then keep to a polar body's place.
    unexplained = free & ~debris & ((nodes.frame[links.first] > 0) | tracks.idle)
    beside, follows = _near(nodes, position, links, polar, unexplained)
    halo = tracks.median(beside.astype(float)) > 0.5
    polar |= follows[links.first] & lasting
    return polar, (debris | halo) & ~polar


def _is_small(nodes: Nodes, tracks: Tracks) -> Bools:
    """Whole tracks are compared, not frames: in days of cleavage, nuclei shrink towards a polar body's size."""
    assert nodes.log_volume is not None
    own, usual = nodes.log_volume, _usual_log_volume(nodes)
    small = tracks.quantile(own, GROWN_QUANTILE) - tracks.quantile(usual, GROWN_QUANTILE) < np.log(SMALL)
    small_if_idle = tracks.median(own) - tracks.quantile(usual, EARLY_QUANTILE) < np.log(SMALL_IF_IDLE)
    return np.asarray(small | (tracks.idle & small_if_idle))


def _is_stray(nodes: Nodes, tracks: Tracks, height: Floats) -> Bools:
    """Whether each track lies alone, far outside. `height` is its distance from the middle, over the usual one."""
    second, cells = nodes.distances[:, 1], nodes.counts[nodes.frame]

    def is_lonely(spacing: Floats) -> Bools:
        return tracks.median(np.minimum(second / spacing, FAR_SPACINGS)) > LONELY

    # A blastocyst's wall is far from its crowded inner cell mass and sparse too, but evenly so.
    around = np.minimum(second[nodes.neighbours[:, :AROUND]], FAR_SPACINGS * nodes.spacing[:, None])
    in_wall = ~is_lonely(np.median(around, axis=1) + 1e-9) & (height < FAR_OUT) & (cells >= HOLLOW_CELLS)
    return np.asarray((height > STRAY) & is_lonely(nodes.spacing) & ~in_wall & (cells > AROUND))


def _from_middle(nodes: Nodes) -> Floats:
    """Each nucleus's distance from nearly the geometric median, which neither far debris nor a turn moves."""
    distance = np.zeros(nodes.size)
    for _ in range(MIDDLE_ROUNDS):
        weight = 1 / (distance + nodes.spacing)
        middle = sum_by(nodes.frame, weight[:, None] * nodes.position, nodes.frames)
        middle /= np.bincount(nodes.frame, weight)[:, None]
        distance = np.linalg.norm(nodes.position - middle[nodes.frame], axis=1)
    return distance


def _usual_log_volume(nodes: Nodes) -> Floats:
    return np.asarray(pd.Series(nodes.log_volume).groupby(nodes.frame).transform("quantile", USUAL_QUANTILE), float)


def _near(nodes: Nodes, position: Floats, links: Links, polar: Bools, asked: Bools) -> tuple[Bools, Bools]:
    """Which `asked` nuclei lie beside a polar body of their frame, and which where one of their size was last seen."""
    beside, follows = np.zeros((2, nodes.size), bool)
    ends = np.flatnonzero(polar & (links.next == NONE))
    for frame in np.unique(nodes.frame[asked]):
        rows = np.r_[nodes.rows(frame)]
        own, bodies, lost = rows[asked[rows]], rows[polar[rows]], ends[nodes.frame[ends] < frame]
        beside[own] = _within_reach(nodes, position, own, bodies).any(1)
        alike = nodes.radius[own, None] < nodes.radius[lost] / np.cbrt(SMALL_IF_IDLE)
        follows[own] = (_within_reach(nodes, position, own, lost) & alike).any(1)
    return beside, follows


def _within_reach(nodes: Nodes, position: Floats, rows: Rows, others: Rows) -> Bools:
    reach = BESIDE * (nodes.radius[rows, None] + nodes.radius[others])
    return np.asarray(cdist(position[rows], position[others]) < reach)
