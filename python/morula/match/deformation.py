"""Bending many guesses into place at once, by expectation propagation.

A stained nucleus lies at `turn(live) + modes @ weights + jitter`. Each step pairs the nuclei softly, one to one, and
fits the weights again. A nucleus is always looked for where the *other* nuclei put it, and as widely as they leave
open, so that a wrong pair cannot hold itself in place.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from morula.arrays import Floats
from morula.match.clouds import LINEAR, Clouds

PAIRED = 0.9
"""The share of the smaller cloud that is expected to have a partner."""
FREEDOM = 9
"""The degrees of freedom of the jitter's Student t: a few cells move much further than the rest."""
STUDENT_PEAK = 0.0686
"""That density at its middle, in three dimensions and at a scale of 1."""
JITTER, BEND = 0.17, 0.1
"""The usual jitter along an axis in spacings, and the usual bend in radii."""
JITTER_WEIGHT, BEND_WEIGHT = 6.0, 3.0
"""The usual jitter and the usual bend each weigh as much as so many measurements."""
FIRST_DOUBT = 0.3
"""The spacings by which a first guess may be off."""
PAIRING_STEPS = 6
"""Steps in which the chances of the pairs are balanced against each other."""
LEAST_PULL = 0.2
"""The least share of a sure partner's pull: even a nucleus that is torn between two is held a little."""
DAMPING = 0.7
"""The share of a step that is taken."""


@dataclass(frozen=True, eq=False)
class Alignments:
    """Each array has a row for each way of laying the live nuclei on the stained ones."""

    hand: Floats
    places: Floats
    """Where the other nuclei put each live nucleus."""
    doubt: Floats
    """The variance of that place along an axis."""
    pull: Floats
    """The precision with which each nucleus's partners fix its place."""
    pulled: Floats
    """The place that its partners pull each live nucleus to, times `pull`."""
    jitter: Floats
    bend: Floats
    partner: NDArray[np.intp]
    """The likeliest stained nucleus of each live one."""
    evidence: Floats
    """The log odds against two unrelated clouds."""

    @classmethod
    def guessed(cls, clouds: Clouds, places: Floats, hand: Floats) -> "Alignments":
        """Start from rough places of the live nuclei."""
        each, one = np.ones(places.shape[:2]), np.ones(len(places))
        nobody = np.zeros(each.shape, np.intp)
        return cls(hand, places, FIRST_DOUBT**2 * each, 0 * each, 0 * places, JITTER * one, BEND * one, nobody, one)

    @classmethod
    def joined(cls, parts: Sequence["Alignments"]) -> "Alignments":
        """All the alignments of these parts, in order."""
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    def __getitem__(self, rows: NDArray[np.intp]) -> "Alignments":
        return Alignments(*(getattr(self, each.name)[rows] for each in fields(self)))


