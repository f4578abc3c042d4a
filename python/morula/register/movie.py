"""One pose for each frame, chosen among each pair's candidates with the frames on both sides."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from morula.register.pair import candidates, match
from morula.register.rigid import Floats, fit, move, turn

UNMATCHED = 0.08
"""The share of nuclei with no partner: daughters, and false or missed nuclei."""
ROOM = 4.0
"""Cubic spacings in which a nucleus with no partner could be."""
TYPICAL_STEP, SMALLEST_STEP = 0.12, 0.04
"""Spacings along one axis: the prior for a nucleus's own motion between frames, and its floor."""
SIZE_CHANGE, SIZE_SPREAD = 0.15, 0.45
"""Log volume: the usual change between frames, and the spread among unrelated nuclei."""
SMALL_TURN_RAD = np.radians(4)
SKIP_WEIGHT = 0.5
"""What the fit between a frame's two neighbours counts for: it partly repeats the evidence of the pairs."""
CLOSE_CALL_NATS, HOPELESS_NATS = 3.0, 15.0
NEARBY_FRAMES = 7


@dataclass(frozen=True)
class Cloud:
    """The nuclei of one frame."""

    points: Floats
    spacing: float
    """The usual distance from a nucleus to the nearest other, in micrometres."""
    log_volumes: Floats | None = None
    known_parents: dict[int, int] = field(default_factory=dict)
    """Links that a person made: for a point here, its point in the frame before."""


def register(clouds: Sequence[Cloud]) -> tuple[Floats, NDArray[np.bool_]]:
    """The 4x4 pose that takes each frame into the first one's axes, and whether another fitted nearly as well.

    A frame that has lost most of its nuclei, or fits neither neighbour, is laid onto the nearest sound frame
    and passed over, so that it cannot turn the rest of the movie.
    """
    counts = np.array([len(cloud.points) for cloud in clouds])
    sound = np.flatnonzero(2 * counts > median_filter(counts, NEARBY_FRAMES, mode="mirror"))
    pairs = _Pairs(clouds)
    step = pairs.step_scale(sound)
    if len(sound) > 3:
        quality = np.array([pairs.scores(a, b, step[b]).max() / counts[b] for a, b in _in_pairs(sound)])
        poor = quality < 0.4 * np.median(quality)
        sound = np.delete(sound, 1 + np.flatnonzero(poor[:-1] & poor[1:] & ~np.r_[False, poor[:-2]]))

    poses, close = np.tile(np.eye(4), (len(clouds), 1, 1)), np.zeros(len(clouds), bool)
    for (a, b), (transform, doubtful) in zip(_in_pairs(sound), _choose(pairs, sound, step), strict=True):
        poses[b], close[b] = poses[a] @ transform, doubtful
    for b in np.setdiff1d(np.arange(len(clouds)), sound):
        a = sound[max(np.searchsorted(sound, b) - 1, 0)]
        [(transform, _)] = _choose(pairs, np.array([a, b]), step)
        poses[b], close[b] = poses[a] @ transform, True
    return np.linalg.inv(poses[0]) @ poses, close


class _Pairs:
    """Candidates that lay frame `b` onto frame `a`, found once."""

    def __init__(self, clouds: Sequence[Cloud]) -> None:
        self.clouds = clouds
        self._found: dict[tuple[int, int], tuple[Floats, NDArray[np.intp], Floats]] = {}

    def get(self, a: int, b: int) -> tuple[Floats, NDArray[np.intp], Floats]:
        if (a, b) not in self._found:
            source, target = self.clouds[b].points, self.clouds[a].points
            ends = self._known(a, b)
            guess = fit(*ends, np.ones(len(ends[0])))[None] if len(ends[0]) else None
            transforms = candidates(source, target, self.clouds[a].spacing, guess)
            self._found[a, b] = transforms, *match(transforms, source, target)
        return self._found[a, b]

    def step_scale(self, frames: NDArray[np.intp]) -> Floats:
        """How far nuclei move of their own accord around each frame, along one axis, in micrometres."""
        spacing = np.array([cloud.spacing for cloud in self.clouds])
        if len(frames) < 2:
            return TYPICAL_STEP * spacing
        best = np.array([np.median(self.get(a, b)[2], axis=1).min() for a, b in _in_pairs(frames)])
        seen = np.clip(best / spacing[frames[1:]] / 1.5, SMALLEST_STEP, 2 * TYPICAL_STEP)
        smooth = np.interp(np.arange(len(spacing)), frames[1:], median_filter(seen, NEARBY_FRAMES, mode="mirror"))
        scale: Floats = np.sqrt(0.75 * smooth**2 + 0.25 * TYPICAL_STEP**2) * spacing
        return scale

    def scores(self, a: int, b: int, step: float, transforms: Floats | None = None) -> Floats:
        """The log-likelihood of each transform's one-to-one matching, against no relation between the frames."""
        source, target = self.clouds[b], self.clouds[a]
        if transforms is None:
            transforms, partner, distance = self.get(a, b)
        else:
            partner, distance = match(transforms, source.points, target.points)
        ratio = ROOM * target.spacing**3 * _student(distance / step) / step**3
        if source.log_volumes is not None and target.log_volumes is not None:
            change = (source.log_volumes - target.log_volumes[partner]) / SIZE_CHANGE
            ratio *= 0.2 + 0.8 * SIZE_SPREAD / SIZE_CHANGE * (1 + change**2 / 4) ** -2.5
        moving, fixed = self._known(a, b)
        pinned = np.log(_student(np.linalg.norm(move(transforms, moving) - fixed, axis=2) / step))
        scores: Floats = np.log(UNMATCHED + (1 - UNMATCHED) * ratio).sum(1) + pinned.sum(1)
        return scores

    def _known(self, a: int, b: int) -> tuple[Floats, Floats]:
        known = self.clouds[b].known_parents if b == a + 1 else {}
        return self.clouds[b].points[list(known)], self.clouds[a].points[list(known.values())]


