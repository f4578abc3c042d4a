"""Space-to-depth: the same network, with each 2 x 2 cell of pixels packed into channels where its layers are narrow.

A processor computes 16 channels in the time of one, so the U-Net's full-size layers of 4 channels take most of its
time for little of its arithmetic. Packed, they have 16 channels on a quarter of the pixels.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.networks.layers import Layer

CELL = 4
"""Pixels in a cell. Channel `c` of its pixel `p`, counted row by row, becomes channel `p * channels + c`."""
NARROW = 8
"""An enlarging layer with no more channels than these is packed at any level."""
LOWEST = -2.0
"""A number below every value of SELU and ReLU."""


@dataclass(frozen=True)
class _Value:
    layer: Layer
    order: tuple[int, ...] | None = None
    """If packed: where each channel of the usual order is. Joining two layers leaves them out of that order."""


def space_to_depth(network: Layer) -> Layer:
    """A network from `build_network`, whose result has a channel for each pixel of a cell: see `depth_to_space`."""
    return network.evaluate(_Value(network.in_order()[0]), _pack).layer


def depth_to_space(cells: NDArray[Any]) -> NDArray[Any]:
    """The image that a packed network's result stands for."""
    image = np.empty((2 * cells.shape[1], 2 * cells.shape[2]), cells.dtype)
    for place, pixels in enumerate(cells):
        image[place // 2 :: 2, place % 2 :: 2] = pixels
    return image


def _pack(layer: Layer, inputs: list[_Value]) -> _Value:
    first, last = inputs[0], inputs[-1]
    step: tuple[Any, ...] = (layer.kind, *layer.settings)
    match step:
        case "convolution", kernel, bias, _, _ if first.layer.kind == "input":
            # A window of 4 x 4 pixels, which starts one before its cell.
            kernel = _packed_kernel(kernel, 4, 1, 2, lambda window, _, out: window - out)
            return _in_order(first.layer.convolved(kernel, np.tile(bias, CELL), (2, 2)))
        case "convolution", kernel, bias, (1, 1), _ if first.order:
            size = len(kernel)
            kernel = _packed_kernel(kernel, size, 2, 2, lambda window, pixel, out: 2 * window + pixel - out - size // 2)
            return _in_order(_convolved(first, kernel, np.tile(bias, CELL)))
        case "convolution", kernel, bias, (2, 2), _ if first.order:
            return _Value(
                _convolved(first, _packed_kernel(kernel, 2, 2, 1, lambda window, pixel, _: 2 * window + pixel), bias)
            )
        case "transposed", kernel, bias, _ if layer.channels <= NARROW:
            kernel = _packed_kernel(kernel, 2, 1, 2, lambda window, _, out: 2 - 2 * window + out)
            return _in_order(first.layer.padded((1, 1), (0, 0)).convolved(kernel, np.tile(bias, CELL), same=False))
        case "upsampling", _, _ if layer.channels <= NARROW:
            # Its input is the shortcut's convolution, which can as well give each channel four times.
            kernel, bias, *_ = first.layer.settings
            return _in_order(first.layer.inputs[0].convolved(np.tile(kernel, CELL), np.tile(bias, CELL)))
        case "pooling", _, _, False if first.order:
            return _Value(_larger_half(_larger_half(first.layer)))
        case ("concatenation",) if first.order and last.order:
            places = (np.reshape(first.order, (CELL, -1)), np.reshape(last.order, (CELL, -1)) + first.layer.channels)
            return _Value(first.layer.joined(last.layer), tuple(np.hstack(places).ravel().tolist()))
        case ("concatenation",):
            return _Value(_plain(first).joined(_plain(last)))
        case ("sum",):
            return _Value(first.layer.plus(last.layer), first.order)
        case "activation", name:
            return _Value(first.layer.activated(name), first.order)
        case "convolution", kernel, bias, strides, _:
            return _Value(_convolved(first, kernel, bias, strides))
    return _Value(replace(layer, inputs=(first.layer,)))


def _packed_kernel(kernel: NDArray[Any], size: int, ins: int, outs: int, tap: Callable[..., Any]) -> NDArray[Any]:
    """A kernel of `size` cells, from `ins` pixels a side to `outs`.

    Along an axis, `tap` gives the old kernel's place for a place in the window, an input pixel and an output pixel.
    """
    taps = tap(*np.indices((size, ins, outs)))[..., None] == np.arange(len(kernel))
    packed = np.einsum("yaps,xbqt,stio->yxabipqo", taps, taps, kernel, optimize=False)
    return np.reshape(packed, (size, size, ins**2 * kernel.shape[2], outs**2 * kernel.shape[3]))


def _in_order(layer: Layer) -> _Value:
    return _Value(layer, tuple(range(layer.channels)))


def _convolved(value: _Value, kernel: NDArray[Any], bias: NDArray[Any], strides: tuple[int, ...] = (1, 1)) -> Layer:
    layer = value.layer
    if value.order:
        kernel = kernel[:, :, np.argsort(value.order)]
    elif layer.kind == "convolution" and len(layer.settings[0]) == len(kernel) == 1:
        earlier, shift, *_ = layer.settings
        layer, kernel, bias = layer.inputs[0], earlier @ kernel, shift @ kernel[0, 0] + bias
    return layer.convolved(kernel, bias, strides)


def _larger_half(layer: Layer) -> Layer:
    """The maximum of the two halves of the channels, as `b + relu(a - b)`; `b` passes the ReLU above `LOWEST`."""
    one = np.eye(half := layer.channels // 2)
    kernel = np.block([[one, 0 * one], [-one, one]])[None, None]
    parts = _convolved(_Value(layer), kernel, np.repeat([0, -LOWEST], half)).activated("relu")
    return parts.convolved(np.vstack([one, one])[None, None], np.full(half, LOWEST))


def _plain(value: _Value) -> Layer:
    if not value.order:
        return value.layer
    channels = value.layer.channels
    kernel = np.eye(channels).reshape(2, 2, channels // CELL, channels).swapaxes(-1, -2)
    return value.layer.upconvolved(kernel, np.zeros(channels // CELL), (2, 2))
