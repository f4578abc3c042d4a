"""The chance that each link is right.

    probability = (1 - its rivals' share) * (1 - unforeseen) * (1 - CLOSE_CALL_DOUBT, where the turn is unclear)

Rivals are other lineages of the same labels. They cannot show that a label itself lies off its nucleus, so for labels

    logit(unforeseen) = BASE + SURPRISE * surprise + DIMNESS * dimness + NEWBORN, for a daughter

The surprise is what this step and those before and after it cost more than their frames' usual step, in nats. The
dimness is the logarithm of the frame's usual brightness over that of the dimmer end. The weights are a logistic
regression on a real worm movie, as it is and made coarser and noisier (`benchmarks/mending.py`).
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from morula.arrays import Bools, Floats
from morula.track.events import EventKind
from morula.track.nodes import Nodes
from morula.track.solver.passes import Pass
from morula.track.solver.rivals import Rivals

BASE = -7.7
"""The log odds that an ordinary link is wrong for a reason that no rival shows: about 1 in 2,200."""
SURPRISE = 0.2
"""The log odds added for each nat of surprise."""
DIMNESS = 3.8
"""The log odds added where an end is e times dimmer than usual."""
NEWBORN = 1.5
"""The log odds added for a link to a mother."""
MOST_SURPRISE_NATS, MOST_DIMNESS = 20.0, 1.0
"""The caps on surprise and dimness. The regression saw next to nothing beyond them."""
CLOSE_CALL_DOUBT = 0.25
"""The chance that a link is wrong because its frame's turn is."""


def link_probabilities(nodes: Nodes, found: Pass, rivals: Rivals, close_call: Bools) -> Floats:
    """The probability of each link that the pass chose, by its child's row."""
    probability = np.full(nodes.size + 1, np.nan)
    for child in found.events.child, found.events.sister:
        probability[child[found.chosen]] = 1 - rivals.doubt[found.chosen]
    turn_is_right = 1 - CLOSE_CALL_DOUBT * close_call[nodes.frame]
    return np.asarray(np.round(probability[:-1] * (1 - _unforeseen(nodes, found)) * turn_is_right, 4))


def _unforeseen(nodes: Nodes, found: Pass) -> Floats:
    links, logit = found.estimate.links, np.full(nodes.size, BASE)
    if nodes.log_volume is not None:
        steps = found.events[found.chosen & (found.events.kind == EventKind.LINK)]
        steps = steps[nodes.frame[steps.child] == nodes.frame[steps.parent] + 1]
        into = np.zeros(nodes.size + 1)  # The last element answers for NONE.
        into[steps.child] = (steps.cost - _median_by(nodes.frame[steps.child], steps.cost)).clip(0)
        surprise = into[:-1] + into[links.parent] + into[links.next]
        logit += SURPRISE * surprise.clip(max=MOST_SURPRISE_NATS) + NEWBORN * links.newborn
    if nodes.log_brightness is not None:
        dimness = np.nan_to_num(_median_by(nodes.frame, nodes.log_brightness) - nodes.log_brightness)
        logit += DIMNESS * np.maximum(dimness, dimness[links.parent]).clip(0, MOST_DIMNESS)
    return np.asarray(expit(logit))


def _median_by(frame: np.ndarray, values: Floats) -> Floats:
    return pd.Series(values).groupby(frame).transform("median").to_numpy(float)
