"""Which embryos and frames are learnt from, and the batches that are made of them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from morula.stage.features import network_input
from morula.stage.timeline import UNLABELLED, FrameStages

BATCH = 32
"""The frames in a step."""
ZOOM, SHIFT = (0.8, 1.2), 0.06
"""The paper's range of zoom, and the largest shift as a share of the side: a crop is not exactly centred."""
CONTRAST, MOTION, OFFSET = 1.7, 1.4, 0.5
"""The largest factors on both features and on the deviation alone, and the largest change and slope of the light."""


def held_out(labelled: Sequence[FrameStages], share: float, seed: int) -> set[int]:
    """The embryos to score on: a share of each outcome, rounded down, but never the last one that shows a stage."""
    shown = [set(labels[labels != UNLABELLED].tolist()) for labels in labelled]
    left = Counter(stage for stages in shown for stage in stages)
    outcomes = defaultdict(list)
    for number in np.random.default_rng(seed).permutation(len(labelled)).tolist():
        outcomes[max(shown[number])].append(number)
    held = set()
    for numbers in outcomes.values():
        for number in numbers[: int(share * len(numbers) + 1e-9)]:
            if all(left[stage] > 1 for stage in shown[number]):
                left.subtract(shown[number])
                held.add(number)
    return held


def frame_weights(labels: FrameStages) -> NDArray[np.float64]:
    """How much each of one embryo's frames is worth. Those of a long stage are much alike, so each counts less."""
    return np.asarray(1 / np.sqrt(np.bincount(labels)[labels]))


@dataclass(frozen=True)
class Examples:
    """Labelled frames."""

    features: NDArray[np.float16]
    labels: FrameStages
    weights: NDArray[np.float64]
    seed: int

    def batch(self, step: int) -> tuple[NDArray[np.float32], FrameStages]:
        """Every stage equally often, turned, mirrored and scaled. Channels are last."""
        random = np.random.default_rng([self.seed, step])
        chances = self.weights / np.bincount(self.labels, self.weights)[self.labels]
        chosen = random.choice(len(chances), BATCH, p=chances / chances.sum())
        varied = np.array([_varied(self.features[each].astype(np.float32), random) for each in chosen])
        return np.moveaxis(network_input(varied), 1, -1), self.labels[chosen]


def _varied(features: NDArray[np.float32], random: np.random.Generator) -> NDArray[np.float32]:
    size, angle = features.shape[-1], random.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    matrix = turn * (1, random.choice([-1, 1])) / random.uniform(*ZOOM)
    offset = size * (0.5 + random.uniform(-SHIFT, SHIFT, 2)) - matrix @ np.full(2, size / 2)
    warp = np.column_stack([matrix, offset]).ravel().tolist()
    mean, deviation = (
        np.asarray(
            Image.fromarray(each).transform((size, size), Image.Transform.AFFINE, warp, Image.Resampling.BICUBIC)
        )
        for each in features
    )
    contrast, motion = CONTRAST ** random.uniform(-1, 1), MOTION ** random.uniform(-1, 1)
    level, down, across = random.uniform(-OFFSET, OFFSET, 3).tolist()
    ramp = np.linspace(-1, 1, size, dtype=np.float32)
    return np.stack([contrast * mean + level + down * ramp[:, None] + across * ramp, contrast * motion * deviation])
