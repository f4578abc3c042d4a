"""A 3D network as 2D operations, with the planes of the stack as their batch.

On ARM, OpenVINO has optimised kernels for 2D convolutions alone: a 3D one falls to its plain reference code.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from morula.networks.layers import Layer
from morula.networks.quiet_openvino import ops

Operation = Callable[[Layer, list[Any]], Any]


def plane_by_plane(output: Layer, start: Any, operation: Operation) -> Any:
    """Do as `output.evaluate` does, for one stack."""
    return _as_stack(output.evaluate(_as_planes(start), partial(_on_planes, operation)))


def _on_planes(operation: Operation, layer: Layer, inputs: list[Any]) -> Any:
    def flat(value: Any, *settings: Any) -> Any:
        return operation(replace(layer, spacing=layer.spacing[1:], settings=settings), [value, *inputs[1:]])

    step: tuple[Any, ...] = (layer.kind, *layer.settings)
    match step:
        case "convolution", kernel, bias, strides, same:
            excess = max(len(kernel) - strides[0], 0) * same
            # One convolution for each plane of the kernel: joining the planes as channels would triple the memory.
            shifted = _shifted(_padded(inputs[0], excess // 2, excess - excess // 2), len(kernel), strides[0])
            parts = [flat(value, kernel[z], bias * (z == 0), strides[1:], same) for z, value in enumerate(shifted)]
            return reduce(ops.add, parts)
        case "pooling", size, strides, mean:
            parts = _shifted(flat(inputs[0], size[1:], strides[1:], mean), size[0], strides[0])
            return ops.divide(reduce(ops.add, parts), np.float32(size[0])) if mean else reduce(ops.maximum, parts)
        case "padding", before, after:
            return _padded(flat(inputs[0], before[1:], after[1:]), before[0], after[0])
        case "upsampling", size, False:
            return flat(_repeated(inputs[0], size[0], layer.channels), size[1:], False)
        case "scaling" | "activation" | "concatenation" | "sum" | "product", *settings:
            return flat(inputs[0], *settings)
        case _:
            return _as_planes(operation(layer, [_as_stack(value) for value in inputs]))


def _shifted(value: Any, window: int, stride: int) -> list[Any]:
    """Return, for each place in a window that slides along z, the planes that pass it."""
    if window == stride == 1:
        return [value]
    stops = [*range(1 - window, 0), np.iinfo(np.int32).max]
    return [ops.slice(value, [first], [stop], [stride], [0]) for first, stop in enumerate(stops)]


def _padded(value: Any, before: int, after: int) -> Any:
    if not (before or after):
        return value
    return ops.pad(value, np.array([before, 0, 0, 0]), np.array([after, 0, 0, 0]), "constant")


def _repeated(value: Any, times: int, channels: int) -> Any:
    if times == 1:
        return value
    return ops.reshape(ops.concat([value] * times, 1), [-1, channels, 0, 0], special_zero=True)


def _as_planes(stack: Any) -> Any:
    return ops.transpose(ops.squeeze(stack, [0]), [1, 0, 2, 3])


def _as_stack(planes: Any) -> Any:
    return ops.unsqueeze(ops.transpose(planes, [1, 0, 2, 3]), [0])
