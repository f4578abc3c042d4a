"""How often each kind of event happens in this movie, for each nucleus and frame."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from morula.arrays import Bools, Floats
from morula.track.estimate import Estimate
from morula.track.nodes import NONE, TOUCHING, Nodes

PRIOR_RATES = {"division": 0.01, "exit": 0.01, "entry": 0.002, "miss": 0.003, "false": 0.002, "split": 0.002}
PRIOR_NUCLEI = 200.0
"""How many nuclei the priors are worth."""
BURST_NUCLEI = 100.0
"""How many nuclei the movie's rate is worth against a frame's own."""
WAVE_FRAMES = 2.0
"""Divisions come in waves at least this long."""
MISSED_AGAIN = 0.1
"""The prior chance that a nucleus which was missed is missed in the next frame too."""


class Rates:
    """Arrays with an element for each frame."""

    def __init__(self, nodes: Nodes, estimate: Estimate) -> None:
        frame, links, evidence = nodes.frame, estimate.links, float(not estimate.provisional)

        def rate(name: str, happened: Bools, frames: float = 0.0) -> Floats:
            both = evidence * np.array([np.bincount(frame, happened), nodes.counts])
            usual = (both[0].sum() + PRIOR_NUCLEI * PRIOR_RATES[name]) / (both[1].sum() + PRIOR_NUCLEI)
            if frames:
                both = np.sqrt(2 * np.pi) * frames * gaussian_filter1d(both, frames, mode="constant")
            count, exposure = both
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
        """Of being missed in the next frame."""
        self.missed_again = float(((skipped > 1).sum() + 5 * MISSED_AGAIN) / ((skipped > 0).sum() + 5))
