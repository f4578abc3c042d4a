"""Across a pause in the movie. Many cells may divide in it, and their daughters no longer look newborn after it."""

from collections.abc import Sequence

import numpy as np

from morula.register.rigid import Floats
from morula.track.costs.appearance import VOLUME, Trait
from morula.track.costs.densities import student_cost
from morula.track.costs.motion import Motion
from morula.track.nodes import Rows

LEAST_SHARE = 0.02
"""Of the cells: whatever the counts say, so many may have divided, and so many not."""
SEPARATION, SEPARATION_SPREAD = 1.2, 0.35
"""Spacings between sisters that have settled among their neighbours."""
DAUGHTER_LOG_VOLUME = -0.45
"""From the mother's. A daughter is born with half of it, and has grown a little since."""


class Pause:
    """The share `p` of the cells that divided in a pause is their gain in number, over their number before it."""

    def __init__(self, motion: Motion, traits: Sequence[Trait]) -> None:
        self._motion, self._traits, self._scene = motion, traits, motion.scene
        counts = self._scene.counts
        self._share = np.clip(np.diff(counts, append=0) / counts, LEAST_SHARE, 1 - LEAST_SHARE)

    def link(self, parent: Rows) -> Floats:
        """-log(1 - p) where a pause follows the parent, else 0."""
        frame = self._scene.frame[parent]
        return np.where(self._scene.pauses[frame], -np.log(1 - self._share[frame]), 0)

    def division(self, mother: Rows, child: Rows, sister: Rows) -> Floats:
        """-log p + the cost of a step to the daughters' middle + that of their separation + that of their looks."""
        scene, span = self._scene, self._motion.position[sister] - self._motion.position[child]
        separation, spacing = np.linalg.norm(span, axis=1), scene.spacing[child]
        cost = self._motion.cost(mother, child, span / 2) - np.log(self._share[scene.frame[mother]])
        cost += student_cost((separation - SEPARATION * spacing) ** 2, SEPARATION_SPREAD * spacing)
        cost += np.log(2 * np.pi * np.maximum(separation, spacing / 2) ** 2)
        elapsed = scene.clock[child] - scene.clock[mother]
        for trait in self._traits:
            a, b = trait.values[child], trait.values[sister]
            expected = trait.values[mother] + (DAUGHTER_LOG_VOLUME if trait.prior is VOLUME else 0)
            cost += trait.link((a + b) / 2 - expected, elapsed) + trait.link(a - b, elapsed)
        return np.asarray(cost)
