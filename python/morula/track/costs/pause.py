"""Across a pause in the movie. Many cells may divide in it, and their daughters no longer look newborn after it."""

from collections.abc import Sequence

import numpy as np

from morula.arrays import Floats, Rows
from morula.track.costs.appearance import VOLUME, Appearance
from morula.track.costs.densities import student_cost
from morula.track.costs.motion import Motion

LEAST_SHARE = 0.02
"""Of the cells: whatever the counts say, so many may have divided, and so many not."""
SEPARATION, SEPARATION_SPREAD = 1.2, 0.35
"""Spacings between sisters that have settled among their neighbours."""
DAUGHTER_LOG_VOLUME = -0.45
"""From the mother's. A daughter is born with half of it, and has grown a little since."""


class Pause:
    """The share `p` of the cells that divided in a pause is their gain in number, over their number before it."""

    def __init__(self, motion: Motion, appearances: Sequence[Appearance]) -> None:
        self._motion, self._appearances, self._nodes = motion, appearances, motion.nodes
        counts = self._nodes.counts
        self._share = np.clip(np.diff(counts, append=0) / counts, LEAST_SHARE, 1 - LEAST_SHARE)

    def link(self, parent: Rows) -> Floats:
        """-log(1 - p) where a pause follows the parent, else 0."""
        frame = self._nodes.frame[parent]
        return np.where(self._nodes.pauses[frame], -np.log(1 - self._share[frame]), 0)

    def division(self, mother: Rows, child: Rows, sister: Rows) -> Floats:
        """-log p + the cost of a step to the daughters' middle + that of their separation + that of their looks."""
        nodes, span = self._nodes, self._motion.position[sister] - self._motion.position[child]
        separation, spacing = np.linalg.norm(span, axis=1), nodes.spacing[child]
        cost = self._motion.cost(mother, child, span / 2) - np.log(self._share[nodes.frame[mother]])
        cost += student_cost((separation - SEPARATION * spacing) ** 2, SEPARATION_SPREAD * spacing)
        cost += np.log(2 * np.pi * np.maximum(separation, spacing / 2) ** 2)
        elapsed = nodes.clock[child] - nodes.clock[mother]
        for appearance in self._appearances:
            a, b = appearance.values[child], appearance.values[sister]
            expected = appearance.values[mother] + (DAUGHTER_LOG_VOLUME if appearance.prior is VOLUME else 0)
            cost += appearance.link((a + b) / 2 - expected, elapsed) + appearance.link(a - b, elapsed)
        return np.asarray(cost)
