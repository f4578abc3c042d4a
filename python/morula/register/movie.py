"""One pose for each frame, chosen among each pair's candidates with the frames on both sides."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from morula.arrays import Floats
from morula.register.matching import Cloud, Matchings, student
from morula.register.pair import candidates
from morula.register.rigid import fit, move, turn
from morula.register.strain import strain_cost, strained

TYPICAL_STEP, SMALLEST_STEP = 0.12, 0.04
"""The prior for a nucleus's own motion between frames, and its floor, in spacings along one axis."""
STEP_PRIOR_SHARE = 0.25
"""The share of a step's variance that comes from that prior, beside what the frames show."""
LARGEST_STEP = 0.3
"""The most spacings along one axis, however long a pause. Neighbours that moved further would pass for strangers."""
MEDIAN_STEP, MEDIAN_TURN = 1.5, 1.6
"""The median length of a step and the median angle of a small turn, over their scales along one of three axes."""
TWO_STEPS = 1.4
"""The scale of two steps over that of one: about the square root of 2."""
SMALL_TURN_RAD, SMALL_TURN_WORTH = np.radians(4), 3
"""The prior scale of a turn about one axis, as real embryos turn some 7 degrees a frame; and its worth in frames."""
TUMBLING, TUMBLING_WORTH = 0.2, 2
"""The prior share of frames in which the embryo turns any way at all, and how many frames that prior is worth."""
MIXTURE_ROUNDS = 3
"""Rounds in which that share and the scale of small turns are fitted to the movie."""
JOLTED, JOLT = 0.1, 3.0
"""The share of small turns in which the embryo is jolted, as when it collapses, and how many times further it turns."""
TRUST = 0.7
"""What the score of a matching counts for: it takes the nuclei to move independently, and they do not."""
SKIP_WEIGHT = 0.2
"""What the fit between a frame's two neighbours counts for: it partly repeats the evidence of the pairs."""
RIVAL_RAD, CLOSE_CALL_NATS = np.radians(25), 3.0
"""A pose is a close call if one that differs by more than this angle scores less than so many nats worse."""
HOPELESS_NATS = 15.0
"""A pose that scores so much worse than the best is dropped."""
NEARBY_FRAMES = 7
"""The usual count, step and score are running medians over this many frames."""
STRAINED_BELOW, JUNK_BELOW = 0.7, 0.3
"""The shares of the usual score per nucleus below which a change of shape is allowed for, and a frame is given up."""
STRAINED_JOLT_SHARES = (0.2, 0.5, 0.3)
"""The shares of the `JOLTS` in a frame that changed shape, where nuclei move further among each other too."""
FEWEST_STRAINED = 6
"""The fewest nuclei for which that is tried. An affine map lays fewer onto almost anything."""


@dataclass(frozen=True)
class Registration:
    poses: Floats
    """For each frame, the 4x4 transform into the first frame's axes."""
    close_call: NDArray[np.bool_]
    """Whether a quite different turn fitted nearly as well, or a pause came before."""
    partners: list[NDArray[np.intp]]
    """For each frame's points, the matching point of the frame before, or -1."""


@dataclass(frozen=True)
class _PoseCandidates:
    """The ways to lay one frame onto another."""

    transforms: Floats
    scores: Floats
    partners: NDArray[np.intp]


