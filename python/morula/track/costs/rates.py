"""How often each kind of event happens in this movie, for each nucleus and frame, and what that costs in nats.

    division = -ln(division rate)
    gap of k frames = -ln(miss rate) - (k - 1) ln(missed again), and 0 for k = 0
    entry = ln(ROOM spacing^3) - ln(entry rate + exp(-gap since the first frame)), a density per cubic micrometre
    exit = -ln(exit rate + exp(-gap until the last frame))

So a track starts almost freely in the first frame, and ends so in the last. With `n` events among `N` nuclei:

    the movie's rate = (n + PRIOR_NUCLEI * prior) / (N + PRIOR_NUCLEI)
    a frame's rate = (max(n - 1, N * the movie's rate / 2) + BURST_NUCLEI * the movie's rate) / (N + BURST_NUCLEI)

A frame's divisions and their `N` are summed with Gaussian weights over the frames around.
"""

import numpy as np

from morula.arrays import Bools, Floats, Rows
from morula.register.matching import ROOM
from morula.track.costs.densities import sum_nearby
from morula.track.estimate import Estimate
from morula.track.nodes import NONE, TOUCHING, Nodes

PRIOR_RATES = {"division": 0.01, "exit": 0.01, "entry": 0.002, "miss": 0.003, "false": 0.002, "split": 0.002}
"""Events for each nucleus and frame, before the movie shows any: a cycle of some 100 frames, and good labels."""
PRIOR_NUCLEI = 200.0
"""How many nuclei those priors are worth."""
BURST_NUCLEI = 100.0
"""How many nuclei the movie's rate is worth against a frame's own."""
WAVE_FRAMES = 2.0
"""The standard deviation of the weights over frames, as divisions come in waves at least this long."""
MISSED_AGAIN, PRIOR_GAPS = 0.1, 5
"""The prior chance that a missed nucleus is missed in the next frame too, and how many gaps that prior is worth."""


class Rates:
    """The rates, as arrays with an element for each frame."""

    def __init__(self, nodes: Nodes, estimate: Estimate) -> None:
        self._nodes = nodes
        frame, links, weight = nodes.frame, estimate.links, float(not estimate.provisional)

        def rate(name: str, happened: Bools, frames: float = 0.0) -> Floats:
            count, exposure = weight * np.array([np.bincount(frame, happened), nodes.counts])
            usual = (count.sum() + PRIOR_NUCLEI * PRIOR_RATES[name]) / (exposure.sum() + PRIOR_NUCLEI)
            if frames:
                count, exposure = sum_nearby(count, frames), sum_nearby(exposure, frames)
            # One event is no burst; counted, it would only prop itself up.
            count = np.maximum(count - 1, usual * exposure / 2)
            local: Floats = (count + BURST_NUCLEI * usual) / (exposure + BURST_NUCLEI)
            return local

        linked, piece = links.parent != NONE, nodes.touching[:, 0] > TOUCHING
        skipped = np.where(linked, frame - frame[links.parent] - 1, 0)
        missed = np.isin(np.arange(nodes.size), links.parent[skipped > 0])
        self.division = rate("division", links.divides & ~nodes.pauses[frame], WAVE_FRAMES)
        self.exit = rate("exit", (links.children[:, 0] == NONE) & ~links.false & (frame < nodes.frames - 1))
        self.entry = rate("entry", ~linked & ~links.false & (frame > 0))
        self.false = rate("false", links.false & ~piece & ~nodes.spare)
        self.split = rate("split", links.false & piece)
        self.miss = rate("miss", missed)
        """The chance that a nucleus of this frame is missed in the next."""
        gaps, long_gaps = (skipped > 0).sum(), (skipped > 1).sum()
        self.missed_again = float((long_gaps + PRIOR_GAPS * MISSED_AGAIN) / (gaps + PRIOR_GAPS))

    def division_cost(self, mother: Rows) -> Floats:
        return -np.log(self.division[self._nodes.frame[mother]])

    def gap_cost(self, parent: Rows, child: Rows) -> Floats:
        frame = self._nodes.frame
        return self._misses(frame[parent], frame[child] - frame[parent] - 1)

    def entry_cost(self, rows: Rows) -> Floats:
        """A cell comes into view, or was missed in every frame so far."""
        frame = self._nodes.frame[rows]
        rate = self.entry[frame] + np.exp(-self._misses(frame, frame))
        return np.asarray(np.log(ROOM * self._nodes.spacing[rows] ** 3 / rate))

    def exit_cost(self, rows: Rows) -> Floats:
        """A cell dies or leaves, or is missed in every frame from here on."""
        frame = self._nodes.frame[rows]
        return -np.log(self.exit[frame] + np.exp(-self._misses(frame, self._nodes.frames - 1 - frame)))

    def _misses(self, frame: Rows, length: Rows) -> Floats:
        return np.where(length > 0, -np.log(self.miss[frame]) - np.log(self.missed_again) * (length - 1), 0)
