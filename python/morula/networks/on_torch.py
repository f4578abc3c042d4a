"""Networks on a GPU, through PyTorch. They compute in 32 bits, which no input can overflow."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from morula.networks.layers import LEAK, Layer, Sizes

_turn = threading.Lock()
"""One network runs at a time: Apple's GPU cannot be used from two threads, and a card's memory is for one tile."""


def find_device() -> tuple[str, str] | None:
    """Return PyTorch's name for the GPU that it can use, and the name that people know it by."""
    if torch.cuda.is_available():
        return "cuda", torch.cuda.get_device_name()
    return ("mps", "Apple's GPU") if torch.backends.mps.is_available() else None


class TorchNetwork:
    """This network takes batches of images of every size. It raises `MemoryError` if the device has too little."""

    def __init__(self, output: Layer, device: str) -> None:
        self._output, self._device = output, device
        with _turn:
            self._steps = {layer: _step(layer, self._tensor) for layer in output.in_order()[1:]}

    def __call__(self, batch: NDArray[np.float32]) -> NDArray[np.float32]:
        with _turn, torch.inference_mode():
            try:
                found = self._output.evaluate(self._tensor(batch), lambda layer, inputs: self._steps[layer](*inputs))
                result: NDArray[np.float32] = found.cpu().numpy()
                return result
            except RuntimeError as error:
                # Apple's back end has no class of its own for this.
                if "out of memory" in str(error):
                    raise MemoryError(str(error)) from None
                raise

    def _tensor(self, values: NDArray[np.float32]) -> Any:
        return torch.from_numpy(np.require(values, np.float32, ["C", "W"])).to(self._device)


def _step(layer: Layer, tensor: Callable[[NDArray[np.float32]], Any]) -> Callable[..., Any]:
    """Return the layer as a function of its inputs, with its weights on the device."""
    axes = len(layer.spacing)
    step: tuple[Any, ...] = (layer.kind, *layer.settings)
    match step:
        case "convolution", kernel, bias, strides, same:
            return partial(_convolved, tensor(np.moveaxis(kernel, (-1, -2), (0, 1))), tensor(bias), strides, same)
        case "transposed", kernel, bias, strides:
            return partial(
                _transposed_convolution, tensor(np.moveaxis(kernel, (-2, -1), (0, 1))), tensor(bias), strides
            )
        case "scaling", gain, shift:
            gains, shifts = (tensor(values.reshape(-1, *[1] * axes)) for values in (gain, shift))
            return lambda value: value * gains + shifts
        case "padding", before, after:
            return partial(_padded, before, after)
        case ("mean",):
            return partial(torch.mean, dim=tuple(range(2, axes + 2)), keepdim=True)
        case "activation", name:
            return _activation(name)
        case "pooling", size, strides, mean:
            pool = getattr(functional, f"{'avg' if mean else 'max'}_pool{axes}d")
            return partial(pool, kernel_size=size, stride=strides)
        case "upsampling", size, linear:
            return partial(functional.interpolate, scale_factor=size, mode="bilinear" if linear else "nearest")
        case ("concatenation",):
            return lambda *inputs: torch.cat(inputs, 1)
        case ("product",):
            return lambda first, second: first * second
        case _:
            return lambda first, second: first + second


def _convolved(weights: Any, bias: Any, strides: Sizes, same: bool, value: Any) -> Any:
    # Keras pads more after than before where the padding is odd. PyTorch's own padding is even, and saves a copy.
    sizes, window = np.array(value.shape[2:]), np.array(weights.shape[2:])
    total = np.maximum(window - 1 - (sizes - 1) % strides, 0) * same
    if (total % 2).any():
        value = _padded((0,) * len(strides), tuple((total % 2).tolist()), value)
    return getattr(functional, f"conv{len(strides)}d")(value, weights, bias, strides, (total // 2).tolist())


def _transposed_convolution(weights: Any, bias: Any, strides: Sizes, value: Any) -> Any:
    full = getattr(functional, f"conv_transpose{len(strides)}d")(value, weights, bias, strides)
    starts = np.subtract(weights.shape[2:], strides) // 2
    stops = starts + np.multiply(value.shape[2:], strides)
    return full[:, :, *map(slice, starts.tolist(), stops.tolist())]


def _padded(before: Sizes, after: Sizes, value: Any) -> Any:
    return functional.pad(value, [side for pair in zip(before[::-1], after[::-1], strict=True) for side in pair])


def _activation(name: str) -> Callable[..., Any]:
    match name:
        case "leaky_relu":
            return partial(functional.leaky_relu, negative_slope=LEAK)
        case "softmax":
            return partial(functional.softmax, dim=1)
        case _:
            function: Callable[..., Any] = getattr(functional, "silu" if name == "swish" else name)
            return function
