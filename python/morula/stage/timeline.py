"""An embryo's stages over time, as intervals, as key frames and as a number for each frame."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morula.stage.stages import Stages

FrameStages = NDArray[np.int64]
"""Each frame's stage, as its place in `Stages.names`, or `UNLABELLED`."""
UNLABELLED = -1


class Interval(NamedTuple):
    """Frames count from 0, and `end` is included."""

    stage: str
    start: int
    end: int


def key_frames(intervals: Sequence[Interval]) -> dict[str, int]:
    """The first frame of each stage."""
    keys: dict[str, int] = {}
    for interval in sorted(intervals, key=lambda interval: interval.start):
        keys.setdefault(interval.stage, interval.start)
    return keys


def frame_labels(intervals: Sequence[Interval], stages: Stages, frames: int) -> FrameStages:
    """Each frame's place in `stages.names`; `UNLABELLED` where no interval covers it, or two do."""
    labels, claims = np.full(frames, UNLABELLED), np.zeros(frames, int)
    for stage, start, end in intervals:
        labels[start : end + 1] = stages.names.index(stage)
        claims[start : end + 1] += 1
    return np.where(claims == 1, labels, UNLABELLED)


def intervals_of(labels: FrameStages, stages: Stages) -> tuple[Interval, ...]:
    """The stretches of one stage in a movie's frames."""
    edges = [0, *(np.flatnonzero(np.diff(labels)) + 1).tolist(), len(labels)]
    return tuple(Interval(stages.names[labels[a]], a, b - 1) for a, b in pairwise(edges) if labels[a] != UNLABELLED)


def impossible_steps(intervals: Sequence[Interval], stages: Stages) -> list[str]:
    """In words, each change from one frame to the next that `stages` does not allow."""
    return [
        f"{after.stage} cannot follow {before.stage}"
        for before, after in pairwise(intervals)
        if after.start == before.end + 1 and before.stage != after.stage
        if (before.stage, after.stage) not in stages.steps
    ]
