"""Polar bodies and debris: things that last, but are no cell's nucleus. Only their volumes tell them from cells."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from morula.arrays import Bools, Floats, Rows
from morula.track.costs.densities import sum_by
from morula.track.links import Links
from morula.track.nodes import NONE, Nodes
from morula.track.pins import Constraints

SMALL = 0.33
"""Of the usual nucleus's volume. A cell's nucleus is smaller only around a division."""
SMALL_IF_IDLE = 0.5
"""The same for what sat out two rounds of division. A cell that did so would be larger than the others."""
OUTGROWN = 3.0
"""With so many times the nuclei, most cells have divided twice."""
BEYOND_MITOSIS = 12
"""Frames. No daughter's chromatin stays condensed for so long."""
OUTSIDE, STRAY = 1.0, 1.8
"""Times the usual distance from the embryo's middle: where polar bodies lie, and where no cell does."""
LONELY = 1.7
"""Spacings from any other nucleus."""
AROUND = 4
"""So many of a nucleus's neighbours give the spacing where it lies."""
HOLLOW_CELLS = 24
"""No embryo of fewer cells has a cavity."""
LASTING_FRAMES = 4
"""A polar body is seen for at least so long, or throughout a shorter movie."""
BESIDE = 1.5
"""Times the sum of their radii: how near to a polar body its halo lies, or it is found again."""


class Tracks:
    """Answers about each nucleus's track."""

    def __init__(self, nodes: Nodes, links: Links) -> None:
        self._track = links.first
        self.length = np.bincount(self._track)[self._track]
        self.orphan: Bools = ~links.newborn[links.first] & ~links.divides[links.last] & ~links.false
        grown = nodes.usual(nodes.counts[nodes.frame].astype(float))
        self.idle: Bools = self.orphan & (grown[links.last] >= OUTGROWN * grown[links.first])
        """Neither born nor dividing, while the others went through two rounds."""

    def all(self, true: Bools) -> Bools:
        always: Bools = np.bincount(self._track, ~true)[self._track] == 0
        return always

    def quantile(self, values: NDArray[np.float64], share: float) -> NDArray[np.float64]:
        return pd.Series(values).groupby(self._track).transform("quantile", share).to_numpy()


def never_born(nodes: Nodes, links: Links, pins: Constraints) -> Bools:
    """Tracks that stay too small for too long to be a daughter's, unless a person has said otherwise.

    A polar body beside a mitosis looks just like a daughter in that frame, and only its whole track tells.
    """
    if nodes.log_volume is None:
        return np.zeros(nodes.size, bool)
    tracks = Tracks(nodes, links)
    small = tracks.quantile(nodes.log_volume - _usual_log_volume(nodes), 0.75) < np.log(SMALL)
    twins = links.children[links.parent[links.first]]
    small &= ~(links.newborn[links.first] & small[twins].all(1))  # Both are, if frames come fast and the movie ends.
    decided = (pins.cell | pins.divides | (pins.parent != NONE))[:-1]
    return np.asarray(small & (tracks.length >= BEYOND_MITOSIS) & ~links.divides[links.last] & tracks.all(~decided))


def find_debris(nodes: Nodes, position: Floats, links: Links, pins: Constraints) -> tuple[Bools, Bools]:
    """The polar bodies, and the debris. `position` is registered, and the scene has volumes."""
    assert nodes.log_volume is not None
    tracks = Tracks(nodes, links)
    distance = _from_middle(nodes)
    height = tracks.quantile(distance / (nodes.usual(distance) + 1e-9), 0.5)
    # Not frame by frame: over days of cleavage, the cells' nuclei shrink towards a polar body's size.
    usual = _usual_log_volume(nodes)
    small = tracks.quantile(nodes.log_volume, 0.75) - tracks.quantile(usual, 0.75) < np.log(SMALL)
    small |= tracks.idle & (
        tracks.quantile(nodes.log_volume, 0.5) - tracks.quantile(usual, 0.9) < np.log(SMALL_IF_IDLE)
    )
    lonely = tracks.quantile(np.minimum(nodes.distances[:, 1] / nodes.spacing, 9), 0.5) > LONELY
    # A blastocyst's wall is far from its crowded inner cell mass and sparse too, but evenly so.
    around = np.median(np.minimum(nodes.distances[nodes.neighbours[:, :AROUND], 1], 9 * nodes.spacing[:, None]), axis=1)
    apart = tracks.quantile(np.minimum(nodes.distances[:, 1] / (around + 1e-9), 9), 0.5) > LONELY
    in_wall = ~apart & (height < 2 * STRAY) & (nodes.counts[nodes.frame] >= HOLLOW_CELLS)
    stray = (height > STRAY) & lonely & ~in_wall & (nodes.counts[nodes.frame] > AROUND)
    free = tracks.orphan & tracks.all(~pins.cell[:-1])
    lasting = tracks.length >= min(LASTING_FRAMES, nodes.frames)
    polar = free & small & lasting & (height > OUTSIDE) & (height < 2 * STRAY)
    speck = free & (small | stray)

    # A cell does not come from nowhere and then keep to a polar body's place.
    unexplained = free & ~speck & ((nodes.frame[links.first] > 0) | tracks.idle)
    beside, follows = _near(nodes, position, links, polar, unexplained)
    halo = tracks.quantile(beside.astype(float), 0.5) > 0.5
    polar |= follows[links.first] & lasting
    return polar, (speck | halo) & ~polar


def _from_middle(nodes: Nodes) -> Floats:
    """The middle is nearly the geometric median, which neither far debris nor the embryo's turning moves."""
    distance = np.zeros(nodes.size)
    for _ in range(5):
        weight = 1 / (distance + nodes.spacing)
        middle = sum_by(nodes.frame, weight[:, None] * nodes.position, nodes.frames)
        middle /= np.bincount(nodes.frame, weight)[:, None]
        distance = np.linalg.norm(nodes.position - middle[nodes.frame], axis=1)
    return distance


def _usual_log_volume(nodes: Nodes) -> Floats:
    """A little above each frame's median, which specks and mitoses draw down."""
    return np.asarray(pd.Series(nodes.log_volume).groupby(nodes.frame).transform("quantile", 0.6), float)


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
