import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage

from morula.networks import runtime
from morula.networks.boxes import BrickMask, full_box, relative
from morula.networks.layers import Layer
from morula.networks.tiles import Tiler
from morula.networks.winograd import WIDE
from tests.networks.cases import noise, small_unet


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
    tiles = list(tiler.cover(BrickMask.full(shape, (1,) * len(shape)), full_box(shape), full_box(shape)))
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


def test_a_cpu_run_loads_neither_telemetry_nor_tensorflow():
    script = """
import os, sys
os.environ["MORULA_GPU"] = "0"
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "urllib.Request", "subprocess.Popen", "os.fork"):
        print(event, flush=True)
        raise PermissionError(event)
sys.addaudithook(refuse)
import numpy
from morula.networks.layers import Layer
from morula.networks.runtime import compile_network
compile_network(Layer.input(1, 2).pooled((2, 2)))(numpy.ones((1, 4, 4), "f"))
print([name for name in ("openvino_telemetry", "tensorflow", "torch") if sys.modules.get(name)])
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"
