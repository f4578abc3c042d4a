"""From the network's probabilities for each frame, (frames, stages), to a sequence of stages that is possible."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter
from scipy.special import softmax

from morula.stage.stages import DEATH, HATCH, Stages
from morula.stage.timeline import UNLABELLED, FrameStages

Probabilities = NDArray[np.float32]

LEAST_PROBABILITY = 0.01
"""However sure the network is, a frame may be out of focus or hidden by a larva."""
FRAME_WEIGHT = 0.5
"""Neighbouring frames share most of their window, so each is less than one piece of evidence."""
DURATION_WEIGHT = 0.5
"""The network learnt as if all stages were equally long, so a short one spreads into its neighbours. Weighting by this
power of their durations leaves the changes of stage neither early nor late; the whole duration overshoots."""
PAPER_MEDIAN_FRAMES = 7
"""The window of the paper's median filter, and the last frames from which it takes the outcome."""


def transition_chances(labelled: Iterable[FrameStages], stages: Stages) -> NDArray[np.float64]:
    """The chance of going from the row's stage to the column's in one frame.

    It is as often as in the labels, plus once for each allowed step.
    """
    counts = np.ones(stages.possible.shape)
    for labels in labelled:
        known = (labels[:-1] != UNLABELLED) & (labels[1:] != UNLABELLED)
        np.add.at(counts, (labels[:-1][known], labels[1:][known]), 1)
    counts *= stages.possible
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def stage_durations(labelled: Iterable[FrameStages], stages: Stages) -> NDArray[np.float64]:
    """Each stage's mean number of frames, in the embryos that show it; at least 1."""
    frames = np.array([np.bincount(labels[labels != UNLABELLED], minlength=len(stages.names)) for labels in labelled])
    return np.asarray(np.maximum(frames.sum(axis=0) / np.maximum((frames > 0).sum(axis=0), 1), 1))


def posteriors(
    probabilities: Probabilities, chances: NDArray[np.float64], durations: NDArray[np.float64] | float = 1.0
) -> NDArray[np.float64]:
    """Each frame's probability for each stage, given the whole movie (the forward-backward algorithm)."""
    weighted = probabilities.astype(float) * durations**DURATION_WEIGHT
    evidence = (weighted / weighted.sum(axis=1, keepdims=True) + LEAST_PROBABILITY) ** FRAME_WEIGHT
    # In logarithms: a long movie can make a stage less likely than the least number, and then bring it back.
    evidence, steps = np.log(evidence), np.log(chances, where=chances > 0, out=np.full(chances.shape, -np.inf))
    before, after = evidence.copy(), np.zeros(evidence.shape)
    for t in range(1, len(evidence)):
        before[t] += np.logaddexp.reduce(before[t - 1, :, None] + steps, axis=0)
        after[-t - 1] = np.logaddexp.reduce(steps + evidence[-t] + after[-t], axis=1)
    return np.asarray(softmax(before + after, axis=1))


def viterbi(gains: NDArray[np.float64], possible: NDArray[np.bool_]) -> FrameStages:
    """The sequence of possible steps that gains most. With `posteriors`: the fewest wrong frames."""
    steps = np.where(possible, 0, -np.inf)
    best, came_from = gains[0], np.zeros(gains.shape, int)
    for t in range(1, len(gains)):
        ways = best[:, None] + steps
        came_from[t], best = ways.argmax(axis=0), ways.max(axis=0) + gains[t]
    labels = np.full(len(gains), best.argmax())
    for t in range(len(gains) - 1, 0, -1):
        labels[t - 1] = came_from[t, labels[t]]
    return labels


def paper_rules(probabilities: Probabilities, stages: Stages) -> FrameStages:
    """The paper's post-processing: a median filter, no death in an embryo that ends folded or hatched, no way back."""
    labels: FrameStages = median_filter(probabilities.argmax(axis=1), PAPER_MEDIAN_FRAMES, mode="nearest")
    outcome = stages.names[np.bincount(labels[-PAPER_MEDIAN_FRAMES:]).argmax()]
    if outcome in ("fold", *HATCH):
        later = stages.names.index(outcome)
        for t in reversed(range(len(labels))):
            labels[t] = later = later if stages.names[labels[t]] in DEATH else labels[t]
    return np.maximum.accumulate(labels)
