"""Networks on the CPU, through OpenVINO: in bfloat16 where the processor has it."""

import os
import platform
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.networks.layers import LEAK, Layer, Sizes
from morula.networks.planewise import plane_by_plane
from morula.networks.quiet_openvino import openvino, ops
from morula.networks.winograd import in_phases
from morula.networks.winograd_2d import with_tiles

IS_ARM = platform.machine().lower() in ("arm64", "aarch64")
SELU_ALPHA, SELU_SCALE = 1.67326324, np.float32(1.05070098)


class CpuNetwork:
    """A compiled network for batches of `count` images, or -1 for any; of one 2D `size`, or else of every size."""

    def __init__(
        self, output: Layer, exact: bool, count: int, streams: int = 1, winograd: bool = False, size: Sizes = ()
    ) -> None:
        batch = _input(output, count, size)
        # The tiles are only known to be faster on x86. ARM's library has fewer fast products of stacked matrices.
        if size and not IS_ARM:
            result = output.evaluate(batch, with_tiles(_operation))
        elif IS_ARM and len(output.spacing) == 3 and count == 1:
            result = plane_by_plane(output, batch, _operation)
        else:
            result = in_phases(output, batch, _operation) if winograd else output.evaluate(batch, _operation)
        self._request = _request([result], batch, exact or winograd, streams)

    def __call__(self, batch: NDArray[np.float32]) -> NDArray[np.float32]:
        batch = np.ascontiguousarray(batch)
        result: NDArray[np.float32] = self._request.infer([batch], share_inputs=True, share_outputs=True)[0]
        return result

    def kernels(self) -> list[str]:
        """Return OpenVINO's name for the code that ran each convolution. The slow reference code is `ref`."""
        steps = [step.get_rt_info() for step in self._request.get_compiled_model().get_runtime_model().get_ops()]
        return [step["primitiveType"].value for step in steps if "onvolution" in step["layerType"].value]


def has_short_numbers() -> bool:
    """Whether this processor computes in 16 bits, unless it is told otherwise."""
    return bool(_core().get_property("CPU", "INFERENCE_PRECISION_HINT") != openvino.Type.f32)


def _input(output: Layer, count: int, size: Sizes) -> Any:
    return ops.parameter([count, output.in_order()[0].channels, *(size or [-1] * len(output.spacing))], np.float32)


def _request(results: list[Any], batch: Any, exact: bool, streams: int = 1) -> Any:
    # A worker process is told its share of the cores; 0 is all that the process may use.
    cores = int(share) if (share := os.environ.get("MORULA_THREADS", "")).isdigit() else 0
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        # Pinned, several workers on one machine would all sit on the same cores.
        "ENABLE_CPU_PINNING": False,
        "INFERENCE_NUM_THREADS": cores if streams == 1 else max(1, (cores or os.cpu_count() or 1) // streams),
    }
    if exact:
        settings["INFERENCE_PRECISION_HINT"] = "f32"
    return _core().compile_model(openvino.Model(results, [batch]), "CPU", settings).create_infer_request()


@cache
def _core() -> Any:
    return openvino.Core()


def _operation(layer: Layer, inputs: list[Any]) -> Any:
    value = inputs[0]
    ones, zeros = [1] * len(layer.spacing), [0] * len(layer.spacing)
    axes = np.arange(len(layer.spacing)) + 2
    step: tuple[Any, ...] = (layer.kind, *layer.settings)
    match step:
        case "convolution", kernel, bias, strides, same:
            weights = ops.constant(np.ascontiguousarray(np.moveaxis(kernel, (-1, -2), (0, 1))))
            sums = ops.convolution(value, weights, strides, zeros, zeros, ones, "SAME_UPPER" if same else "VALID")
            return ops.add(sums, ops.constant(bias.reshape(1, -1, *ones)))
        case "transposed", kernel, bias, strides:
            weights = ops.constant(np.ascontiguousarray(np.moveaxis(kernel, (-2, -1), (0, 1))))
            excess = np.subtract(kernel.shape[:-2], strides)
            before, after = (excess // 2).tolist(), (excess - excess // 2).tolist()
            sums = ops.convolution_backprop_data(value, weights, list(strides), None, before, after, ones)
            return ops.add(sums, ops.constant(bias.reshape(1, -1, *ones)))
        case "scaling", gain, shift:
            return ops.add(ops.multiply(value, gain.reshape(1, -1, *ones)), shift.reshape(1, -1, *ones))
        case "padding", before, after:
            return ops.pad(value, np.array([0, 0, *before]), np.array([0, 0, *after]), "constant")
        case ("mean",):
            return ops.reduce_mean(value, axes, keep_dims=True)
        case "activation", name:
            return _activated(value, name)
        case "pooling", size, strides, True:
            return ops.avg_pool(value, strides, zeros, zeros, size, True)
        case "pooling", size, strides, False:
            return ops.max_pool(value, strides, ones, zeros, zeros, size).output(0)
        case "upsampling", size, linear:
            scales = np.array(size, np.float32)
            return ops.interpolate(
                value,
                scales,
                "linear_onnx" if linear else "nearest",
                "scales",
                axes=axes,
                coordinate_transformation_mode="half_pixel" if linear else "asymmetric",
                nearest_mode="floor",
            )
        case ("concatenation",):
            return ops.concat(inputs, 1)
        case ("product",):
            return ops.multiply(*inputs)
        case _:
            return ops.add(*inputs)


def _activated(value: Any, name: str) -> Any:
    match name:
        case "leaky_relu":
            return ops.prelu(value, np.array([LEAK], np.float32))
        case "elu":
            return ops.elu(value, 1.0)
        case "selu":
            return ops.multiply(ops.elu(value, SELU_ALPHA), SELU_SCALE)
        case "gelu":
            return ops.gelu(value, "erf")
        case "softmax":
            return ops.softmax(value, 1)
        case "silu":
            return ops.swish(value)
        case _:
            return getattr(ops, name)(value)
