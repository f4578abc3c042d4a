"""Where a cell must have been in the frames that its link skips, and whether another label swallowed it there."""

from dataclasses import dataclass

import numpy as np

from morula.arrays import Floats, Rows
from morula.register.rigid import move
from morula.track.links import Links
from morula.track.nodes import NONE, Nodes

SWOLLEN = 0.5
"""A label that swallowed a nucleus has grown by at least this share of that nucleus's volume."""


@dataclass(frozen=True)
class Gap:
    """One cell in one frame."""

    parent: int
    child: int
    frame: int
    place: Floats
    """Where the cell is expected, in micrometres along the frame's own axes."""
    host: int
    """The nucleus whose label covers the place, or `NONE`."""


def find_gaps(nodes: Nodes, poses: Floats, position: Floats, links: Links) -> list[Gap]:
    gaps = []
    for child in np.flatnonzero((links.parent != NONE) & (nodes.frame > nodes.frame[links.parent] + 1)).tolist():
        parent = int(links.parent[child])
        first, last = int(nodes.frame[parent]), int(nodes.frame[child])
        for frame in range(first + 1, last):
            # A daughter that was missed at first is already beside her mother's place, not on it.
            share = 1.0 if links.newborn[child] else (frame - first) / (last - first)
            place = position[parent] + share * (position[child] - position[parent])
            rows = np.r_[nodes.rows(frame)]
            host = _host(nodes, links, rows, np.linalg.norm(position[rows] - place, axis=1), first, child)
            gaps.append(Gap(parent, child, frame, move(np.linalg.inv(poses[frame]), place[None])[0], host))
    return gaps


def _host(nodes: Nodes, links: Links, rows: Rows, distance: Floats, first: int, hidden: int) -> int:
    host, distance = int(rows[distance.argmin()]), distance.min()
    if nodes.log_volume is None:
        return host if distance < 2 * nodes.radius[host] and not links.false[host] else NONE
    before = host
    while nodes.frame[before] > first and links.parent[before] != NONE:
        before = links.parent[before]
    volume, earlier, lost = np.exp(nodes.log_volume[[host, before, hidden]])
    swollen = volume > (lost if before == host else earlier) + SWOLLEN * lost
    return host if swollen and distance < nodes.radius[host] + nodes.radius[hidden] else NONE
