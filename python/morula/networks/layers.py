"""A convolutional network as plain data, in 2D or 3D. Arrays have the channels first, and no batch axis."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

Sizes = tuple[int, ...]
Value = TypeVar("Value")
Activation = Literal[
    "linear", "relu", "leaky_relu", "elu", "selu", "gelu", "swish", "silu", "tanh", "sigmoid", "softplus"
]
"""By their Keras names."""
ACTIVATIONS: tuple[str, ...] = get_args(Activation)
LEAK = 0.2
"""Keras's slope for `leaky_relu`."""


@dataclass(frozen=True, eq=False)
class Layer:
    """One operation, and through its inputs the whole network that leads to it."""

    kind: Literal["input", "convolution", "activation", "pooling", "upsampling", "concatenation", "sum"]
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

    def convolved(self, kernel: NDArray[Any], bias: NDArray[Any], strides: Sizes | None = None) -> "Layer":
        """With zero padding, as Keras's `same`; the kernel's axes are space, channels in, channels out."""
        strides = strides or (1,) * len(self.spacing)
        reach = _sizes(self.reach + np.array(kernel.shape[:-2]) // 2 * self.spacing)
        settings = (kernel.astype(np.float32), bias.astype(np.float32), strides)
        return Layer("convolution", (self,), len(bias), _sizes(np.multiply(self.spacing, strides)), reach, settings)

    def activated(self, name: Activation) -> "Layer":
        """After an activation function."""
        return (
            self if name == "linear" else Layer("activation", (self,), self.channels, self.spacing, self.reach, (name,))
        )

    def pooled(self, size: Sizes) -> "Layer":
        """The maximum of each block."""
        return Layer("pooling", (self,), self.channels, _sizes(np.multiply(self.spacing, size)), self.reach, (size,))

    def upsampled(self, size: Sizes) -> "Layer":
        """Each voxel repeated."""
        spacing = np.floor_divide(self.spacing, size)
        reach = _sizes(np.add(self.reach, self.spacing) - spacing)
        return Layer("upsampling", (self,), self.channels, _sizes(spacing), reach, (size,))

    def joined(self, other: "Layer") -> "Layer":
        """This layer's channels, then the other's."""
        reach = _sizes(np.maximum(self.reach, other.reach))
        return Layer("concatenation", (self, other), self.channels + other.channels, self.spacing, reach)

    def plus(self, other: "Layer") -> "Layer":
        """The sum of two layers."""
        return Layer("sum", (self, other), self.channels, self.spacing, _sizes(np.maximum(self.reach, other.reach)))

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
        """Carry a value from the input through every layer."""
        values: dict[Layer, Value] = {}
        for layer in self.in_order():
            values[layer] = operation(layer, [values[one] for one in layer.inputs]) if layer.inputs else start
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
