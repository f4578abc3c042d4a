"""What it costs to leave a spare candidate out.

    leaving(spare) = the usual cost of a step in its frame + CREDIT_NATS + SLOPE_NATS * ln(min(p / ACCEPTED, 1))

`p` is the network's probability for the spare, and costs are in nats.

Taking a spare adds one step to a track. So a chain of weak spares never pays for itself: the lineage takes one where
that saves a miss, an entry or an exit, and the sooner the likelier the network found it.
"""

import numpy as np
import pandas as pd

from morula.arrays import Floats, Rows
from morula.track.nodes import SPARE, Nodes

CREDIT_NATS = 1.0
"""What speaks for a spare that the network all but accepted."""
SLOPE_NATS = 1.0
"""At 1, the odds of taking a spare are in proportion to its probability."""
ACCEPTED = 0.65
"""The probability at which a network accepts a nucleus, roughly. A spare gets no credit for more."""
USUAL_FRAMES = 9
"""The usual cost of a step is a running median over this many frames."""


def leaving_cost(nodes: Nodes, spares: Rows, stepped_into: Rows, step_costs: Floats) -> Floats:
    """`step_costs` are those of the lineage's own steps, into the nuclei `stepped_into`."""
    by_frame = pd.Series(step_costs).groupby(nodes.frame[stepped_into]).median().reindex(range(nodes.frames))
    usual = by_frame.rolling(USUAL_FRAMES, min_periods=1, center=True).median().fillna(0).to_numpy()
    probability = nodes.table[SPARE].to_numpy(float)[spares].clip(max=ACCEPTED)
    return np.asarray(usual[nodes.frame[spares]] + CREDIT_NATS + SLOPE_NATS * np.log(probability / ACCEPTED))
