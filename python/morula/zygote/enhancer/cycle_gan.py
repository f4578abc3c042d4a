"""CycleGAN (Zhu et al. 2017) on prepared frames, with least-squares judges. This imports TensorFlow."""

from typing import Any

import keras
from keras import layers, ops

from morula.zygote.training.architecture import convolved

CHANNELS, BLOCKS = 24, 2
JUDGE_CHANNELS = (16, 32, 48)
CYCLE_WEIGHT, IDENTITY_WEIGHT = 3.0, 1.0
"""Of squared errors, against 1 for deceiving a judge. The usual absolute errors would hold a correction at zero."""
LEARNING_RATE, MOMENTUM = 6e-4, 0.5


class CycleGan(keras.Model):  # type: ignore[misc]
    """Its output is one loss for all four networks, in which each term moves only the network that it is meant for."""

    def __init__(self) -> None:
        super().__init__()
        self.enhancer, self.spoiler = _generator(), _generator()
        self.judge_of_good, self.judge_of_poor = _judge(), _judge()
        self.built = True

    def call(self, tiles: Any) -> Any:
        poor, good = tiles
        return _one_way(poor, good, self.enhancer, self.spoiler, self.judge_of_good) + _one_way(
            good, poor, self.spoiler, self.enhancer, self.judge_of_poor
        )


def _one_way(source: Any, target: Any, there: Any, back: Any, judge: Any) -> Any:
    made = there(source)
    frozen = [ops.stop_gradient(ops.convert_to_tensor(weight)) for weight in judge.trainable_variables]
    deceiving = _mean(ops.square(judge.stateless_call(frozen, [], made)[0] - 1))
    judging = _mean(ops.square(judge(target) - 1) + ops.square(judge(ops.stop_gradient(made)))) / 2
    cycle, identity = _mean(ops.square(back(made) - source)), _mean(ops.square(there(target) - target))
    return deceiving + judging + CYCLE_WEIGHT * cycle + IDENTITY_WEIGHT * identity


def _mean(values: Any) -> Any:
    return ops.mean(values, axis=(1, 2, 3))


def _generator() -> Any:
    """It adds a correction that starts at zero and is local, so it cannot move an outline far."""
    prepared = keras.Input((None, None, 2))
    value = convolved(prepared, CHANNELS, 4, 2)
    for _ in range(BLOCKS):
        value = layers.Add()([value, convolved(value, CHANNELS)])
    correction = layers.Conv2DTranspose(2, 4, 2, "same", kernel_initializer="zeros")(value)
    return keras.Model(prepared, layers.Add()([prepared, correction]))


def _judge() -> Any:
    """Whether each patch is of its kind."""
    prepared = value = keras.Input((None, None, 2))
    for channels in JUDGE_CHANNELS:
        value = layers.Conv2D(channels, 4, 2, "same", activation="leaky_relu")(value)
    return keras.Model(prepared, layers.Conv2D(1, 3, padding="same")(value))
