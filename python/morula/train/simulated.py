"""The simulator's scenes, prepared by the functions that prepare a user's frames."""

from contextlib import nullcontext

import numpy as np
from numpy.random import Generator

from morula.images import ArrayVolume, Labels, Shape, VoxelSize
from morula.segment.levels import Levels, find_levels
from morula.segment.resampling import SIZE_TOLERANCE, resample, steps_between
from morula.simulate.scenes import random_scene
from morula.train.batches import Example
from morula.train.labelled import LabelledFrame

OWN_LEVELS_SHARE = 0.5
"""Of scenes scaled as a whole frame would be. The others stand for a part of a frame whose levels are set elsewhere."""
LEVEL_SPREAD = 0.3
DIMMEST = 0.3
"""The lowest foreground of such a part, in the scene's unit."""
FRAME_UM = (130.0, 130.0, 130.0)


def simulated_example(voxel_size: VoxelSize, shape: Shape, rng: Generator) -> Example:
    """A new scene at a model's voxel size."""
    extent = np.multiply(shape, voxel_size) * (1 + SIZE_TOLERANCE / 2)
    scene = random_scene(tuple(extent), voxel_size, rng)
    steps = steps_between(scene.voxel_size, voxel_size)
    image = resample(scene.image, steps)
    labels = scene.labels(image.shape, steps)
    if rng.random() < OWN_LEVELS_SHARE:
        levels = find_levels(image, voxel_size)
    else:
        typical = max(float(np.median(image[labels > 0])), DIMMEST) if labels.any() else rng.uniform(DIMMEST, 1)
        levels = Levels(0.0, typical * rng.lognormal(0, LEVEL_SPREAD))
    return Example(levels.scale(image), labels)


def simulated_frames(voxel_size: VoxelSize, numbers: range) -> list[LabelledFrame]:
    """Scenes that hold most of their crowd, for choosing thresholds and for scoring. None of them is trained on."""
    return [_frame(voxel_size, number) for number in numbers]


def _frame(voxel_size: VoxelSize, number: int) -> LabelledFrame:
    scene = random_scene(FRAME_UM, voxel_size, np.random.default_rng([0, 2, number]))
    volume = ArrayVolume(scene.image)
    labels = Labels.from_array(scene.labels(volume.shape, (1, 1, 1)))
    return LabelledFrame(f"scene {number}", lambda: nullcontext(volume), lambda: labels, scene.voxel_size)
