"""Whether two clouds of nuclei are one embryo, and how the one lies in the other."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from morula.arrays import Floats
from morula.match.clouds import Clouds, body, spacing
from morula.match.deformation import Alignments, bend
from morula.match.starts import first_guesses

FEWEST_NUCLEI, MOST_NUCLEI = 12, 600
"""Fewer nuclei fit any embryo. The time grows with the square of their number."""
ROUNDS = ((5, 80), (8, 30), (15, 30))
"""In each round the alignments take so many steps, and so many are kept."""
SAME_PAIRS = 0.9
"""Two alignments that share more of their pairs are one."""
RIVAL_PAIRS = 0.3
"""Two that share less have turned the embryo differently."""
LEAST_LEAD = 15.0
"""The log odds by which the best alignment must lead. Another embryo fits in many ways that are about equally good."""
BATCH_PAIRS = 200_000
"""So many possible pairs are weighed at a time, which fit a processor's cache."""


@dataclass(frozen=True, eq=False)
class Fit:
    """The ways to lay the live nuclei on the stained ones, the best first."""

    clouds: Clouds
    alignments: Alignments

    @property
    def lead(self) -> float:
        """The log odds of the best alignment against any that turns the embryo differently, and against none at all."""
        partner, evidence = self.alignments.partner, self.alignments.evidence
        return float(evidence[0] - evidence[(partner == partner[0]).mean(1) < RIVAL_PAIRS].max(initial=0))

    @property
    def is_same_embryo(self) -> bool:
        """Whether the best alignment stands out."""
        return self.lead >= LEAST_LEAD


def why_unfit(points_um: Floats) -> str | None:
    """Say what keeps these nuclei from being matched with any others, if anything does."""
    if not FEWEST_NUCLEI <= len(points_um) <= MOST_NUCLEI:
        return f"has {len(points_um):,} nuclei, and matching needs {FEWEST_NUCLEI} to {MOST_NUCLEI}"
    if not spacing(points_um) or len(body(points_um)) < FEWEST_NUCLEI:
        return "has nuclei that are listed twice, or that lie too far apart to be one embryo"
    return None


def fit_clouds(live_um: Floats, stained_um: Floats) -> Fit:
    """Search every turn, and its mirror image: microscopes differ in the direction in which they count planes."""
    clouds = Clouds.of(live_um, stained_um)
    alignments = Alignments.guessed(clouds, *first_guesses(clouds))
    size = max(BATCH_PAIRS // (len(live_um) * len(stained_um)), 1)
    for steps, kept in ROUNDS:
        rows = np.arange(len(alignments.hand))
        batches = [alignments[part] for part in np.split(rows, rows[size::size])]
        for _ in range(steps):
            batches = [bend(clouds, batch) for batch in batches]
        alignments = _best(Alignments.joined(batches), kept)
    return Fit(clouds, alignments)


def which_is_which(leads: Floats) -> dict[int, int]:
    """Give each live embryo (row) the stained one (column) that fits it, if any does, and none twice."""
    rows, columns = linear_sum_assignment(leads * (leads >= LEAST_LEAD), maximize=True)
    return {
        int(row): int(column) for row, column in zip(rows, columns, strict=True) if leads[row, column] >= LEAST_LEAD
    }


def _best(alignments: Alignments, count: int) -> Alignments:
    alignments = alignments[np.argsort(-alignments.evidence, kind="stable")]
    same = np.tril((alignments.partner[:, None] == alignments.partner).mean(2) > SAME_PAIRS, -1)
    return alignments[np.flatnonzero(~same.any(1))[:count]]
