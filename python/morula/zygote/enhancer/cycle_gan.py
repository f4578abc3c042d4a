"""CycleGAN (Zhu et al. 2017) on prepared frames, with least-squares discriminators. This imports TensorFlow."""

from typing import Any

import keras
from keras import layers, ops

from morula.zygote.training.architecture import convolved

CHANNELS, BLOCKS = 24, 2
"""The generators are small, because the enhancer runs on every frame."""
DISCRIMINATOR_CHANNELS = (16, 32, 48)
"""Three halvings let a discriminator see patches of texture, but not an embryo's shape."""
CYCLE_WEIGHT, IDENTITY_WEIGHT = 3.0, 1.0
"""Weights of squared errors, against 1 for deceiving. The usual absolute errors would hold a correction at zero."""
LEARNING_RATE, MOMENTUM = 6e-4, 0.5
"""Adam's settings. The low momentum is usual for adversarial training."""


class CycleGan(keras.Model):  # type: ignore[misc]
    """Four networks with one loss as their output, in which each term moves only the network that it is meant for."""

    def __init__(self) -> None:
        super().__init__()
        self.enhancer, self.degrader = _generator(), _generator()
        self.good_discriminator, self.poor_discriminator = _discriminator(), _discriminator()
        self.built = True

    def call(self, tiles: Any) -> Any:
        poor, good = tiles
        return _one_way(poor, good, self.enhancer, self.degrader, self.good_discriminator) + _one_way(
            good, poor, self.degrader, self.enhancer, self.poor_discriminator
        )


def _one_way(source: Any, target: Any, there: Any, back: Any, discriminator: Any) -> Any:
    made = there(source)
    frozen = [ops.stop_gradient(ops.convert_to_tensor(weight)) for weight in discriminator.trainable_variables]
    deceiving = _mean(ops.square(discriminator.stateless_call(frozen, [], made)[0] - 1))
    discriminating = (
        _mean(ops.square(discriminator(target) - 1) + ops.square(discriminator(ops.stop_gradient(made)))) / 2
    )
    cycle, identity = _mean(ops.square(back(made) - source)), _mean(ops.square(there(target) - target))
    return deceiving + discriminating + CYCLE_WEIGHT * cycle + IDENTITY_WEIGHT * identity


def _mean(values: Any) -> Any:
    return ops.mean(values, axis=(1, 2, 3))


def _generator() -> Any:
    """A network that adds a local correction, which starts at zero and cannot move an outline far."""
    prepared = keras.Input((None, None, 2))
    value = convolved(prepared, CHANNELS, size=4, stride=2)
    for _ in range(BLOCKS):
        value = layers.Add()([value, convolved(value, CHANNELS)])
    correction = layers.Conv2DTranspose(2, 4, 2, "same", kernel_initializer="zeros")(value)
    return keras.Model(prepared, layers.Add()([prepared, correction]))


def _discriminator() -> Any:
    """A network that says of each patch whether it is of its kind."""
    prepared = value = keras.Input((None, None, 2))
    for channels in DISCRIMINATOR_CHANNELS:
        value = layers.Conv2D(channels, 4, 2, "same", activation="leaky_relu")(value)
    return keras.Model(prepared, layers.Conv2D(1, 3, padding="same")(value))