def register(clouds: Sequence[Cloud]) -> Registration:
    """Register a movie of one or more frames, none of them empty.

    A frame that has lost most of its nuclei, or fits neither neighbour, is laid onto the last sound frame
    and passed over, so that it cannot turn the rest of the movie.
    """
    counts = np.array([len(cloud.points) for cloud in clouds])
    sound = np.flatnonzero(2 * counts > median_filter(counts, NEARBY_FRAMES, mode="mirror")).tolist()
    pairs = _Pairs(clouds, sound)
    junk = np.array([pairs.quality(a, b) < JUNK_BELOW for a, b in pairwise(sound)], bool)
    for k in reversed(np.flatnonzero(junk[:-1] & junk[1:])):
        if k + 2 < len(sound) and pairs.quality(sound[k], sound[k + 2]) > JUNK_BELOW:
            del sound[k + 1]
    passed_over = sorted(set(range(len(clouds))) - set(sound))
    steps = [*pairwise(sound), *((sound[max(int(np.searchsorted(sound, b)) - 1, 0)], b) for b in passed_over)]

    poses, close = np.tile(np.eye(4), (len(clouds), 1, 1)), np.zeros(len(clouds), bool)
    partners = [np.full(count, -1) for count in counts]
    options = _with_turn_priors([pairs.options(a, b) for a, b in steps], [clouds[b].elapsed for _, b in steps])
    totals = _with_both_sides(pairs, sound, options[: len(sound) - 1]) + [o.scores for o in options[len(sound) - 1 :]]
    for (a, b), option, total in zip(steps, options, totals, strict=True):
        best = int(total.argmax())
        rivals = turn(np.linalg.inv(option.transforms[best]) @ option.transforms) > RIVAL_RAD
        poses[b] = poses[a] @ option.transforms[best]
        margin = CLOSE_CALL_NATS if pairs.quality(a, b) > 0 else HOPELESS_NATS
        close[b] = b in passed_over or clouds[b].elapsed > 1 or (total[rivals] > total[best] - margin).any()
        if b == a + 1:
            partners[b] = option.partners[best]
    return Registration(np.linalg.inv(poses[0]) @ poses, close, partners)


class _Pairs:
    """Lays frame `b` onto frame `a`, once."""

    def __init__(self, clouds: Sequence[Cloud], sound: list[int]) -> None:
        self.clouds = clouds
        self.rigid, self.options = cache(self._rigid), cache(self._options)
        spacing = np.array([cloud.spacing for cloud in clouds])
        self.step, self.usual_score = TYPICAL_STEP * spacing, np.ones(len(clouds))
        if len(sound) > 1:

            def nearby(values: Sequence[float]) -> Floats:
                return np.interp(range(len(clouds)), sound[1:], median_filter(values, NEARBY_FRAMES, mode="mirror"))

            seen = [np.median(self.rigid(a, b).distance, axis=1).min() / spacing[b] for a, b in pairwise(sound)]
            smooth = nearby(np.clip(np.divide(seen, MEDIAN_STEP), SMALLEST_STEP, 2 * TYPICAL_STEP).tolist())
            self.step = np.sqrt((1 - STEP_PRIOR_SHARE) * smooth**2 + STEP_PRIOR_SHARE * TYPICAL_STEP**2) * spacing
            self.step = np.minimum(self.step * np.sqrt([cloud.elapsed for cloud in clouds]), LARGEST_STEP * spacing)
            scores = [self._each(self.rigid(a, b).scores(self.step[b]), b) for a, b in pairwise(sound)]
            self.usual_score = np.maximum(nearby(scores), 1)

    def quality(self, a: int, b: int) -> float:
        return float(self._each(self.options(a, b).scores, b) / self.usual_score[b])

    def _each(self, scores: Floats, b: int) -> float:
        return float(scores.max() / len(self.clouds[b].points))

    def _rigid(self, a: int, b: int) -> Matchings:
        source, target = self.clouds[b], self.clouds[a]
        moving, fixed = self._known(a, b)
        guess = fit(moving, fixed, np.ones(len(fixed)))[None] if len(fixed) else None
        return Matchings(candidates(source.points, target.points, target.spacing, guess), source, target)

    def _options(self, a: int, b: int) -> _PoseCandidates:
        source, target, step = self.clouds[b], self.clouds[a], self.step[b]
        found = [self.rigid(a, b)]
        transforms, scores = found[0].transforms, found[0].scores(step)
        poor = self._each(scores, b) < STRAINED_BELOW * self.usual_score[b]
        if poor and min(len(source.points), len(target.points)) >= FEWEST_STRAINED:
            starts = np.concatenate([np.eye(4)[None], transforms])
            found.append(Matchings(strained(starts, source.points, target.points, target.spacing), source, target))
            transforms = np.concatenate([transforms, found[1].refitted()])
            cost = strain_cost(found[1].transforms, source.points, 2 * step)
            scores = np.r_[scores, found[1].scores(step, STRAINED_JOLT_SHARES) - cost]
        moving, fixed = self._known(a, b)
        scores += np.log(student(np.linalg.norm(move(transforms, moving) - fixed, axis=2), step)).sum(1)
        partners = [np.where(each.distance < target.spacing / 2, each.partner, -1) for each in found]
        return _PoseCandidates(transforms, scores, np.concatenate(partners))

    def _known(self, a: int, b: int) -> tuple[Floats, Floats]:
        known = self.clouds[b].known_parents if b == a + 1 else {}
        return self.clouds[b].points[list(known)], self.clouds[a].points[list(known.values())]


