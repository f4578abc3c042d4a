"""A convolutional network as plain data, in 2D or 3D. Arrays have the channels first, and no batch axis."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

Sizes = tuple[int, ...]
Network = Callable[[NDArray[np.float32]], NDArray[np.float32]]
"""Takes an array of any aligned size, channels first. One thread at a time; a result lasts until the next call."""
Value = TypeVar("Value")
Activation = Literal[
    "linear", "relu", "leaky_relu", "elu", "selu", "gelu", "swish", "silu", "tanh", "sigmoid", "softplus", "softmax"
]
"""The activation functions, by their Keras names. The softmax is over the channels."""
Kind = Literal[
    "input",
    "convolution",
    "transposed",
    "scaling",
    "activation",
    "padding",
    "pooling",
    "mean",
    "upsampling",
    "concatenation",
    "sum",
    "product",
]
ACTIVATIONS: tuple[str, ...] = get_args(Activation)
LEAK = 0.2
"""Keras's slope for `leaky_relu`."""
WINOGRAD_PLANES = 4
"""Winograd's convolutions give this many planes at once."""


@dataclass(frozen=True, eq=False)
class Layer:
    """One operation, and through its inputs the whole network that leads to it."""

    kind: Kind
    inputs: tuple["Layer", ...]
    channels: int
    spacing: Sizes
    """How many of the network's input voxels one voxel of this layer spans."""
    reach: Sizes
    """How many input voxels beyond that span can change its value."""
    settings: tuple[Any, ...] = ()

    @classmethod
    def input(cls, channels: int, dimensions: int) -> "Layer":
        """The start of a network."""
        return cls("input", (), channels, (1,) * dimensions, (0,) * dimensions)

    def convolved(
        self, kernel: NDArray[Any], bias: NDArray[Any], strides: Sizes | None = None, *, same: bool = True
    ) -> "Layer":
        """This layer convolved with Keras's `same` padding, or with none; the kernel's axes are space, channels in,
        channels out."""
        strides = strides or (1,) * len(self.spacing)
        reach = _sizes(self.reach + np.array(kernel.shape[:-2]) // 2 * self.spacing)
        settings = (kernel.astype(np.float32), bias.astype(np.float32), strides, same)
        return Layer("convolution", (self,), len(bias), _sizes(np.multiply(self.spacing, strides)), reach, settings)

    def upconvolved(self, kernel: NDArray[Any], bias: NDArray[Any], strides: Sizes) -> "Layer":
        """A transposed convolution that makes the image `strides` times larger; the kernel's axes as in `convolved`."""
        spacing = np.floor_divide(self.spacing, strides)
        reach = _sizes(np.add(self.reach, self.spacing) + (np.array(kernel.shape[:-2]) - 1) // 2 * spacing)
        settings = (kernel.astype(np.float32), bias.astype(np.float32), strides)
        return Layer("transposed", (self,), len(bias), _sizes(spacing), reach, settings)

    def scaled(self, gain: NDArray[Any], shift: NDArray[Any]) -> "Layer":
        """Each channel times its gain, plus its shift. A convolution takes this into its own weights."""
        gain, shift = (np.broadcast_to(values, self.channels).astype(np.float32) for values in (gain, shift))
        if self.kind in ("convolution", "transposed"):
            kernel, bias, *rest = self.settings
            return replace(self, settings=(kernel * gain, bias * gain + shift, *rest))
        return self._followed_by("scaling", gain, shift)

    def activated(self, name: Activation) -> "Layer":
        """This layer after an activation function."""
        return self if name == "linear" else self._followed_by("activation", name)

    def padded(self, before: Sizes, after: Sizes) -> "Layer":
        """This layer with zeros around it, for a convolution or pooling that takes them off again."""
        return self._followed_by("padding", before, after)

    def pooled(self, size: Sizes, strides: Sizes | None = None, *, mean: bool = False) -> "Layer":
        """The maximum or mean of each block. Blocks overlap where the strides are less than their size."""
        strides = strides or size
        reach = _sizes(self.reach + np.maximum(np.subtract(size, strides), 0) * self.spacing)
        spacing = _sizes(np.multiply(self.spacing, strides))
        return Layer("pooling", (self,), self.channels, spacing, reach, (size, strides, mean))

    def averaged(self) -> "Layer":
        """One voxel, with each channel's mean over the image. Such a network cannot be run in tiles."""
        return self._followed_by("mean")

    def upsampled(self, size: Sizes, *, linear: bool = False) -> "Layer":
        """Each voxel repeated or, in 2D, interpolated."""
        spacing = np.floor_divide(self.spacing, size)
        reach = _sizes(self.reach + np.multiply(self.spacing, 1 + linear) - spacing)
        return Layer("upsampling", (self,), self.channels, _sizes(spacing), reach, (size, linear))

    def joined(self, other: "Layer") -> "Layer":
        """This layer's channels, then the other's."""
        reach = _sizes(np.maximum(self.reach, other.reach))
        return Layer("concatenation", (self, other), self.channels + other.channels, self.spacing, reach)

    def plus(self, other: "Layer") -> "Layer":
        """The sum of two layers."""
        return Layer("sum", (self, other), self.channels, self.spacing, _sizes(np.maximum(self.reach, other.reach)))

    def times(self, other: "Layer") -> "Layer":
        """The product of two layers, of which one may have a single channel."""
        return replace(self.plus(other), kind="product", channels=max(self.channels, other.channels))

    def _followed_by(self, kind: Kind, *settings: Any) -> "Layer":
        return Layer(kind, (self,), self.channels, self.spacing, self.reach, settings)

    def in_order(self) -> list["Layer"]:
        """Every layer of the network, each after its inputs: the input first and this one last."""
        ordered: dict[Layer, None] = {}

        def visit(layer: Layer) -> None:
            if layer not in ordered:
                for earlier in layer.inputs:
                    visit(earlier)
                ordered[layer] = None

        visit(self)
        return list(ordered)

    def evaluate(self, start: Value, operation: Callable[["Layer", list[Value]], Value]) -> Value:
        """Carry a value from the input through every layer, and let each go after its last use."""
        layers = self.in_order()
        last_users = {one: layer for layer in layers for one in layer.inputs}
        values: dict[Layer, Value] = {}
        for layer in layers:
            values[layer] = operation(layer, [values[one] for one in layer.inputs]) if layer.inputs else start
            values = {one: value for one, value in values.items() if last_users.get(one) is not layer}
        return values[self]

    @property
    def alignment(self) -> Sizes:
        """An input's size, and a tile's place in it, must be multiples of this."""
        return _sizes(np.lcm.reduce([layer.spacing for layer in self.in_order()]))

    @property
    def width(self) -> float:
        """The values for each input voxel: the network's memory is proportional to its widest layer."""
        return max(layer.channels / float(np.prod(layer.spacing)) for layer in self.in_order())


def _sizes(values: NDArray[Any]) -> Sizes:
    return tuple(values.tolist())