def bend(clouds: Clouds, now: Alignments) -> Alignments:
    """Take one step. The evidence is that of the pairs at its start."""
    stained = clouds.stained.astype(np.float32)
    variance = now.doubt + now.jitter[:, None] ** 2
    shares, paired_evidence = _pair(clouds, now.places, variance)

    # The mean and spread of each nucleus's true place, given its possible partners.
    moments = shares @ np.column_stack([np.ones(len(stained)), stained, (stained**2).sum(1)]).astype(np.float32)
    found = moments[..., 0].astype(float)
    step = moments[..., 1:4] - found[..., None] * now.places
    squares = moments[..., 4] - ((2 * step + found[..., None] * now.places) * now.places).sum(-1)
    gain = now.doubt / variance
    spread = now.doubt * (1 - found * gain) + gain**2 * (squares - (step**2).sum(-1)).clip(0) / 3
    pull = np.maximum(1 / spread - 1 / now.doubt, LEAST_PULL * found / variance) + 1e-6
    pulled = (now.places + gain[..., None] * step) * (pull + 1 / now.doubt)[..., None] - now.places / now.doubt[
        ..., None
    ]
    pull, pulled = (old + DAMPING * (new - old) for old, new in ((now.pull, pull), (now.pulled, pulled)))
    rest = ((1 - gain) ** 2 * squares + 3 * found * now.doubt * (1 - gain)).sum(1)
    jitter = np.sqrt((rest + JITTER_WEIGHT * JITTER**2) / (3 * found.sum(1) + JITTER_WEIGHT))

    turned = turn(clouds, now.places, now.hand)
    prior = np.ones((len(pull), clouds.modes.shape[1]))
    prior[:, LINEAR:] = now.bend[:, None] ** -2
    precision = (clouds.modes.T * pull[:, None]) @ clouds.modes + prior[..., None] * np.eye(prior.shape[1])
    covariance = np.linalg.inv(precision)
    force = pulled - pull[..., None] * turned
    weights = covariance @ (clouds.modes.T @ force)
    moved, own = clouds.modes @ weights, ((clouds.modes @ covariance) * clouds.modes).sum(-1)
    doubt = 1 / (1 / own - pull)
    apart = doubt[..., None] * (moved / own[..., None] - force)
    settled = 1 - (np.diagonal(covariance, axis1=1, axis2=2) * prior)[:, LINEAR:]
    size = ((weights[:, LINEAR:] ** 2).sum((1, 2)) + BEND_WEIGHT * BEND**2) / (3 * settled.sum(1) + BEND_WEIGHT)

    # The pairs' evidence counts each nucleus as if the others had fixed the bend for nothing.
    whole = 1.5 * (np.log(prior).sum(1) - np.linalg.slogdet(precision)[1]) + (force * moved).sum((1, 2)) / 2
    alone = 1.5 * np.log(own / doubt) + ((moved**2).sum(-1) / own - (apart**2).sum(-1) / doubt) / 2
    evidence = paired_evidence + whole - alone.sum(1)
    return Alignments(now.hand, turned + apart, doubt, pull, pulled, jitter, np.sqrt(size), shares.argmax(2), evidence)


def turn(clouds: Clouds, places: Floats, hand: Floats) -> Floats:
    """The live nuclei, only turned (and mirrored, where `hand` is -1) to lie nearest to their places."""
    u, _, vt = np.linalg.svd(clouds.live.T @ (places - places.mean(-2, keepdims=True)))
    u[..., 2] *= (np.sign(np.linalg.det(u @ vt)) * hand)[..., None]
    return np.asarray(clouds.live @ (u @ vt))


def _pair(clouds: Clouds, places: Floats, variance: Floats) -> tuple[NDArray[np.float32], Floats]:
    """Return each pair's probability, and the log odds of all pairings."""
    live, stained = len(clouds.live), len(clouds.stained)
    pairs = PAIRED * min(live, stained)
    # 1 + distance^2 / (FREEDOM * variance), as one product of matrices.
    sharpness = 1 / (FREEDOM * variance[..., None])
    left = np.concatenate([-2 * places * sharpness, sharpness, 1 + (places**2).sum(-1, keepdims=True) * sharpness], -1)
    right = np.column_stack([clouds.stained, (clouds.stained**2).sum(1), np.ones(stained)])
    odds = np.reciprocal(left.astype(np.float32) @ right.T.astype(np.float32))
    odds *= odds
    odds *= odds * odds  # To the power of (FREEDOM + 3) / 2.
    odds *= (STUDENT_PEAK * variance**-1.5 * pairs / (live - pairs)).astype(np.float32)[..., None]
    odds /= ((stained - pairs) * clouds.crowd).astype(np.float32)

    # Belief propagation (Williams and Lau 2014): `free` is how far the others leave a stained nucleus to this one.
    free = np.ones_like(odds)
    for _ in range(PAIRING_STEPS):
        wish = odds * free
        claim = odds / (1 + (wish.sum(2, keepdims=True) - wish))
        free = 1 / (1 + (claim.sum(1, keepdims=True) - claim))
    wish = odds * free
    each = 1 + wish.sum(2, keepdims=True)
    total = np.log(each).sum((1, 2)) + np.log1p(claim.sum(1)).sum(1) - np.log1p(claim * free).sum((1, 2))
    unrelated = live * np.log(1 - pairs / live) + stained * np.log(1 - pairs / stained) + pairs
    return wish / each, total + unrelated
