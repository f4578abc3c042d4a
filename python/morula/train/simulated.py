"""The simulator's scenes, prepared by the functions that prepare a user's frames."""

from contextlib import nullcontext

import numpy as np
from numpy.random import Generator

from morula.images import ArrayVolume, Labels, Shape
from morula.segment.levels import Levels, find_levels
from morula.segment.model_input import ModelInput
from morula.segment.resampling import SIZE_TOLERANCE, resample, steps_between
from morula.simulate.draws import log_uniform
from morula.simulate.scenes import random_scene
from morula.train.batches import Example
from morula.train.labelled import LabelledFrame

OWN_LEVELS_SHARE = 0.5
"""This share of the scenes are scaled as a whole frame would be. The others stand for a part of a frame whose levels
are set elsewhere."""
LEVEL_SD = 0.3
"""The standard deviation of the logarithm of such a part's foreground."""
DIMMEST = 0.3
"""The lowest foreground of such a part, in the scene's unit."""
FRAME_UM = (110.0, 110.0, 110.0)
RADII_UM = (3.5, 10.0)
"""The range of a scene's typical nucleus, for a model that gets nuclei at their own size."""
SIZE_SD = 0.21
"""The standard deviation of the logarithm of that radius, for a model that frames are zoomed for."""
SIZE_SHIFT, SIZE_LIMIT = -0.3, 2.2
"""That logarithm's mean, and its limit on either side of the model's size, in standard deviations."""
TOO_LARGE = (3.3, 5.5)
TOO_SMALL = (0.16, 0.3)
WRONG_SIZE_SHARE = 0.025
"""This share of the scenes have nuclei `TOO_LARGE`, and as many `TOO_SMALL`, as multiples of the model's size. They
train it to see none: the search for the size must not take a speck of chromatin, or a whole embryo, for a nucleus."""


def simulated_example(expects: ModelInput, shape: Shape, rng: Generator) -> Example:
    """A new scene at a model's voxel size."""
    voxel_size = expects.voxel_size_um
    assert voxel_size
    extent = np.multiply(shape, voxel_size) * (1 + SIZE_TOLERANCE / 2)
    radius = _radius(expects, rng)
    if is_wrong := expects.nucleus_size_um and rng.random() < 2 * WRONG_SIZE_SHARE:
        radius = expects.nucleus_size_um / 2 * rng.uniform(*(TOO_LARGE if rng.random() < 0.5 else TOO_SMALL))
    scene = random_scene(tuple(extent), voxel_size, radius, rng)
    steps = steps_between(scene.voxel_size, voxel_size)
    image = resample(scene.image, steps)
    labels = scene.labels(image.shape, steps)
    if rng.random() < OWN_LEVELS_SHARE:
        levels = find_levels(image, voxel_size)
    else:
        typical = max(float(np.median(image[labels > 0])), DIMMEST) if labels.any() else rng.uniform(DIMMEST, 1)
        levels = Levels(0.0, typical * rng.lognormal(0, LEVEL_SD))
    if is_wrong:
        return Example(levels.scale(image, expects), np.zeros_like(labels))
    unknown = np.isin(labels, scene.invisible)
    return Example(levels.scale(image, expects), labels * ~unknown, unknown)


def simulated_frames(expects: ModelInput, numbers: range) -> list[LabelledFrame]:
    """Scenes that hold most of their crowd, for choosing thresholds and for scoring. None of them is trained on."""
    return [_frame(expects, number) for number in numbers]


def _radius(expects: ModelInput, rng: Generator) -> float:
    if not expects.nucleus_size_um:
        return log_uniform(rng, *RADII_UM)
    deviations = np.clip(rng.normal(SIZE_SHIFT, 1), -SIZE_LIMIT, SIZE_LIMIT)
    return float(expects.nucleus_size_um / 2 * np.exp(SIZE_SD * deviations))


def _frame(expects: ModelInput, number: int) -> LabelledFrame:
    assert expects.voxel_size_um
    rng = np.random.default_rng([0, 2, number])
    scene = random_scene(FRAME_UM, expects.voxel_size_um, _radius(expects, rng), rng)
    volume = ArrayVolume(scene.image)
    voxels = scene.labels(volume.shape, (1, 1, 1))
    labels = Labels.from_array(voxels * ~np.isin(voxels, scene.invisible))
    return LabelledFrame(f"scene {number}", lambda: nullcontext(volume), lambda: labels, scene.voxel_size)
