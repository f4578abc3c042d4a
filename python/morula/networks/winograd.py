"""Winograd's F(4,3) along z: four planes of a 3x3x3 convolution from six 3x3 convolutions, in place of twelve.

A stack is held as four phases, of which the k-th has the planes k, k + 4, k + 8 and so on. It stays so from one layer
to the next where it can, because taking it apart and putting it together costs a good part of what is saved.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.networks.layers import WINOGRAD_PLANES, Layer
from morula.networks.quiet_openvino import ops

WIDE = 32
"""Channels in and out. With fewer, the sums around the convolutions take about as long as they save."""
KERNEL_TRANSFORM = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
"""Winograd's transform of a kernel, for the points 0, 1, -1, 2, -2 and infinity."""
ONES, ALONG_Z = [1, 1, 1], (1, 0, 0)


def in_phases(output: Layer, start: Any, operation: Callable[[Layer, list[Any]], Any]) -> Any:
    """Evaluate `output` by Winograd's convolutions, for one stack whose planes are a multiple of `WINOGRAD_PLANES`."""

    @cache
    def is_phased(layer: Layer) -> bool:
        return _source(layer) is not None or (_keeps_planes_apart(layer) and any(map(is_phased, layer.inputs)))

    @cache
    def stack(layer: Layer) -> Any:
        if is_phased(layer):
            return _interleaved(phases(layer))
        return operation(layer, list(map(stack, layer.inputs))) if layer.inputs else start

    @cache
    def phases(layer: Layer) -> list[Any]:
        if not is_phased(layer):
            return [_planes(stack(layer), first, WINOGRAD_PLANES) for first in range(WINOGRAD_PLANES)]
        if (source := _source(layer)) is None:
            return [operation(layer, list(inputs)) for inputs in zip(*map(phases, layer.inputs), strict=True)]
        kernel, bias, _, same = layer.settings
        weights = np.moveaxis(kernel, (-1, -2), (0, 1))
        pads = [0, int(same), int(same)]
        if source.channels < WIDE:
            return _directly(stack(source), weights, bias, pads)
        return _transformed(phases(source), weights, bias, pads)

    return stack(output)


def _source(layer: Layer) -> Layer | None:
    """If this is a 3x3x3 convolution that gives many channels and all the planes: its input, not yet padded."""
    if layer.kind != "convolution" or layer.channels < WIDE or layer.spacing[0] != 1:
        return None
    (kernel, _, strides, same), source = layer.settings, layer.inputs[0]
    if kernel.shape[:-2] != (3, 3, 3) or max(strides) > 1:
        return None
    if same:
        return source
    return source.inputs[0] if source.kind == "padding" and source.settings == (ALONG_Z, ALONG_Z) else None


def _keeps_planes_apart(layer: Layer) -> bool:
    step: tuple[Any, ...] = (layer.kind, *layer.settings)
    match step:
        case "convolution", kernel, _, strides, _:
            return bool(len(kernel) == strides[0] == 1)
        case "pooling", size, strides, _:
            return bool(size[0] == strides[0] == 1)
        case _:
            return layer.kind in ("activation", "scaling", "concatenation", "sum", "product")


def _directly(stack: Any, weights: NDArray[Any], bias: NDArray[Any], pads: list[int]) -> list[Any]:
    padded = _padded(stack, 1, 1)
    return [
        _biased(_convolved(_planes(padded, first, 1), weights, pads, WINOGRAD_PLANES), bias)
        for first in range(WINOGRAD_PLANES)
    ]


def _transformed(phases: list[Any], weights: NDArray[Any], bias: NDArray[Any], pads: list[int]) -> list[Any]:
    # The conversion costs nothing, and gives a pooling's result the operators that it lacks.
    d1, d2, d3, d4 = (ops.convert(phase, np.float32) for phase in phases)
    d0, d5 = _padded(d4, 1, -1), _padded(d1, -1, 1)
    # Each sum is one chain with no shared terms, so that OpenVINO makes it in a single pass over the memory.
    inputs = [
        _times(_times(d2, -5 / 4) + d0, 4) + d4,
        _times(d1 + d2, -4) + d3 + d4,
        _times(d1 - d2, 4) - d3 + d4,
        _times(d3 - d1, 2) - d2 + d4,
        _times(d1 - d3, 2) - d2 + d4,
        _times(_times(d3, -5 / 4) + d1, 4) + d5,
    ]
    kernels = np.einsum("kz,oizyx->koiyx", KERNEL_TRANSFORM, weights)[:, :, :, None]
    m0, m1, m2, m3, m4, m5 = (_convolved(one, kernel, pads) for one, kernel in zip(inputs, kernels, strict=True))
    m1 = _biased(m1, bias)  # It is in each of the four sums once.
    return [
        m1 + m2 + m3 + m4 + m0,
        _times(m3 - m4, 2) + m1 - m2,
        _times(m3 + m4, 4) + m1 + m2,
        _times(m4 - m3, -8) + m1 - m2 + m5,
    ]


def _convolved(value: Any, weights: NDArray[Any], pads: list[int], stride: int = 1) -> Any:
    return ops.convolution(value, np.ascontiguousarray(weights, np.float32), [stride, 1, 1], pads, pads, ONES)


def _biased(value: Any, bias: NDArray[Any]) -> Any:
    return ops.add(value, bias.reshape(1, -1, *ONES))


def _times(value: Any, factor: float) -> Any:
    return ops.multiply(value, np.float32(factor))


def _padded(value: Any, before: int, after: int) -> Any:
    """The value with planes of zeros; a negative number takes planes away."""
    return ops.pad(value, np.array([0, 0, before, 0, 0]), np.array([0, 0, after, 0, 0]), "constant")


def _planes(value: Any, first: int, step: int) -> Any:
    return ops.slice(value, [first], [np.iinfo(np.int32).max], [step], [2])


def _interleaved(phases: list[Any]) -> Any:
    no_crop = np.zeros(5, int)
    return ops.batch_to_space(ops.concat(phases, 0), np.array([1, 1, WINOGRAD_PLANES, 1, 1]), no_crop, no_crop)
