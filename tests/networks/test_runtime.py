import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage

from morula.networks import runtime
from morula.networks.boxes import Mask, relative, whole
from morula.networks.layers import ACTIVATIONS, Layer
from morula.networks.tiles import Tiler
from morula.networks.winograd import WIDE


def small_unet(axes, activation="relu", channels=4):
    rng = np.random.default_rng(0)

    def convolved(layer, size=3, strides=None):
        kernel = rng.normal(0, 0.8 / channels, (*[size] * axes, layer.channels, channels))
        return layer.convolved(kernel, rng.normal(size=channels), strides)

    top = convolved(Layer.input(2, axes)).activated(activation)
    low = convolved(top.pooled((2,) * axes)).plus(convolved(top, 2, (2,) * axes))
    return convolved(low.upsampled((2,) * axes).joined(top))


def noise(*shape):
    return np.random.default_rng(1).standard_normal(shape, np.float32)


def test_a_convolution_is_a_correlation_with_zero_padding():
    kernel, image = noise(3, 5, 1, 1), noise(1, 9, 11)
    found = runtime.compile_network(Layer.input(1, 2).convolved(kernel, np.ones(1)), exact=True)(image)
    assert np.allclose(found[0], ndimage.correlate(image[0], kernel[..., 0, 0], mode="constant") + 1, atol=1e-5)


@pytest.mark.parametrize("shape", [(60, 50), (24, 30, 26)])
def test_tiles_with_the_networks_reach_give_the_untiled_result(shape):
    layer, image = small_unet(len(shape)), noise(2, *shape)
    network = runtime.compile_network(layer, exact=True)
    expected = network(image).copy()
    tiler = Tiler(layer.reach, layer.alignment, image[0].size // 2)
    tiles = list(tiler.cover(Mask.whole(shape, (1,) * len(shape)), whole(shape), whole(shape)))
    assert len(tiles) > 2
    for tile in tiles:
        found = network(image[:, *tile.outer])[:, *relative(tile.core, tile.outer)]
        assert np.allclose(found, expected[:, *tile.core], atol=1e-4)


@pytest.mark.parametrize("planes", [4, 12])
def test_winograds_convolutions_give_the_same_numbers(planes):
    layer, image = small_unet(3, channels=WIDE).activated("relu").pooled((1, 2, 2)), noise(2, planes, 12, 16)
    kernel = noise(3, 3, 3, WIDE, WIDE) / WIDE
    layer = layer.padded((1, 0, 0), (1, 0, 0)).convolved(kernel, noise(WIDE), same=False)
    found, expected = (runtime.compile_network(layer, exact=True, winograd=on)(image) for on in (True, False))
    assert np.allclose(found, expected, atol=1e-4)
    assert not np.array_equal(found, expected)


@pytest.mark.parametrize(("axes", "activation"), [(3, "relu"), *((2, name) for name in ACTIVATIONS)])
def test_the_graph_for_a_gpu_gives_the_same_numbers(axes, activation, monkeypatch):
    layer, image = small_unet(axes, activation), noise(2, *[8, 12, 10][:axes])
    on_cpu = runtime.compile_network(layer, exact=True)(image)
    monkeypatch.setattr(runtime, "has_gpu", lambda: True)
    assert np.allclose(runtime.compile_network(layer)(image), on_cpu, atol=2e-2)


def test_a_cpu_run_loads_neither_telemetry_nor_tensorflow():
    script = """
import shutil, sys
shutil.which = lambda name: None
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "urllib.Request", "subprocess.Popen", "os.fork"):
        print(event, flush=True)
        raise PermissionError(event)
sys.addaudithook(refuse)
import numpy
from morula.networks.layers import Layer
from morula.networks.runtime import compile_network
compile_network(Layer.input(1, 2).pooled((2, 2)))(numpy.ones((1, 4, 4), "f"))
print([name for name, module in sys.modules.items() if module and name.startswith(("openvino_tele", "tensorflow"))])
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"