def _with_turn_priors(options: list[_PoseCandidates], elapsed: list[float]) -> list[_PoseCandidates]:
    """Weigh by a mixture of small turns and tumbles in any direction, fitted to the movie, and drop the hopeless."""
    angles = [turn(option.transforms) for option in options]
    tumbling, scale = TUMBLING, SMALL_TURN_RAD
    for _ in range(MIXTURE_ROUNDS):
        steady = (1 - tumbling) ** np.array(elapsed)
        small = [
            k * _small_turn(angle, scale * np.sqrt(time))
            for angle, k, time in zip(angles, steady, elapsed, strict=True)
        ]
        totals = [TRUST * o.scores + np.log(each + 1 - k) for o, each, k in zip(options, small, steady, strict=True)]
        best = [int(total.argmax()) for total in totals]
        is_small = np.array([each[at] / (each[at] + 1 - k) for each, at, k in zip(small, best, steady, strict=True)])
        turns = np.array([angle[k] for angle, k in zip(angles, best, strict=True)])
        tumbling = float((np.sum(1 - is_small) + TUMBLING_WORTH * TUMBLING) / (len(best) + TUMBLING_WORTH))
        scales = np.r_[turns[is_small > 0.5] / MEDIAN_TURN, [SMALL_TURN_RAD] * SMALL_TURN_WORTH]
        scale = max(np.median(scales), SMALL_TURN_RAD / 2)
    hopeful = [total > total.max() - HOPELESS_NATS for total in totals]
    return [
        _PoseCandidates(o.transforms[k], s[k], o.partners[k]) for o, s, k in zip(options, totals, hopeful, strict=True)
    ]


def _small_turn(angle: Floats, scale: float) -> Floats:
    """The density of a turn, over its density in a tumble, which is one over the volume of all turns: 8 pi^2."""
    return 8 * np.pi**2 * ((1 - JOLTED) * student(angle, scale) + JOLTED * student(angle, JOLT * scale))


def _with_both_sides(pairs: _Pairs, frames: list[int], options: list[_PoseCandidates]) -> list[Floats]:
    """For each option, the score of the best sequence through it, with each frame's neighbours laid on each other."""
    if not options:
        return []
    joins = []
    for a, b, (first, second) in zip(frames, frames[2:], pairwise(options), strict=False):
        both = first.transforms[:, None] @ second.transforms
        skip = Matchings(both.reshape(-1, 4, 4), pairs.clouds[b], pairs.clouds[a]).scores(TWO_STEPS * pairs.step[b])
        joins.append(SKIP_WEIGHT * skip.reshape(both.shape[:2]) + second.scores)
    before, after = [options[0].scores], [np.zeros(len(options[-1].scores))]
    for join in joins:
        before.append((before[-1][:, None] + join).max(0))
    for join in reversed(joins):
        after.append((join + after[-1]).max(1))
    return [forward + backward for forward, backward in zip(before, reversed(after), strict=True)]
