import numpy as np
import pytest
import tifffile

from morula.images import ArrayVolume
from morula.segment import find_model
from morula.segment.preparation import prepare
from morula.segment.search import detect_at_any_size
from morula.segment.yolk import without_yolk
from morula.segment.zooming import Zoomer

FLY, WORM = (2.03, 0.406, 0.406), (1, 0.44, 0.44)


def detected(image, voxel_size):
    volume, model = ArrayVolume(image), find_model()
    return detect_at_any_size(Zoomer(volume, voxel_size, prepare(volume, voxel_size, model.input), True), model)


def in_yolk(found):
    """The fly's sheet of nuclei lies level, and dips towards the right."""
    z, _, x = ((found.nuclei.centres * found.frame.steps + found.frame.origin) * FLY).T
    return z > 32 + 0.45 * np.maximum(x - 35, 0)


def test_a_fly_loses_the_lumps_of_its_yolk_and_keeps_its_sheet(data):
    frames = [detected(tifffile.imread(path), FLY) for path in sorted(data.glob("fly_movie/*.tif"))]
    before = np.concatenate([in_yolk(found) for found in frames])
    after = np.concatenate([in_yolk(without_yolk(found)) for found in frames])
    assert after.sum() < before.sum() / 2  # The yolk has a few nuclei of its own.
    assert (~after).sum() == (~before).sum() > 60 * len(frames)


@pytest.mark.parametrize("t", [11, 12])
def test_the_yolk_is_not_taken_for_the_background_of_a_zoomed_frame(data, t):
    found = detected(tifffile.imread(data / f"fly_movie/t{t:03}.tif"), FLY)
    assert found.frame.zoom > 1
    assert found.frame.levels.background < 50  # The yolk has about 400.


@pytest.mark.parametrize("glow", [0, 5])
def test_a_worm_keeps_its_deep_nuclei_even_in_an_even_glow(data, glow):
    image = tifffile.imread(data / "worm_movie/images/t140.tif").astype(np.float32)
    found = detected(np.pad(image + glow * image.mean(), ((0, 0), (60, 60), (60, 60))), WORM)
    assert len(without_yolk(found).widths_um) == len(found.widths_um) > 170
