"""Rigid transforms as 4x4 matrices on `(z, y, x, 1)`. Every function also takes a stack of them."""

import numpy as np

from morula.arrays import Floats


def rigid(rotation: Floats, shift: Floats) -> Floats:
    transform = np.zeros((*rotation.shape[:-2], 4, 4))
    transform[..., :3, :3], transform[..., :3, 3], transform[..., 3, 3] = rotation, shift, 1
    return transform


def move(transform: Floats, points: Floats) -> Floats:
    return points @ transform[..., :3, :3].swapaxes(-1, -2) + transform[..., None, :3, 3]


def turn(transform: Floats) -> Floats:
    """The angle of the rotation, in radians."""
    cosine = (transform[..., 0, 0] + transform[..., 1, 1] + transform[..., 2, 2] - 1) / 2
    return np.arccos(np.clip(cosine, -1, 1))


def fit(source: Floats, target: Floats, weights: Floats, stiffness: float = 1e-9) -> Floats:
    """The transform that takes `source` closest to `target`, by weighted least squares.

    `stiffness` (weight x um^2) pulls towards no turn, which settles the axis that one or two points leave free.
    """
    share = (weights / weights.sum(-1, keepdims=True))[..., None]
    source_mean, target_mean = (share * source).sum(-2, keepdims=True), (share * target).sum(-2, keepdims=True)
    covariance = (weights[..., None] * (target - target_mean)).swapaxes(-1, -2) @ (source - source_mean)
    u, _, vt = np.linalg.svd(covariance + stiffness * np.eye(3))
    u[..., 2] *= np.sign(np.linalg.det(u @ vt))[..., None]
    rotation = u @ vt
    return rigid(rotation, (target_mean - source_mean @ rotation.swapaxes(-1, -2))[..., 0, :])
