import numpy as np
import pytest

from morula.networks import on_openvino
from morula.networks.on_openvino import CpuNetwork
from morula.networks.winograd import WIDE
from tests.networks.cases import every_kind, noise, small_unet


@pytest.mark.parametrize("layer", [every_kind(3), small_unet(3, channels=WIDE)], ids=["every kind", "wide"])
def test_a_stack_run_as_planes_gives_the_same_numbers(layer, monkeypatch):
    monkeypatch.setattr(on_openvino, "IS_ARM", False)
    whole = CpuNetwork(layer, exact=True, count=1)
    monkeypatch.setattr(on_openvino, "IS_ARM", True)
    planewise = CpuNetwork(layer, exact=True, count=1)
    for shape in ((2, 6, 8), (8, 12, 10)):
        np.testing.assert_allclose(planewise(noise(1, 2, *shape)), whole(noise(1, 2, *shape)), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("winograd", [False, True])
@pytest.mark.parametrize("exact", [False, True])
def test_no_convolution_falls_to_the_reference_code(exact, winograd):
    network = CpuNetwork(small_unet(3, channels=WIDE), exact, count=1, winograd=winograd)
    network(noise(1, 2, 4, 8, 8))
    assert len(network.kernels()) >= 4
    assert [name for name in network.kernels() if "ref" in name] == []
