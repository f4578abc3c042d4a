"""What each nucleus is, judged from its whole track."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from morula.arrays import Floats
from morula.lineage import Status
from morula.track.debris import find_debris
from morula.track.links import Links
from morula.track.nodes import NONE, TOUCHING, Nodes
from morula.track.pins import Constraints
from morula.track.review.gaps import Gap
from morula.track.tracks import Tracks

SHRUNK = 0.5
"""A nucleus that ends below this share of its track's median volume has died, and not merely left the field."""


def find_statuses(
    nodes: Nodes, position: Floats, links: Links, gaps: Sequence[Gap], pins: Constraints
) -> NDArray[np.object_]:
    tracks = Tracks(nodes, links)
    status = np.full(nodes.size, Status.OK.value, object)
    status[[gap.child for gap in gaps]] = Status.AFTER_GAP.value
    status[links.false] = Status.SPURIOUS.value
    status[links.false & (nodes.touching[:, 0] > TOUCHING) & ~links.false[nodes.neighbours[:, 0]]] = Status.SPLIT.value
    status[[gap.host for gap in gaps if gap.host != NONE]] = Status.MERGED.value

    # Positions alone cannot tell: a table may list only some of the cells, and those at the edge look stray.
    if nodes.log_volume is not None:
        ends = (links.children[:, 0] == NONE) & ~links.false & (nodes.frame < nodes.frames - 1)
        shrunk = nodes.log_volume < tracks.median(nodes.log_volume) + np.log(SHRUNK)
        status[ends & shrunk] = Status.DEATH.value

        polar, debris = find_debris(nodes, position, links, pins)
        status[debris], status[polar] = Status.DEBRIS.value, Status.POLAR_BODY.value
    status[pins.dies[:-1]] = Status.DEATH.value
    latest_polar, latest_cell = (tracks.quantile((pins.recency * pin)[:-1], 1) for pin in (pins.polar_body, pins.cell))
    status[latest_polar > latest_cell] = Status.POLAR_BODY.value
    status[pins.false[:-1]] = Status.SPURIOUS.value
    return status
