"""A colour for each track, which no nucleus that touches one of its own has."""

import colorsys

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from morula.arrays import Floats
from morula.fiji.corrector.palette import PALETTE
from morula.lineage import KEY, POSITION, Lineage, Nucleus
from morula.lineage.formats.graphs import radii

NEIGHBOURS = 14
TOUCHING = 1.7
"""Two nuclei may touch if their centres are nearer than this many times the sum of their radii: long ones do."""
ROUNDING_UM = 0.001
"""What a saved table does to a position."""
UNSET = -1
GOLDEN_TURN = 0.381966

Pairs = tuple[NDArray[np.intp], NDArray[np.intp], Floats]
"""Two rows, and their distance over the sum of their radii."""


class TrackColours:
    """A track keeps its colour from edit to edit, though its number changes: it is known by its first nucleus."""

    def __init__(self) -> None:
        self._places: dict[Nucleus, int] = {}
        self._pairs: dict[int, tuple[Floats, Pairs]] = {}

    def of(self, lineage: Lineage) -> NDArray[np.int64]:
        """Give each track's colour, in order. Those of what is no cell mean nothing."""
        track = lineage.nuclei["track"].to_numpy() - 1
        starts = [(t, label) for t, label in lineage.nuclei[KEY].to_numpy()[np.unique(track, True)[1]].tolist()]
        places = np.array([self._places.get(start, UNSET) for start in starts], int)
        own, other, apart = self._near_pairs(lineage)
        own, other = track[own], track[other]
        places[np.maximum(own, other)[(apart < TOUCHING) & (places[own] == places[other])]] = UNSET
        is_open = (places[own] == UNSET) | (places[other] == UNSET)
        own, other, apart = own[is_open], other[is_open], apart[is_open]
        # A mother and a sister count as touching, so that a division shows.
        mothers = lineage.tracks["parent_track"].to_numpy() - 1
        born = np.flatnonzero(mothers >= 0)
        born = born[np.argsort(mothers[born], kind="stable")]
        own, other = np.r_[own, born, born[::2]], np.r_[other, mothers[born], born[1::2]]
        weights = np.r_[np.where(apart < TOUCHING, np.inf, apart**-4), np.full(len(own) - len(apart), np.inf)]
        near = sparse.csr_array((np.r_[weights, weights], (np.r_[own, other], np.r_[other, own])), (len(places),) * 2)
        for new in np.flatnonzero(places == UNSET):
            beside = slice(*near.indptr[new : new + 2])
            cost = np.bincount(places[near.indices[beside]] + 1, near.data[beside], len(PALETTE) + 1)[1:]
            use = np.bincount(places + 1, minlength=len(cost) + 1)[1 : len(cost) + 1]
            listed = np.lexsort([use[: len(PALETTE)], cost[: len(PALETTE)]])[0]
            places[new] = listed if cost[listed] < np.inf else np.argmax(np.r_[cost, 0] < np.inf)
            self._places[starts[new]] = int(places[new])
        return np.array([_colour(place) for place in places.tolist()], np.int64)

    def _near_pairs(self, lineage: Lineage) -> Pairs:
        """Among the cells of each frame. Only the frames that an edit has changed are searched again."""
        rows = np.flatnonzero(lineage.is_cell)
        balls = np.column_stack([lineage.nuclei[POSITION].to_numpy(float), radii(lineage)])[rows]
        edges = np.unique(lineage.nuclei["t"].to_numpy()[rows], return_index=True)[1][1:]
        found = []
        for at, (own, frame) in enumerate(zip(np.split(rows, edges), np.split(balls, edges), strict=True)):
            known = self._pairs.get(at)
            if not (known and known[0].shape == frame.shape and np.abs(known[0] - frame).max(initial=0) < ROUNDING_UM):
                known = self._pairs[at] = frame, _pairs_in(frame)
            pairs = known[1]
            found.append((own[pairs[0]], own[pairs[1]], pairs[2]))
        first, second, apart = map(np.concatenate, zip(*found, strict=True))
        return first, second, apart


def _pairs_in(balls: Floats) -> Pairs:
    if len(balls) < 2:
        return np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0)
    distances, others = map(np.asarray, KDTree(balls[:, :3]).query(balls[:, :3], min(NEIGHBOURS + 1, len(balls))))
    own, place = np.nonzero(others != np.arange(len(balls))[:, None])
    other = others[own, place]
    return own, other, np.maximum(distances[own, place] / (balls[own, 3] + balls[other, 3]), 1)


def _colour(place: int) -> int:
    """Beyond the palette, for a crowd that has used it up, hues follow at the golden angle."""
    if place < len(PALETTE):
        return PALETTE[place]
    red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(place * GOLDEN_TURN % 1, 0.75, 0.9))
    return red << 16 | green << 8 | blue
