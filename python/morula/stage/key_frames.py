"""Edits of an embryo's stage in each frame. Each returns a new array, and leaves gaps elsewhere as they are."""

import numpy as np

from morula.stage.timeline import UNLABELLED, FrameStages


def runs(stages: FrameStages) -> list[tuple[int, int, int]]:
    """Each stretch of one stage, or of none: that stage, its first frame and its last."""
    starts = np.flatnonzero(np.diff(stages, prepend=UNLABELLED - 1)).tolist()
    return [(int(stages[a]), a, b - 1) for a, b in zip(starts, [*starts[1:], len(stages)], strict=True)]


def begin(stages: FrameStages, frame: int, stage: int) -> FrameStages:
    """Let a stage begin at a frame, and last until the next key frame. Just after its own end, it is prolonged."""
    stretches = runs(stages)
    at = next(k for k, (_, _, last) in enumerate(stretches) if frame <= last)
    now, first, last = stretches[at]
    if now == UNLABELLED and at and stretches[at - 1][0] == stage:
        after, frame = stages.copy(), first
    else:
        after = remove(stages, stage)
        last = next((end for later, _, end in stretches[at + 1 : at + 2] if later == stage), last)
    after[frame : last + 1] = stage
    return after


def remove(stages: FrameStages, stage: int) -> FrameStages:
    """Take away a stage's key frame, so that the stage before it goes on."""
    after = stages.copy()
    for each, first, last in runs(stages):
        if each == stage:
            after[first : last + 1] = after[first - 1] if first else UNLABELLED
    return after


def stop(stages: FrameStages, frame: int) -> FrameStages:
    """Make a frame the last that is labelled."""
    return np.where(np.arange(len(stages)) > frame, UNLABELLED, stages)
