"""How well a transform lays one frame's nuclei onto another's.

A nucleus that lies `d` micrometres from its partner has these odds against no relation between the frames:

    odds = UNMATCHED + (1 - UNMATCHED) * ROOM spacing^3 * student(d, jolt * step) * the odds of their volumes
    score = ln(the sum over JOLTS of share * jolt^6 * the product of all odds) - newcomers * ln(UNMATCHED), in nats
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from morula.arrays import Floats
from morula.register.rigid import fit, move

UNMATCHED = 0.007
"""The odds that a nucleus has no partner although the frame before has one to spare."""
ROOM = 4.0
"""The cubic spacings in which a nucleus with no partner could be."""
SIZE_CHANGE, SIZE_SPREAD = 0.15, 0.45
"""The usual change of a log volume between frames, and its spread among unrelated nuclei."""
ANY_SIZE = 0.2
"""The share of nuclei whose volume says nothing of their partner's, as around a division or a bad label."""
STUDENT_PEAK = 0.0746
"""The density at the middle of a 3D Student t of unit scale with 4 degrees of freedom: Gamma(7/2) / (4 pi)^(3/2)."""
JOLTS, JOLT_SHARES = (1.0, 1.8, 3.2), (0.9, 0.09, 0.01)
"""How many times further than usual the nuclei move in some frames, and the shares of such frames."""
MATCH_WIDTH = 0.3
"""In a least-squares fit, a pair that is so many spacings apart has half the weight."""


@dataclass(frozen=True)
class Cloud:
    """The nuclei of one frame."""

    points: Floats
    spacing: float
    """The usual distance from a nucleus to the nearest other, in micrometres."""
    log_volumes: Floats | None = None
    known_parents: dict[int, int] = field(default_factory=dict)
    """Links that a person made: for a point here, its point in the frame before."""
    elapsed: float = 1.0
    """The time since the frame before, in usual intervals."""


class Matchings:
    """For each transform, the one-to-one matching of nearest points."""

    def __init__(self, transforms: Floats, source: Cloud, target: Cloud) -> None:
        self.transforms, self.source, self.target = transforms, source, target
        distance, partner = KDTree(target.points).query(move(transforms, source.points))
        claim = partner + len(target.points) * np.arange(len(transforms))[:, None]
        nearest = np.full(len(transforms) * len(target.points), np.inf)
        np.minimum.at(nearest, claim, distance)
        self.partner: NDArray[np.intp] = np.asarray(partner)
        self.distance: Floats = np.where(distance <= nearest[claim], distance, np.inf)
        """Each point's distance to its partner. It is infinite where another point is nearer to that partner."""

    def refitted(self) -> Floats:
        """The rigid transform that fits each matching best."""
        weights = 1 / (1 + (self.distance / (MATCH_WIDTH * self.target.spacing)) ** 2)
        return fit(self.source.points, self.target.points[self.partner], weights)

    def scores(self, step: float, shares: tuple[float, ...] = JOLT_SHARES) -> Floats:
        """Log-likelihoods against no relation between the frames, if nuclei move by about `step` along each axis."""
        odds = np.full(self.distance.shape, ROOM * self.target.spacing**3)
        if self.source.log_volumes is not None and self.target.log_volumes is not None:
            change = (self.source.log_volumes - self.target.log_volumes[self.partner]) / SIZE_CHANGE
            # The shape of a Student t with 4 degrees of freedom, in one dimension.
            odds *= ANY_SIZE + (1 - ANY_SIZE) * SIZE_SPREAD / SIZE_CHANGE * (1 + change**2 / 4) ** -2.5
        # A looser fit also holds for more of the transforms around it, in each of their six numbers.
        each = [
            np.log(share * jolt**6)
            + np.log(UNMATCHED + (1 - UNMATCHED) * odds * student(self.distance, jolt * step)).sum(1)
            for jolt, share in zip(JOLTS, shares, strict=True)
        ]
        newcomers = max(len(self.source.points) - len(self.target.points), 0)
        scores: Floats = np.logaddexp.reduce(each) - newcomers * np.log(UNMATCHED)
        return scores


def student(distance: Floats, scale: float) -> Floats:
    """The density of a three-dimensional Student t with 4 degrees of freedom."""
    return STUDENT_PEAK / scale**3 * (1 + (distance / scale) ** 2 / 4) ** -3.5
