"""ResNet-18 (He et al. 2016) in Keras, with the names, padding and epsilon of PyTorch's, whose weights it takes."""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
from keras import layers
from numpy.typing import NDArray

CHANNELS = (64, 128, 256, 512)
"""The width of each of the four levels."""
EPSILON = 1e-5
"""PyTorch adds this to the variance in a batch normalisation."""
MOMENTUM = 0.9
"""A short training needs running statistics that keep up with the weights."""
COLOURS_OF_FEATURES = np.array([[1, 0], [1, 0], [0, 1]], np.float32)
"""The moving mean takes the place of red and green, and the deviation that of blue."""


def resnet18(size: int, channels: int, classes: int | None) -> Any:
    """The Keras model. It gives logits; or, without `classes`, the 512 pooled features."""
    pictures = keras.Input((size, size, channels))
    value = layers.ReLU()(_convolved(pictures, CHANNELS[0], 7, 2, "conv1", "bn1"))
    # After a ReLU, zeros are as good a padding for a maximum as minus infinity is.
    value = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D(1)(value))
    for level, width in enumerate(CHANNELS, 1):
        for block in range(2):
            name, stride = f"layer{level}.{block}", 2 if level > 1 and block == 0 else 1
            branch = layers.ReLU()(_convolved(value, width, 3, stride, f"{name}.conv1", f"{name}.bn1"))
            branch = _convolved(branch, width, 3, 1, f"{name}.conv2", f"{name}.bn2")
            if stride > 1:
                value = _convolved(value, width, 1, stride, f"{name}.downsample.0", f"{name}.downsample.1")
            value = layers.ReLU()(layers.Add()([value, branch]))
    value = layers.GlobalAveragePooling2D()(value)
    return keras.Model(
        pictures, layers.Dense(classes, kernel_initializer="zeros", name="stages")(value) if classes else value
    )


def set_published(model: Any, tensors: Mapping[str, NDArray[Any]]) -> None:
    """Put in a PyTorch state dictionary. Raises `KeyError` or `ValueError` if it is another network's."""
    if any(name.startswith("layer1.2") for name in tensors):
        raise ValueError("a deeper ResNet")
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            parts = ("weight", "bias", "running_mean", "running_var")
            layer.set_weights([tensors[f"{layer.name}.{part}"] for part in parts])
        elif isinstance(layer, layers.Conv2D):
            kernel = tensors[f"{layer.name}.weight"].transpose(2, 3, 1, 0)
            if (kernel.shape[2], layer.kernel.shape[2]) == COLOURS_OF_FEATURES.shape:
                kernel = np.einsum("yxco,cf->yxfo", kernel, COLOURS_OF_FEATURES)
            layer.set_weights([kernel])


def _convolved(value: Any, width: int, size: int, stride: int, name: str, normalisation: str) -> Any:
    # At a stride of 2, Keras's `same` pads one side more than the other, and PyTorch both alike.
    if stride > 1 and size > 1:
        value = layers.ZeroPadding2D(size // 2)(value)
    padding = "same" if stride == 1 else "valid"
    value = layers.Conv2D(width, size, stride, padding, use_bias=False, kernel_initializer="zeros", name=name)(value)
    return layers.BatchNormalization(momentum=MOMENTUM, epsilon=EPSILON, name=normalisation)(value)
