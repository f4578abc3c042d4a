"""The residual U-Net of Matula and colleagues, and its loss. Importing this imports TensorFlow.

It trains in float32: TensorFlow's SELU is so slow in bfloat16 that a step takes longer.
"""

from typing import Any

import keras
from keras import layers, ops

from morula.cartilage.card import Architecture

STEM_FILTERS = 4
"""The filters at full size. They double with each level."""
LOSS_WEIGHTS = (0.37, 0.2, 0.15, 0.12, 0.08, 0.05, 0.03)
"""The weights of the output, then of the extra heads from the shallowest to the deepest."""
DICE_SMOOTHING_PX = 1.0
"""The paper adds this to both sides of the fraction, so that an empty batch has a Dice."""
LEAST_STRUCTURE = 0.002
"""A share of the pixels, which keeps the cross-entropy of a batch without structure in bounds."""


def build_network(architecture: Architecture) -> Any:
    """The Keras model, from standardised slices to probabilities.

    The first output is the result; the others only help training.
    """
    blocks = _ResidualBlocks(architecture)
    image = keras.Input((None, None, 1 + 2 * architecture.neighbours))
    # Four filters cannot hold both a slice's detail and what its neighbours add.
    skips = [blocks.activated(blocks.convolution(image, STEM_FILTERS * (2 if architecture.neighbours else 1)))]
    for level in range(1, architecture.depth + 1):
        skips.append(blocks.down(skips[-1], STEM_FILTERS << level))
    features = blocks.flat(skips.pop(), STEM_FILTERS << architecture.depth)
    supervised = []
    for level in reversed(range(architecture.depth)):
        supervised.append(features)
        features = layers.Concatenate()([blocks.up(features, STEM_FILTERS << level), skips.pop()])
    features = blocks.flat(blocks.flat(features, STEM_FILTERS), STEM_FILTERS)
    outputs = [blocks.head(features, 3)]
    if architecture.deep_supervision:
        outputs += [blocks.head(deeper, 1) for deeper in reversed(supervised)]
    return keras.Model(image, outputs)


def losses(outputs: int, cross_entropy: float) -> list[Any]:
    """A weighted loss for each of a network's outputs: Dice, and so much of the cross-entropy."""
    weights = LOSS_WEIGHTS[:outputs]
    return [_loss(2**level, weight / sum(weights), cross_entropy) for level, weight in enumerate(weights)]


def _loss(scale: int, weight: float, cross_entropy: float) -> Any:
    """One head's loss: 1 - Dice + `cross_entropy` times the cross-entropy, over the whole batch.

    A target's two channels are the mask, and where the mask is known.
    """

    def loss(target: Any, probability: Any) -> Any:
        # Summing the target over blocks gives the same loss as enlarging the head's output, for less work.
        sums = ops.average_pool(target, scale) * scale**2 if scale > 1 else target
        mask, known = sums[..., :1], sums[..., 1:]
        shared, both = ops.sum(mask * probability), ops.sum(mask + known * probability)
        dice = (2 * shared + DICE_SMOOTHING_PX) / (both + DICE_SMOOTHING_PX)
        # For each pixel of the structure, so that it keeps its weight beside Dice however thin that is.
        surprise = ops.sum(known * ops.binary_crossentropy(mask / ops.maximum(known, 1), probability))
        surprise /= ops.sum(mask) + LEAST_STRUCTURE * ops.sum(known) + DICE_SMOOTHING_PX
        return weight * (1 - dice + cross_entropy * surprise)

    return loss


class _ResidualBlocks:
    """The paper's three kinds of block: two convolutions, and a shortcut past them."""

    def __init__(self, architecture: Architecture) -> None:
        self._residual, self._convolved_shortcuts = architecture.residual, architecture.convolved_shortcuts
        self._activation, self._initialiser = ("selu", "lecun_normal") if architecture.selu else ("relu", "he_normal")

    def down(self, features: Any, filters: int) -> Any:
        path = self.convolution(self.activated(self.convolution(features, filters)), filters, strides=2)
        if self._residual:
            path = layers.Add()([path, self.convolution(layers.MaxPooling2D()(features), filters, 1)])
        return self.activated(path)

    def flat(self, features: Any, filters: int) -> Any:
        path = self.convolution(self.activated(self.convolution(features, filters)), filters)
        if self._residual:
            is_plain = features.shape[-1] == filters and not self._convolved_shortcuts
            shortcut = features if is_plain else self.convolution(features, filters, 1)
            path = layers.Add()([path, shortcut])
        return self.activated(path)

    def up(self, features: Any, filters: int) -> Any:
        enlarge = layers.Conv2DTranspose(filters, 3, 2, "same", kernel_initializer=self._initialiser)
        path = enlarge(self.activated(self.convolution(features, filters)))
        if self._residual:
            # A 1x1 convolution gives the same before the enlarging as after it, on a quarter of the pixels.
            path = layers.Add()([path, layers.UpSampling2D()(self.convolution(features, filters, 1))])
        return self.activated(path)

    def head(self, features: Any, size: int) -> Any:
        return layers.Activation("sigmoid")(self.convolution(features, 1, size))

    def convolution(self, features: Any, filters: int, size: int = 3, strides: int = 1) -> Any:
        return layers.Conv2D(filters, size, strides, "same", kernel_initializer=self._initialiser)(features)

    def activated(self, features: Any) -> Any:
        return layers.Activation(self._activation)(features)
