"""A circle for each pronucleus in each frame. Where two overlap, their free edges say where the hidden ones run."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from morula.arrays import Floats
from morula.zygote.classes import PRONUCLEI
from morula.zygote.outlines.detection import GRID_UM
from morula.zygote.outlines.pronucleus_tracks import Probabilities, PronucleusTrack

USUAL_RADIUS_UM = 11.0
"""A fit starts from the radius of a nearly grown pronucleus."""
RADII_UM = (4.0, 18.0)
"""The least and the greatest radius, which leave room around those of young and of grown pronuclei."""
EDGE_UM = 0.7
"""The width of a circle's soft edge, which gives the fit a slope to follow."""
PULL = np.array([0.05, 0.05, 0.01])
"""How strongly y, x and the radius are drawn to their first guess. A clear free edge pulls with about 1."""
DAMPING = 0.3
"""Levenberg's damping, in the unit of `PULL`. It shortens the steps where the map says little."""
STEPS = 8
"""A fit has settled after so many steps."""
SMOOTHING_FRAMES = 1.2
"""The width of the Gaussian over time, with which a faint frame takes after its clear neighbours."""
EVIDENCE_POWER = 4
"""A frame's weight is this power of its evidence, so that a clear frame outweighs several faint ones."""
LEAST_SPREAD_FRAMES2 = np.array([0.5, 0.5, 0.05])
"""This adds to the variance of the frames' numbers, and damps the rates of y, x and radius if one has all weight."""


def fit_circles(tracks: list[PronucleusTrack], pronuclei: Probabilities) -> list[dict[int, Floats]]:
    """For each frame, y, x and the radius in micrometres, by the pronucleus's class."""
    fitted = [np.column_stack([each.places, np.full(len(each.places), USUAL_RADIUS_UM)]) for each in tracks]
    for frame, probabilities in enumerate(pronuclei):
        rows = [(own, frame - each.first) for each, own in zip(tracks, fitted, strict=True) if frame in each.frames]
        if rows:
            for (own, row), circle in zip(
                rows, _fitted(np.array([own[row] for own, row in rows]), probabilities), strict=True
            ):
                own[row] = circle
    frames: list[dict[int, Floats]] = [{} for _ in pronuclei]
    for track, own in sorted(zip(tracks, fitted, strict=True), key=lambda pair: pair[0].first):
        value = min(set(PRONUCLEI) - set(frames[track.first]))
        for frame, circle in zip(track.frames, _smoothed(own, track.evidence), strict=True):
            frames[frame][value] = circle
    return frames


def _fitted(guess: Floats, probabilities: Probabilities) -> Floats:
    """Gauss-Newton steps that bring the union of soft discs, each as strong as it shows, to the map."""
    distances = np.hypot(GRID_UM[:, None] - guess[:, :1, None], GRID_UM - guess[:, 1:2, None])
    rows, columns = np.nonzero(distances.min(axis=0) < RADII_UM[1] + 2 * EDGE_UM)
    points, target = np.array([GRID_UM[rows], GRID_UM[columns]]), probabilities[rows, columns]
    strengths = np.array([max(probabilities[each < RADII_UM[0]].mean(), 1e-3) for each in distances])[:, None]
    circles, pull = guess.copy(), np.tile(PULL, len(guess))
    for _ in range(STEPS):
        offsets = points - circles[:, :2, None]
        away = np.hypot(offsets[:, 0], offsets[:, 1]) + 1e-6
        discs = expit((circles[:, 2:] - away) / EDGE_UM)
        shown = strengths * discs
        slopes = discs * (1 - discs) / EDGE_UM * (shown == shown.max(axis=0))
        moves = np.concatenate([offsets / away[:, None], np.ones_like(away)[:, None]], axis=1) * slopes[:, None]
        errors = (moves * ((target - shown.max(axis=0)) / strengths)[:, None]).sum(axis=2).ravel()
        moves = moves.reshape(pull.size, -1)
        step = np.linalg.solve(moves @ moves.T + np.diag(pull + DAMPING), errors - pull * (circles - guess).ravel())
        circles += step.reshape(circles.shape)
        circles[:, 2] = np.clip(circles[:, 2], *RADII_UM)
    return circles


def _smoothed(circles: Floats, evidence: NDArray[np.float64]) -> Floats:
    """Each frame's values on a line through its neighbours'. Their mean would make a young pronucleus too large."""
    lags = np.subtract.outer(np.arange(len(circles)), np.arange(len(circles)))
    weights = np.exp(-0.5 * (lags / SMOOTHING_FRAMES) ** 2) * (evidence**EVIDENCE_POWER + 1e-12)
    weights /= weights.sum(axis=1, keepdims=True)
    lag = (weights * lags).sum(axis=1, keepdims=True)
    around = lags - lag
    slopes = (weights * around) @ circles / ((weights * around**2).sum(axis=1, keepdims=True) + LEAST_SPREAD_FRAMES2)
    smooth = weights @ circles - slopes * lag
    smooth[:, 2] = np.clip(smooth[:, 2], *RADII_UM)
    return np.asarray(smooth)
