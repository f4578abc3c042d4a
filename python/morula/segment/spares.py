"""The network's spare candidates: nuclei that it sees too weakly to accept, or that lost to a rival beside them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from morula.images import Labels
from morula.segment.polyhedra import Polyhedra, distinct
from morula.segment.rays import Rays

WEAKEST = 0.15
"""The least probability of a spare candidate."""
SAME_PLACE = 0.45
"""A candidate is an accepted nucleus over again if their middles are this near, in that nucleus's radii."""
FURTHEST = 8.0
"""The radii of an accepted nucleus within which spares are kept. Beyond that lies the well, not the embryo."""
RIVALS_OVERLAP = 0.3
"""The share of the smaller that two spares may have in common."""


@dataclass(frozen=True, eq=False)
class Spares:
    """A frame's spare candidates. They may overlap its accepted nuclei."""

    labels: Labels
    probabilities: list[float]
    """The network's, for the labels from 1 on."""


def spares_among(peaks: Polyhedra, accepted: Polyhedra, rays: Rays) -> Polyhedra:
    """The peaks of the network's probability that are other nuclei than the accepted ones."""
    if len(peaks.centres) and len(accepted.centres):
        (middles, _), (taken, radii) = _boxes(peaks, rays), _boxes(accepted, rays)
        unit = np.median(radii, axis=0)
        _, near = KDTree(taken / unit).query(middles / unit, range(1, min(len(taken), 3) + 1))
        distance = np.linalg.norm((middles[:, None] - taken[near]) / radii[near], axis=2).min(axis=1)
        peaks = peaks.take((distance > SAME_PLACE) & (distance < FURTHEST))
    return distinct(peaks, rays, RIVALS_OVERLAP)


def _boxes(nuclei: Polyhedra, rays: Rays) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The middle and the half sides of the box around each polyhedron."""
    tips = nuclei.distances[:, :, None] * rays.directions
    low, high = tips.min(axis=1), tips.max(axis=1)
    return nuclei.centres + (low + high) / 2, (high - low) / 2
