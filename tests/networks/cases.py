"""Small networks with random weights."""

import numpy as np

from morula.networks.layers import Layer


def small_unet(axes, activation="relu", channels=4):
    rng = np.random.default_rng(0)

    def convolved(layer, size=3, strides=None):
        kernel = rng.normal(0, 0.8 / channels, (*[size] * axes, layer.channels, channels))
        return layer.convolved(kernel, rng.normal(size=channels), strides)

    top = convolved(Layer.input(2, axes)).activated(activation)
    low = convolved(top.pooled((2,) * axes)).plus(convolved(top, 2, (2,) * axes))
    return convolved(low.upsampled((2,) * axes).joined(top))


def noise(*shape):
    return np.random.default_rng(1).standard_normal(shape, np.float32)


def every_kind(axes):
    """A network with each kind of layer, with windows that are even, odd, overlapping and unlike along each axis."""
    twos, uneven = (2,) * axes, (3, 2, 5)[:axes]
    top = small_unet(axes).activated("relu").scaled(noise(4), noise(4)[::-1])
    low = top.convolved(noise(*uneven, 4, 3) / 9, noise(3), twos).padded((1, 0, 2)[:axes], (1, 1, 2)[:axes])
    low = low.pooled(uneven, (1,) * axes).activated("softmax")
    top = top.padded(twos, (0,) * axes).convolved(noise(*[3] * axes, 4, 3) / 9, noise(3), same=False)
    low = low.joined(top.pooled(twos, mean=True)).upconvolved(noise(*[3] * axes, 6, 3) / 9, noise(3), twos)
    return low.times(top.averaged()).plus(top.pooled(twos).upsampled(twos, linear=axes == 2))
