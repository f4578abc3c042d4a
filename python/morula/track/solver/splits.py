"""Mending a nucleus that stays split in two for some frames.

The solver takes a piece in one frame for false. Pieces in several frames look to it like a short second track.
"""

import numpy as np

from morula.track.links import Links
from morula.track.nodes import NONE, Nodes
from morula.track.pins import Constraints

LONGEST_SPLIT_FRAMES = 8
"""Two tracks that keep side by side for longer are taken for two cells."""
LOOSE_REACH = 1.2
"""The reaches within which pieces lie. They need not quite touch: their coming and going together says so much."""


def mend_splits(nodes: Nodes, links: Links, pins: Constraints) -> Links:
    """Where one track becomes two that touch, and then one again, the larger piece carries it; the other is false."""
    parent, false = links.parent.copy(), links.false.copy()
    settled = (pins.real | (pins.parent != NONE) | (pins.child_count > 0))[:-1]
    size = np.zeros(nodes.size) if nodes.log_volume is None else nodes.log_volume
    nearest, close = nodes.neighbours[:, 0], nodes.distances[:, 0] < LOOSE_REACH * nodes.reach[:, 0]
    ends = (links.children[:, 0] == NONE) & ~links.false & (nodes.frame < nodes.frames - 1)
    for end in np.flatnonzero(ends & close & (links.children[nearest, 0] != NONE)):
        pieces = [end]
        while (earlier := links.previous[pieces[0]]) != NONE and close[earlier] and len(pieces) <= LONGEST_SPLIT_FRAMES:
            if links.first[nearest[earlier]] != links.first[nearest[end]]:
                break
            pieces.insert(0, earlier)
        hosts = nearest[pieces]
        starts = [pieces[0], hosts[0]]
        before = set(links.parent[starts].tolist()) - {NONE}
        # With a parent for each they are two cells; with a sister elsewhere, one of them is a true daughter.
        one_cell = len(before) <= 1 and not (links.newborn[pieces[0]] and not links.newborn[hosts[0]])
        rows = [*pieces, *hosts]
        if not one_cell or len(pieces) > LONGEST_SPLIT_FRAMES or settled[[*before, *rows]].any():
            continue
        settled[rows] = True
        parent[hosts[0]] = max(parent[starts])
        parent[pieces], false[pieces] = NONE, True
        for piece, host in zip(pieces, hosts, strict=True):
            if size[piece] > size[host]:
                parent[parent == host] = piece
                parent[[piece, host]], false[[piece, host]] = (parent[host], NONE), (False, True)
    return Links(parent, false)
