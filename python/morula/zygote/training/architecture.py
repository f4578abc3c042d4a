"""The two fully convolutional networks of the hierarchy, and their losses."""

from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from morula.networks.training import use_bfloat16
from morula.zygote.network.maps import CLOSE_UP_MAPS, FRAME_MAPS, NESTED

STEM_CHANNELS = 16
"""The first layer sees the most pixels and so costs the most. It is kept narrow."""
LOSS_WEIGHTS = dict.fromkeys(NESTED, 2.0) | {"centres": 4.0, "clear": 0.6, "cleaved": 0.8, "blurred": 0.4}
"""Each map's weight in the loss. Centres cover few cells, so they weigh most."""
FIRST_LOGITS = {"inside": -0.5, "cytoplasm": -1.0, "pronuclei": -3.0, "centres": -5.0, "cleaved": -2.0, "blurred": -3.0}
"""Each map's logit before any training, which says about how rare it is."""


@dataclass(frozen=True)
class ShallowUNet:
    """A U-Net whose way up stops at a quarter of the size: outlines are smooth, and only textures need every pixel."""

    maps: tuple[str, ...]
    channels: tuple[int, ...]
    """The width of each level, at 4, 8, 16... pixels a cell."""
    residual_blocks: tuple[int, ...]
    """The further convolutions of each level."""

    def build(self) -> Any:
        """The Keras model, from a prepared image to a logit for each map."""
        prepared = keras.Input((None, None, 2))
        value, skips = convolved(prepared, STEM_CHANNELS, size=4, stride=2), []
        for channels, depth in zip(self.channels, self.residual_blocks, strict=True):
            value = convolved(value, channels, stride=2)
            for _ in range(depth):
                value = layers.Add()([value, convolved(value, channels)])
            skips.append(value)
        for skip in skips[-2::-1]:
            coarse = layers.UpSampling2D()(convolved(value, skip.shape[-1], size=1))
            value = convolved(layers.Add()([skip, coarse]), skip.shape[-1])
        value = convolved(value, value.shape[-1])
        first = keras.initializers.Constant(np.array([FIRST_LOGITS.get(name, 0.0) for name in self.maps]))
        head = layers.Conv2D(len(self.maps), 1, bias_initializer=first, kernel_initializer="zeros")
        model = keras.Model(prepared, head(value))
        use_bfloat16(model.layers[1:-1])
        return model

    def loss(self, targets: Any, logits: Any) -> Any:
        """Cross-entropy, after each nested part's logit is capped by its parent's. Negative targets are unknown."""
        parts = ops.unstack(logits, axis=-1)
        for child in range(1, sum(name in NESTED for name in self.maps)):
            parts[child] = ops.minimum(parts[child], parts[child - 1])
        logits = ops.stack(parts, axis=-1)
        losses = ops.where(targets < 0, 0.0, ops.softplus(logits) - targets * logits)
        weights = np.array([LOSS_WEIGHTS[name] for name in self.maps], np.float32)
        return ops.sum(losses * weights, axis=-1)


FRAME = ShallowUNet(FRAME_MAPS, channels=(32, 48, 64, 80), residual_blocks=(1, 1, 1, 3))
CLOSE_UP = ShallowUNet(CLOSE_UP_MAPS, channels=(32, 64, 64), residual_blocks=(2, 2, 2))


def convolved(value: Any, channels: int, size: int = 3, stride: int = 1) -> Any:
    """A convolution and ReLU. Normalisation would cost half as much time again, and unsettle tuning on few frames."""
    return layers.Conv2D(channels, size, stride, "same", activation="relu")(value)
