import numpy as np
import pytest

from morula.networks import on_openvino
from morula.networks.layers import Layer
from morula.networks.runtime import compile_batches, compile_for_size
from morula.networks.winograd_2d import WIDE


@pytest.mark.parametrize("size", [(3, 3), (1, 2), (6, 12), (7, 5), (17, 9)])
def test_tiles_give_the_plain_convolution_for_any_batch(size, monkeypatch):
    monkeypatch.setattr(on_openvino, "IS_ARM", False)
    rng = np.random.default_rng(0)
    kernel = rng.standard_normal((3, 3, WIDE, WIDE + 2)) / np.sqrt(9 * WIDE)
    layer = Layer.input(WIDE, 2).convolved(kernel, rng.standard_normal(WIDE + 2))
    tiled, plain = compile_for_size(layer, size), compile_batches(layer, exact=True)
    for count in (1, 5):
        batch = rng.standard_normal((count, WIDE, *size), np.float32)
        np.testing.assert_allclose(tiled(batch), plain(batch), atol=1e-4)


@pytest.mark.parametrize("is_arm", [False, True])
def test_arm_keeps_its_own_convolution(is_arm, monkeypatch):
    monkeypatch.setattr(on_openvino, "IS_ARM", is_arm)
    network = compile_for_size(Layer.input(WIDE, 2).convolved(np.ones((3, 3, WIDE, WIDE)), np.zeros(WIDE)), (3, 3))
    assert network(np.ones((1, WIDE, 3, 3), np.float32))[0, 0, 1, 1] == pytest.approx(9 * WIDE, rel=1e-4)
    assert bool(network.kernels()) == is_arm
