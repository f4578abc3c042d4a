import time

import numpy as np
import pytest

from morula import MorulaError
from morula.networks import devices, runtime
from morula.networks.layers import ACTIVATIONS, Layer
from morula.networks.on_openvino import CpuNetwork
from tests.networks.cases import every_kind, noise, small_unet
from tests.networks.devices import use_torch

torch = pytest.importorskip("torch")
on_torch = pytest.importorskip("morula.networks.on_torch")


@pytest.mark.parametrize(
    "layer",
    [every_kind(2), every_kind(3), *(small_unet(2, name) for name in ACTIVATIONS)],
    ids=["2D", "3D", *ACTIVATIONS],
)
def test_pytorch_gives_the_numbers_of_the_cpu(layer, monkeypatch):
    use_torch(monkeypatch)
    on_cpu, on_gpu = runtime.compile_batches(layer, exact=True), runtime.compile_batches(layer)
    for count, sizes in ((1, [8, 12, 10]), (3, [6, 4, 14])):
        batch = noise(count, 2, *sizes[: len(layer.spacing)])
        np.testing.assert_allclose(on_gpu(batch), on_cpu(batch), atol=1e-4, rtol=1e-4)


def test_a_strided_convolution_of_an_odd_size_is_padded_as_on_the_cpu(monkeypatch):
    use_torch(monkeypatch)
    layer, image = Layer.input(1, 2).convolved(noise(3, 4, 1, 2), noise(2), (2, 3)), noise(1, 7, 11)
    found, expected = (runtime.compile_network(layer, exact=exact)(image) for exact in (False, True))
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_tile_that_does_not_fit_the_card_runs_on_the_cpu(monkeypatch):
    def full(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    use_torch(monkeypatch)
    monkeypatch.setenv("MORULA_FLOAT32", "1")
    monkeypatch.setattr(on_torch.functional, "conv2d", full)
    layer, image = small_unet(2), noise(2, 8, 8)
    assert np.array_equal(runtime.compile_network(layer)(image), runtime.compile_network(layer, exact=True)(image))


@pytest.fixture
def card(monkeypatch):
    """PyTorch's CPU stands in for a card, in a small trial."""
    monkeypatch.delenv("MORULA_GPU", raising=False)
    monkeypatch.setattr(devices, "_choose", devices._choose.__wrapped__)
    monkeypatch.setattr(devices, "_may_have_gpu", lambda: True)
    monkeypatch.setattr(devices, "TRIAL_SHAPE", (2, 4, 4))
    monkeypatch.setattr(on_torch, "find_device", lambda: ("cpu", "Card 9000"))


def slow_down(monkeypatch, network):
    """Each run of this back end takes an hour by the trial's clock."""
    run, clock, hours = network.__call__, time.perf_counter, []
    monkeypatch.setattr(network, "__call__", lambda *given: hours.append(3600) or run(*given))
    monkeypatch.setattr(time, "perf_counter", lambda: clock() + sum(hours))


@pytest.mark.parametrize(
    ("slower", "wish", "device"),
    [("processor", "", "cpu"), ("card", "", None), ("card", "1", "cpu"), ("processor", "0", None)],
)
def test_the_faster_is_chosen_unless_the_user_has_a_wish(card, monkeypatch, slower, wish, device):
    slow_down(monkeypatch, CpuNetwork if slower == "processor" else on_torch.TorchNetwork)
    monkeypatch.setenv("MORULA_GPU", wish)
    assert devices.choice().device == device


def too_old(*_):
    raise RuntimeError("CUDA error: no kernel image is available\nfor execution on the device")


@pytest.mark.parametrize(
    ("owner", "name", "value", "reason"),
    [
        (devices, "has_extra", lambda _: False, "pip install"),
        (on_torch, "find_device", lambda: None, "build for CUDA"),
        (on_torch.functional, "conv3d", too_old, "no kernel image is available for execution"),
        (on_torch.functional, "relu", torch.abs, "its numbers differ"),
        (on_torch.functional, "relu", lambda value: value * torch.nan, "its numbers differ"),
    ],
)
def test_a_card_that_cannot_be_used_is_left_alone_with_the_reason(card, monkeypatch, owner, name, value, reason):
    slow_down(monkeypatch, CpuNetwork)
    monkeypatch.setattr(owner, name, value)
    assert devices.choice().device is None
    assert reason in devices.choice().reason
    monkeypatch.setenv("MORULA_GPU", "1")
    with pytest.raises(MorulaError, match=reason):
        devices.choice()
