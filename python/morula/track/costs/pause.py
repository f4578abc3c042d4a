"""Across a pause in the movie. Many cells may divide in it, and their daughters no longer look newborn after it.

The share `p` of the cells that divided is their gain in number, over their number before the pause. For sisters that
lie `d` micrometres apart, in nats:

    link = -ln(1 - p), beside its usual cost
    division = -ln p + the motion's cost of a step to the sisters' middle
               + T((d - SEPARATION * spacing)^2, SEPARATION_SPREAD * spacing)
               + ln(2 pi max(d, NEAREST_SISTERS * spacing)^2)
               + the appearance's cost of a link, for the sisters' mean less the mother's, and for their difference

The mother's log volume is first changed by `DAUGHTER_LOG_VOLUME`.
"""

from collections.abc import Sequence

import numpy as np

from morula.arrays import Floats, Rows
from morula.track.costs.appearance_change import VOLUME, Appearance
from morula.track.costs.densities import student_cost
from morula.track.costs.motion import Motion

LEAST_SHARE = 0.02
"""The share of the cells that may have divided, and that may not have, whatever the counts say."""
SEPARATION, SEPARATION_SPREAD = 1.2, 0.35
"""The distance between sisters that have settled among their neighbours, and its spread, in spacings."""
NEAREST_SISTERS = 0.5
"""The spacings below which sisters grow no likelier as they come nearer, since cells have a size."""
DAUGHTER_LOG_VOLUME = -0.45
"""A daughter's log volume less her mother's. She is born with half of the volume, and has grown a little since."""


class Pause:
    """The costs of the events whose parent is in the last frame before a pause."""

    def __init__(self, motion: Motion, appearances: Sequence[Appearance]) -> None:
        self._motion, self._appearances, self._nodes = motion, appearances, motion.nodes
        counts = self._nodes.counts
        self._share = np.clip(np.diff(counts, append=0) / counts, LEAST_SHARE, 1 - LEAST_SHARE)

    def link(self, parent: Rows) -> Floats:
        """The cost of not dividing, which is 0 where no pause follows the parent."""
        frame = self._nodes.frame[parent]
        return np.where(self._nodes.pauses[frame], -np.log(1 - self._share[frame]), 0)

    def division(self, mother: Rows, child: Rows, sister: Rows) -> Floats:
        nodes, span = self._nodes, self._motion.position[sister] - self._motion.position[child]
        separation, spacing = np.linalg.norm(span, axis=1), nodes.spacing[child]
        cost = self._motion.cost(mother, child, span / 2) - np.log(self._share[nodes.frame[mother]])
        cost += student_cost((separation - SEPARATION * spacing) ** 2, SEPARATION_SPREAD * spacing)
        cost += np.log(2 * np.pi * np.maximum(separation, NEAREST_SISTERS * spacing) ** 2)
        intervals = nodes.clock[child] - nodes.clock[mother]
        for appearance in self._appearances:
            a, b = appearance.values[child], appearance.values[sister]
            expected = appearance.values[mother] + (DAUGHTER_LOG_VOLUME if appearance.prior is VOLUME else 0)
            cost += appearance.link((a + b) / 2 - expected, intervals) + appearance.link(a - b, intervals)
        return np.asarray(cost)
