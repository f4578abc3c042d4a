"""Matching frames between which the embryo changed shape, as when a blastocyst collapses.

The affine maps here only find which nucleus is which. The pose that is reported stays rigid.
"""

import numpy as np
from scipy.spatial import KDTree

from morula.arrays import Floats
from morula.register.cpd import OUTLIER_WEIGHT
from morula.register.rigid import move, rigid

STRAIN = 0.15
"""The usual relative change in length, when there is one."""
COLLAPSING = 0.2
"""The share of ill-fitting frames in which there is one."""
WIDTHS = np.geomspace(0.6, 0.15, 10)
"""The kernel's width in each iteration, in spacings."""
NEAREST = 6
"""How many of the target's nuclei each nucleus is drawn towards. The kernel gives further ones next to no weight."""
BALANCING_ROUNDS = 3
"""Rounds in which the weights are scaled so that each nucleus has one partner, in both frames."""
LEAST_SPREAD = 0.3
"""The spacings by which each cloud is blurred before one is stretched to the other, so that a flat one has a depth."""
LEAST_VOLUME = 0.1
"""A map that leaves less than this share of the volume has squashed or mirrored the embryo, and is dropped."""


def strained(starts: Floats, source: Floats, target: Floats, spacing: float) -> Floats:
    """Affine coherent point drift from each rigid start, and from the same start stretched to the target's spread."""
    rotation, centred = starts[:, :3, :3], source - source.mean(0)
    slack = (LEAST_SPREAD * spacing) ** 2 * np.eye(3)
    have, want = rotation @ np.cov(source.T) @ rotation.swapaxes(1, 2) + slack, np.cov(target.T) + slack
    stretched = _power(have, -0.5) @ _power(_power(have, 0.5) @ want @ _power(have, 0.5), 0.5) @ _power(have, -0.5)
    prior = np.concatenate([rotation, stretched @ rotation])
    middle = np.concatenate([move(starts, source).mean(1), np.tile(target.mean(0), (len(starts), 1))])

    tree, linear = KDTree(target), prior
    for width in spacing * WIDTHS:
        distance, near = tree.query(centred @ linear.swapaxes(1, 2) + middle[:, None], NEAREST)
        weight = (1 + (distance / width) ** 2 / 16) ** -8  # The kernel of `cpd`: nearly a Gaussian.
        claim = near + len(target) * np.arange(len(prior))[:, None, None]
        for _ in range(BALANCING_ROUNDS):
            weight /= np.bincount(claim.ravel(), weight.ravel())[claim] + OUTLIER_WEIGHT
            weight /= weight.sum(2, keepdims=True) + OUTLIER_WEIGHT
        mass = weight.sum(2, keepdims=True)
        pull = np.einsum("cnk,cnkd->cnd", weight, target[near])
        total = mass.sum(1, keepdims=True) + 1e-30
        source_mean, target_mean = (mass * centred).sum(1, keepdims=True) / total, pull.sum(1, keepdims=True) / total
        offset, stiffness = centred - source_mean, (width / STRAIN) ** 2
        linear = np.linalg.solve(
            (mass * offset).swapaxes(1, 2) @ offset + stiffness * np.eye(3),
            offset.swapaxes(1, 2) @ pull + stiffness * prior.swapaxes(1, 2),
        ).swapaxes(1, 2)
        middle = (target_mean - source_mean @ linear.swapaxes(1, 2))[:, 0]
    found = rigid(linear, middle - linear @ source.mean(0))
    return np.asarray(found[np.linalg.det(linear) > LEAST_VOLUME])


def strain_cost(transforms: Floats, source: Floats, step: float) -> Floats:
    """The nats that an affine map costs beyond a rigid one.

    It is -ln COLLAPSING, the price of six more numbers to fit (Laplace's approximation), and a Student t in those six
    with 4 degrees of freedom and the scale STRAIN.
    """
    stretch = np.log(np.linalg.svd(transforms[:, :3, :3], compute_uv=False))
    freedom = np.log1p(np.linalg.eigvalsh(np.cov(source.T)) * len(source) * (STRAIN / step) ** 2).sum()
    cost: Floats = -np.log(COLLAPSING) + freedom + 5 * np.log1p(((stretch / STRAIN) ** 2).sum(1) / 4)
    return cost


def _power(matrix: Floats, exponent: float) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    result: Floats = (vectors * values[..., None, :] ** exponent) @ vectors.swapaxes(-1, -2)
    return result