def _choose(pairs: _Pairs, frames: NDArray[np.intp], step: Floats) -> list[tuple[Floats, bool]]:
    """For each frame but the first, the best transform onto the one before, and whether it was a close call."""
    if len(frames) < 2:
        return []
    options = [pairs.get(a, b)[0] for a, b in _in_pairs(frames)]
    scores = [pairs.scores(a, b, step[b]) for a, b in _in_pairs(frames)]
    priors = _turn_priors([turn(option) for option in options], scores)
    for k, prior in enumerate(priors):
        total = scores[k] + prior
        hopeful = total > total.max() - HOPELESS_NATS
        options[k], scores[k] = options[k][hopeful], total[hopeful]

    def skip(k: int) -> Floats:
        """How well each choice for pair `k`, with each for the next pair, lays the outer frames on each other."""
        both = options[k][:, None] @ options[k + 1]
        a, b = frames[k], frames[k + 2]
        if both.size == 16:
            return np.zeros((1, 1))
        return SKIP_WEIGHT * pairs.scores(a, b, 1.4 * step[b], both.reshape(-1, 4, 4)).reshape(both.shape[:2])

    joins = [skip(k) for k in range(len(options) - 1)]
    before, after = [scores[0]], [np.zeros(len(scores[-1]))]
    for k, join in enumerate(joins):
        before.append((before[-1][:, None] + join).max(0) + scores[k + 1])
    for k, join in reversed(list(enumerate(joins))):
        after.append((join + after[-1] + scores[k + 1]).max(1))
    chosen = []
    for option, total in zip(options, map(np.add, before, reversed(after)), strict=True):
        best = option[total.argmax()]
        rivals = turn(np.linalg.inv(best) @ option) > np.radians(25)
        chosen.append((best, bool((total[rivals] > total.max() - CLOSE_CALL_NATS).any())))
    return chosen


def _turn_priors(angles: list[Floats], scores: list[Floats]) -> list[Floats]:
    """Log priors of the turns: a mixture of small turns and tumbles in any direction, fitted to the movie."""
    tumbling, scale = 0.2, SMALL_TURN_RAD
    for _ in range(3):
        small = [np.log((1 - tumbling) * 8 * np.pi**2 * _student(angle / scale) / scale**3) for angle in angles]
        priors = [np.logaddexp(each, np.log(tumbling)) for each in small]
        best = [int((score + prior).argmax()) for score, prior in zip(scores, priors, strict=True)]
        is_small = np.exp([each[k] - prior[k] for each, prior, k in zip(small, priors, best, strict=True)])
        turns = np.array([angle[k] for angle, k in zip(angles, best, strict=True)])
        tumbling = float((np.sum(1 - is_small) + 0.4) / (len(best) + 2))
        scale = float(np.median(np.r_[turns[is_small > 0.5] / 1.6, [SMALL_TURN_RAD] * 3]).clip(SMALL_TURN_RAD / 2))
    return priors


def _student(distance: Floats) -> Floats:
    """The density of a three-dimensional Student t with 4 degrees of freedom and unit scale."""
    return 0.0746 * (1 + distance**2 / 4) ** -3.5


def _in_pairs(frames: NDArray[np.intp]) -> list[tuple[int, int]]:
    return list(zip(frames[:-1].tolist(), frames[1:].tolist(), strict=True))
