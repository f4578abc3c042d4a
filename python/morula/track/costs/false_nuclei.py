"""A label that is no nucleus: something anywhere among the cells, or a second piece of the nucleus beside it.

    cost = -ln(false rate / (ROOM spacing^3) + split rate * piece), in nats of a density per cubic micrometre
    piece = touching / (TOUCHING_VOLUME reach^3) * (1 - tanh(larger / MAIN_PIECE)) * exp(OVERLAP_NATS touching^2)

`touching` and `reach` are to the nearest neighbour, and `larger` is the logarithm of the label's volume over that
neighbour's. Without volumes, `piece` is its first factor alone.
"""

import numpy as np

from morula.arrays import Floats, Rows
from morula.track.costs.rates import Rates
from morula.track.nodes import Nodes

ROOM = 2.2
"""The cubic spacings for each cell in which false nuclei lie: among the cells, and not as far out as entering ones."""
TOUCHING_VOLUME = 3.85
"""The integral of `touching`, exp(-r^4), over space: pi Gamma(3/4) cubic reaches. It makes a density of it."""
MAIN_PIECE = 0.15
"""A difference of log volumes. A piece that is larger than the other by much more is the one that carries the track."""
OVERLAP_NATS = 5.0
"""What full overlap counts for one label being a piece: two whole nuclei cannot lie inside each other."""


def false_cost(nodes: Nodes, rates: Rates, rows: Rows) -> Floats:
    """The cost of a false label at the place of each of these."""
    frame, touching = nodes.frame[rows], nodes.touching[rows, 0]
    piece = touching / (TOUCHING_VOLUME * nodes.reach[rows, 0] ** 3)
    if nodes.log_volume is not None:
        larger = nodes.log_volume[rows] - nodes.log_volume[nodes.neighbours[rows, 0]]
        piece *= (1 - np.tanh(larger / MAIN_PIECE)) * np.exp(OVERLAP_NATS * touching**2)
    return np.asarray(-np.log(rates.false[frame] / (ROOM * nodes.spacing[rows] ** 3) + rates.split[frame] * piece))
