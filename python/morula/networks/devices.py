"""Whether networks run on a GPU: they do where PyTorch has one that is right and faster in a short trial."""

import os
import platform
import shutil
import sys
import threading
import time
from dataclasses import dataclass
from functools import cache

import numpy as np

from morula.errors import MorulaError
from morula.extras import has_extra, install_line
from morula.networks.layers import Layer, Network

TRIAL_SHAPE = (16, 96, 96)
"""The trial image's shape in voxels. Two cores take about a tenth of a second for it, which is far more than a call to
a GPU costs."""
TRIAL_CHANNELS = 32
TRIAL_REPEATS = 3
"""The trial is run this often, and the fastest run counts: the first run loads the kernels."""
TRIAL_TOLERANCE = 0.05
"""A GPU's output may differ from the CPU's by this share of the highest output. The 16-bit numbers of either side err
by a tenth of this."""

_choosing = threading.Lock()


@dataclass(frozen=True)
class Choice:
    """This says where networks run, and why."""

    device: str | None
    """PyTorch's name for the GPU, or None for the processor."""
    reason: str


def choice() -> Choice:
    """Return the choice, which is made once in each process."""
    with _choosing:
        return _choose()


def wants_float32() -> bool:
    """Return whether the user has asked for 32 bits throughout."""
    return os.environ.get("MORULA_FLOAT32") == "1"


@cache
def _choose() -> Choice:
    wish = os.environ.get("MORULA_GPU", "")
    if wish not in ("", "0", "1"):
        raise MorulaError(f"MORULA_GPU is {wish}. Give 0 for the processor or 1 for the GPU, or leave it unset.")
    if wish == "0":
        return Choice(None, "not used, as MORULA_GPU is 0")
    found = _try_gpu(insist=wish == "1")
    if wish == "1" and found.device is None:
        raise MorulaError(f"MORULA_GPU is 1, but the GPU is {found.reason}")
    return found


def _try_gpu(*, insist: bool) -> Choice:
    # PyTorch takes seconds to import, so it is asked only where there can be a GPU.
    if not (insist or _may_have_gpu()):
        return Choice(None, "not used: there is no NVIDIA driver and no Apple chip")
    if not has_extra("gpu"):
        return Choice(None, f"not used without Morula's extra `gpu`. Install it with: {install_line('gpu')}")
    if wants_float32():
        os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")
    try:
        from morula.networks.on_torch import find_device

        if (found := find_device()) is None:
            return Choice(None, "not used: this PyTorch finds none. Install its build for CUDA, as pytorch.org says")
        device, name = found
        times = _times_faster(device)
    except (ImportError, OSError, RuntimeError, MemoryError) as error:  # Such as a card too old for this PyTorch.
        return Choice(None, f"not used, as it failed a trial: {' '.join(str(error).split())}")
    speed = f"{name}, {times:.2g} times as fast as the processor in a trial"
    return Choice(device, speed) if insist or times > 1 else Choice(None, f"not used: {speed}")


def _may_have_gpu() -> bool:
    return (sys.platform, platform.machine()) == ("darwin", "arm64") or shutil.which("nvidia-smi") is not None


def _times_faster(device: str) -> float:
    from morula.networks.on_openvino import CpuNetwork
    from morula.networks.on_torch import TorchNetwork

    output = _trial_network()
    cpu_seconds, expected = _timed(CpuNetwork(output, wants_float32(), count=1))
    gpu_seconds, found = _timed(TorchNetwork(output, device))
    if not np.abs(found - expected).max() <= TRIAL_TOLERANCE * np.abs(expected).max():
        raise RuntimeError("its numbers differ from the processor's")
    return cpu_seconds / gpu_seconds


def _trial_network() -> Layer:
    """Return a small 3D U-Net, with each operation that the nucleus models have."""
    rng = np.random.default_rng(0)

    def convolved(layer: Layer, channels: int = TRIAL_CHANNELS) -> Layer:
        kernel = rng.normal(size=(3, 3, 3, layer.channels, channels))
        return layer.convolved(kernel / np.sqrt(kernel[..., 0].size), np.zeros(channels))

    top = convolved(convolved(Layer.input(1, 3)).activated("relu")).activated("relu")
    low = convolved(top.pooled((2, 2, 2))).upsampled((2, 2, 2))
    return convolved(convolved(low.joined(top)).plus(top), 1)


def _timed(network: Network) -> tuple[float, np.ndarray]:
    batch = np.random.default_rng(0).standard_normal((1, 1, *TRIAL_SHAPE), np.float32)
    seconds = []
    for _ in range(TRIAL_REPEATS):
        start = time.perf_counter()
        result = network(batch)
        seconds.append(time.perf_counter() - start)
    return min(seconds), result.copy()
