"""Runs a network: on a GPU where that is faster, else on the CPU."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from morula.networks import devices
from morula.networks.layers import Layer, Sizes
from morula.networks.layers import Network as Network


def compile_network(output: Layer, *, exact: bool = False, streams: int = 1, winograd: bool = False) -> Network:
    """The network that ends in a layer. It may use shorter numbers, unless `exact`: that is 32 bits on the CPU.

    Where `streams` networks are to run at once, each takes its share of the cores.

    With `winograd` a 3D network runs in 32 bits on the CPU, and its wide convolutions with half the multiplications.
    The results differ by rounding, and an input's planes must be a multiple of `WINOGRAD_PLANES`.
    """
    network = _compiled(output, exact, count=1, streams=streams, winograd=winograd)
    return lambda voxels: network(voxels[None])[0]


def compile_batches(output: Layer, *, exact: bool = False) -> Network:
    """As `compile_network`, for any number of images at once: inputs and results have a batch axis first."""
    return _compiled(output, exact, -1)


def compile_for_size(output: Layer, size: Sizes) -> Network:
    """As `compile_batches` with `exact`, and faster, for small 2D images that all have one size."""
    from morula.networks.on_openvino import CpuNetwork

    return CpuNetwork(output, exact=True, count=-1, size=size)


def _compiled(output: Layer, exact: bool, count: int, streams: int = 1, winograd: bool = False) -> Network:
    if not output.inputs:
        return lambda batch: batch

    @cache
    def on_cpu() -> Network:
        from morula.networks.on_openvino import CpuNetwork

        return CpuNetwork(output, exact or devices.wants_float32(), count, streams, winograd)

    device = None if exact or winograd else devices.choice().device
    return _on_gpu(output, device, on_cpu) if device else on_cpu()


def _on_gpu(output: Layer, device: str, on_cpu: Callable[[], Network]) -> Network:
    """A tile that does not fit the card, which other programs may be using too, goes to the CPU."""
    from morula.networks.on_torch import TorchNetwork

    network = TorchNetwork(output, device)

    def run(batch: NDArray[np.float32]) -> NDArray[np.float32]:
        try:
            return network(batch)
        except MemoryError:
            return on_cpu()(batch)

    return run


def runs_in_float32() -> bool:
    """Whether networks run on the CPU in 32 bits, even where they may use shorter numbers."""
    if devices.choice().device:
        return False
    from morula.networks.on_openvino import has_short_numbers

    return devices.wants_float32() or not has_short_numbers()
