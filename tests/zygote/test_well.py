import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from benchmarks.zygote_cases import simulate_movie
from morula.zygote.classes import bounds
from morula.zygote.well import well_diameter_px


@given(st.floats(70, 115), st.floats(-15, 15), st.floats(0, 6.3))
def test_the_diameter_is_found_under_light_from_any_side(radius, shift, light):
    y, x = np.indices((250, 250)) - 125 - np.array([shift, -shift / 2])[:, None, None]
    wall = 25 + 25 * np.cos(np.arctan2(y, x) - light)
    frame = np.where(np.hypot(y, x) < radius, 100 - 40 * (np.hypot(y - 20, x) < 40), wall)
    frame = ndimage.gaussian_filter(frame, 1) + np.random.default_rng(0).normal(0, 3, frame.shape)
    assert well_diameter_px(frame) == pytest.approx(2 * radius, rel=0.01)


@pytest.mark.parametrize("frame", [np.ones((90, 90)), np.random.default_rng(0).random((200, 200))])
def test_a_frame_without_a_well_has_no_diameter(frame):
    assert well_diameter_px(frame) is None


@pytest.mark.parametrize("seed", range(4))
def test_an_embryo_is_not_taken_for_a_well(seed):
    scene = simulate_movie(seed, 1)[0]
    assert well_diameter_px(scene.image[bounds(scene.mask("inside"), 10)]) is None
