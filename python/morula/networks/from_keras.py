"""From a Keras 3 functional model to a `Layer` graph, through a description that needs no Keras to read."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.networks.layers import ACTIVATIONS, LEAK, Layer

SETTINGS = (
    *("activation", "batch_shape", "center", "dilation_rate", "epsilon", "groups", "interpolation", "max_value"),
    *("negative_slope", "offset", "padding", "pool_size", "scale", "size", "strides"),
)
"""The entries of a Keras layer's configuration that change what it computes after training."""


@dataclass(frozen=True)
class Step:
    """A Keras layer as plain data."""

    kind: str
    """The name of its class."""
    inputs: list[int]
    """Places of earlier steps."""
    settings: dict[str, Any]
    weights: list[NDArray[Any]]


def describe(model: Any) -> tuple[list[Step], int]:
    """A step for each layer, and the place of the first output. Each layer is used once, and none is a model."""
    places = {id(layer.output): place for place, layer in enumerate(model.layers)}
    steps = []
    for layer in model.layers:
        inputs = layer.input if isinstance(layer.input, list | tuple) else [layer.input]
        settings = {name: value for name, value in layer.get_config().items() if name in SETTINGS}
        steps.append(Step(type(layer).__name__, [places[id(one)] for one in inputs], settings, layer.get_weights()))
    return steps, places[id(model.outputs[0])]


def layers_of(model: Any) -> Layer:
    """The network that leads to a model's first output."""
    return assemble(*describe(model))


def assemble(steps: list[Step], output: int) -> Layer:
    """The network that leads to a step. Steps that it does not need, such as heads for training, may be of any kind."""
    needed = {output}
    for place in range(output, -1, -1):
        needed.update(steps[place].inputs if place in needed else ())
    layers: dict[int, Layer] = {}
    for place in sorted(needed):
        layer = _layer(steps[place], [layers[earlier] for earlier in steps[place].inputs])
        if (activation := steps[place].settings.get("activation", "linear")) not in ACTIVATIONS:
            raise ValueError(f"The activation {activation} cannot be run.")
        layers[place] = layer.activated(activation)
    return layers[output]


def _layer(step: Step, inputs: list[Layer]) -> Layer:
    kind = step.kind.replace("2D", "").replace("3D", "")
    if not inputs:
        return Layer.input(step.settings["batch_shape"][-1], len(step.settings["batch_shape"]) - 2)
    layer = inputs[0]
    match kind, step.settings:
        case "Conv", {"strides": strides, "padding": padding, "groups": 1, "dilation_rate": [1, 1] | [1, 1, 1]}:
            return layer.convolved(*_with_bias(*step.weights), tuple(strides), same=padding == "same")
        case "ConvTranspose", {"strides": strides, "padding": "same"}:
            return layer.upconvolved(*_with_bias(step.weights[0].swapaxes(-1, -2), *step.weights[1:]), tuple(strides))
        case "Dense", _:
            return layer.convolved(*_with_bias(step.weights[0][(None,) * len(layer.spacing)], *step.weights[1:]))
        case "BatchNormalization", {"epsilon": epsilon, "scale": True, "center": True}:
            gain, shift, mean, variance = step.weights
            factor = gain / np.sqrt(variance + epsilon)
            return layer.scaled(factor, shift - mean * factor)
        case "Rescaling", {"scale": scale, "offset": offset}:
            return layer.scaled(np.array(scale), np.array(offset))
        case "ReLU", {"max_value": None, "negative_slope": 0}:
            return layer.activated("relu")
        case "LeakyReLU", {"negative_slope": slope} if slope == LEAK:
            return layer.activated("leaky_relu")
        case "Softmax", _:
            return layer.activated("softmax")
        case "ZeroPadding", {"padding": padding}:
            return layer.padded(*zip(*padding, strict=True))
        case "MaxPooling" | "AveragePooling", {"pool_size": size, "strides": strides, "padding": padding} if (
            padding == "valid" or size == strides
        ):
            return layer.pooled(tuple(size), tuple(strides), mean=kind == "AveragePooling")
        case "GlobalAveragePooling", _:
            return layer.averaged()
        case "UpSampling", {"size": size} if step.settings.get("interpolation") in (None, "nearest", "bilinear"):
            return layer.upsampled(tuple(size), linear=step.settings.get("interpolation") == "bilinear")
        case "Concatenate" | "Add" | "Multiply", _:
            return reduce({"Concatenate": Layer.joined, "Add": Layer.plus, "Multiply": Layer.times}[kind], inputs)
        case "Activation" | "Dropout" | "SpatialDropout" | "Identity", _:
            return layer
    raise ValueError(f"A {step.kind} layer with {step.settings} cannot be run.")


def _with_bias(kernel: NDArray[Any], bias: NDArray[Any] | None = None) -> tuple[NDArray[Any], NDArray[Any]]:
    return kernel, np.zeros(kernel.shape[-1]) if bias is None else bias
