"""Runs a network: on an NVIDIA GPU where TensorFlow has one, else on the CPU."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from morula.extras import has_extra
from morula.networks.layers import Layer

Network = Callable[[NDArray[np.float32]], NDArray[np.float32]]
"""Takes an array of any aligned size, channels first. One thread at a time; a result lasts until the next call."""


def compile_network(output: Layer, *, exact: bool = False, streams: int = 1, winograd: bool = False) -> Network:
    """The network that ends in a layer. It may use shorter numbers, unless `exact`: that is 32 bits on the CPU.

    Where `streams` networks are to run at once, each takes its share of the cores.

    With `winograd` a 3D network runs in 32 bits on the CPU, and its wide convolutions with half the multiplications.
    The results differ by rounding, and an input's planes must be a multiple of `WINOGRAD_PLANES`.
    """
    network = _compiled(output, exact, count=1, streams=streams, winograd=winograd)
    return lambda voxels: network(voxels[None])[0]


def compile_batches(output: Layer, *, exact: bool = False, ceilings: Sequence[float] = ()) -> Network:
    """As `compile_network`, for any number of images at once: inputs and results have a batch axis first.

    With the `ceilings` of its ReLUs, a processor that is good at it computes most of it in 8 bits.
    """
    return _compiled(output, exact, -1, ceilings)


def relu_ceilings(output: Layer, batches: Iterable[NDArray[np.float32]]) -> list[float]:
    """The highest value that each ReLU gives for these batches, which should be as varied as any later input."""
    from morula.networks.on_openvino import relu_peaks

    # A ReLU that gave only zeros has no scale of its own.
    return [float(f"{peak:.3g}") or 1.0 for peak in relu_peaks(output, batches)]


def _compiled(
    output: Layer, exact: bool, count: int, ceilings: Sequence[float] = (), streams: int = 1, winograd: bool = False
) -> Network:
    if not output.inputs:
        return lambda batch: batch
    if not (exact or winograd) and has_gpu():
        from morula.networks.on_tensorflow import compile_for_gpu

        return compile_for_gpu(output)
    from morula.networks.on_openvino import CpuNetwork

    return CpuNetwork(output, exact or wants_float32(), count, ceilings, streams, winograd)


def runs_in_float32() -> bool:
    """Whether networks run on the CPU in 32 bits, even where they may use shorter numbers."""
    if has_gpu():
        return False
    from morula.networks.on_openvino import has_short_numbers

    return wants_float32() or not has_short_numbers()


def wants_float32() -> bool:
    """Whether the user has asked for 32 bits throughout on the CPU."""
    return os.environ.get("MORULA_FLOAT32") == "1"


@cache
def has_gpu() -> bool:
    """Whether networks run on a GPU."""
    # TensorFlow takes seconds to import, so it is asked only where NVIDIA's driver is installed.
    # It has no GPU build for Windows.
    if sys.platform == "win32" or shutil.which("nvidia-smi") is None or not has_extra("train"):
        return False
    # Nearly every tile has a new shape, and tuning for each would take longer than running it.
    os.environ.setdefault("TF_CUDNN_USE_AUTOTUNE", "0")
    from morula.networks.on_tensorflow import find_gpu

    return find_gpu()
