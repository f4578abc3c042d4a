"""From the network's probabilities for each frame, (frames, stages), to a course of development that is possible."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from morula.stage.stages import DEATH, HATCH, Stages
from morula.stage.timeline import UNLABELLED

Labels = NDArray[np.int64]
Probabilities = NDArray[np.float32]

LEAST_PROBABILITY = 0.01
"""However sure the network is, a frame may be out of focus or hidden by a larva."""
FRAME_WEIGHT = 0.5
"""Neighbouring frames share most of their window, so each is less than one piece of evidence."""
PAPER_MEDIAN_FRAMES = 7


def transition_chances(labelled: Iterable[Labels], stages: Stages) -> NDArray[np.float64]:
    """From the row's stage to the column's in one frame: as often as in the labels, plus once for each allowed step."""
    counts = np.ones(stages.possible.shape)
    for labels in labelled:
        known = (labels[:-1] != UNLABELLED) & (labels[1:] != UNLABELLED)
        np.add.at(counts, (labels[:-1][known], labels[1:][known]), 1)
    counts *= stages.possible
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def viterbi(probabilities: Probabilities, chances: NDArray[np.float64]) -> Labels:
    """The likeliest whole sequence. It may start in any stage, and takes no step whose chance is 0."""
    evidence = FRAME_WEIGHT * np.log(probabilities.astype(float) + LEAST_PROBABILITY)
    steps = np.log(chances, where=chances > 0, out=np.full(chances.shape, -np.inf))
    best, came_from = evidence[0], np.zeros(evidence.shape, int)
    for t in range(1, len(evidence)):
        ways = best[:, None] + steps
        came_from[t], best = ways.argmax(axis=0), ways.max(axis=0) + evidence[t]
    labels = np.full(len(evidence), best.argmax())
    for t in range(len(evidence) - 1, 0, -1):
        labels[t - 1] = came_from[t, labels[t]]
    return labels


def paper_rules(probabilities: Probabilities, stages: Stages) -> Labels:
    """The paper's post-processing: a median filter, no death in an embryo that ends folded or hatched, no way back."""
    labels: Labels = median_filter(probabilities.argmax(axis=1), PAPER_MEDIAN_FRAMES, mode="nearest")
    outcome = stages.names[np.bincount(labels[-PAPER_MEDIAN_FRAMES:]).argmax()]
    if outcome in ("fold", *HATCH):
        later = stages.names.index(outcome)
        for t in reversed(range(len(labels))):
            labels[t] = later = later if stages.names[labels[t]] in DEATH else labels[t]
    return np.maximum.accumulate(labels)
