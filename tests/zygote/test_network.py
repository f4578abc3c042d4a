import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from benchmarks.zygote_cases import simulate_movie
from morula.errors import MorulaError
from morula.zygote.network import MAPS, Maps, load_segmenter
from morula.zygote.network.close_up import CloseUp
from morula.zygote.network.maps import NESTED
from morula.zygote.network.preparation import PIXEL_UM, bilateral, prepare
from morula.zygote.training.examples import in_cells


@pytest.fixture(scope="module")
def segment():
    return load_segmenter()


@pytest.fixture(scope="module")
def frame():
    return simulate_movie(5, 2)[1]


def pixels_in(maps, name):
    return maps.sample(name, *np.indices(maps.shape)) > 0


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def test_the_bilateral_filter_calms_noise_and_keeps_an_edge():
    clean = np.repeat([[0.5] * 20 + [1.0] * 20], 40, axis=0).astype(np.float32)
    noise = np.random.default_rng(0).normal(0, 0.01, clean.shape).astype(np.float32)
    assert (bilateral(clean + noise) - clean).std() < 0.6 * noise.std()
    assert np.abs(bilateral(clean) - clean).max() < 1e-6


@given(st.floats(1e-3, 1e3))
def test_preparation_does_not_depend_on_exposure(gain):
    plane = np.random.default_rng(0).uniform(50, 200, (50, 70)).astype(np.float32)
    assert prepare(plane).shape == (2, 64, 96)
    np.testing.assert_allclose(prepare(plane * np.float32(gain)), prepare(plane), atol=1e-3)


@given(st.floats(1.5, 9), st.integers(0, 9), st.integers(0, 9))
def test_a_map_s_cell_is_read_at_the_middle_of_its_pixels(step, row, column):
    maps = Maps(np.random.default_rng(0).normal(size=(len(MAPS), 10, 10)).astype(np.float32), step, (90, 90))
    y, x = (np.array([[row], [column]]) + 0.5) * step - 0.5
    assert maps.sample("inside", y, x)[0] == pytest.approx(maps.logits[MAPS.index("inside"), row, column], abs=1e-4)


@given(st.floats(0, 6.3), st.floats(110, 140))
def test_a_close_up_is_pasted_back_where_it_was_cut(angle, place):
    close_up = CloseUp(complex(place, 128), complex(np.exp(1j * angle)))
    ramp = (np.indices((256, 256)).T @ (1, 0.3)).astype(np.float32)
    back = close_up.pasted(in_cells(close_up.cut(ramp)), (64, 64), 0)
    np.testing.assert_allclose(back[24:40, 24:40], in_cells(ramp)[24:40, 24:40], atol=0.7)


def test_the_close_up_turns_with_the_light(frame):
    turns = []
    for quarters in range(4):
        image, depth = (np.rot90(one, quarters).astype(np.float32) for one in (frame.image, frame.depths["cytoplasm"]))
        turns.append(CloseUp.of(prepare(image), in_cells(depth) > 0).turn * 1j**quarters)
    np.testing.assert_allclose(turns, turns[0], atol=0.1)


@pytest.mark.parametrize(
    ("size", "dtype", "gain"), [(500, np.uint8, 1), (801, np.uint16, 16), (377, np.float32, 0.004)]
)
def test_the_bundled_model_finds_nested_parts_in_any_camera_s_frame(segment, frame, size, dtype, gain):
    def resized(plane):
        return np.asarray(Image.fromarray(plane.astype(np.float32)).resize((size, size), Image.Resampling.BILINEAR))

    maps = segment((resized(frame.image) * gain).astype(dtype), PIXEL_UM * 500 / size)
    for name, least in zip(NESTED, (0.95, 0.95, 0.97, 0.8), strict=True):
        assert iou(pixels_in(maps, name), resized(frame.depths[name]) > 0) > least
    for outer, inner in itertools.pairwise(NESTED):
        assert (maps.coarse(inner) <= maps.coarse(outer)).all()


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_frame_has_no_embryo(segment, level):
    assert segment(np.full((300, 411), level, np.uint8), PIXEL_UM).coarse("cytoplasm").max() < 0.5


@pytest.mark.parametrize("pixel_um", [0, -1, 0.01, 57.2, float("nan")])
def test_an_impossible_pixel_size_is_refused(segment, frame, pixel_um):
    with pytest.raises(MorulaError, match="Check the pixel size"):
        segment(frame.image, pixel_um)


def test_a_real_frame_gives_the_same_parts_however_it_is_turned(segment, data):
    image = np.asarray(Image.open(next((data / "zygote" / "AA83-7").glob("*RUN80.jpeg"))))
    upright, turned = segment(image, PIXEL_UM), segment(np.rot90(image), PIXEL_UM)
    for name, least in zip(NESTED, (0.95, 0.95, 0.97, 0.85), strict=True):
        assert iou(np.rot90(pixels_in(upright, name)), pixels_in(turned, name)) > least
