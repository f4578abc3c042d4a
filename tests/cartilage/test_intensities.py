import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula.cartilage.intensities import intensity_checks, measure_intensities
from morula.images import open_planes
from tests.cartilage.scans import shell

IMAGE = shell()[0]


def unlike(image, learnt=IMAGE):
    found = intensity_checks(measure_intensities(image), [measure_intensities(learnt)])
    return {each.name for each in found if not each.alike}


@given(st.floats(1e-3, 1e3), st.floats(-1e4, 1e4), st.integers(0, 200))
def test_standardising_ignores_gain_offset_and_padding(gain, offset, padding):
    other = (np.pad(IMAGE, [(0, 0), (0, 0), (0, padding)]) + offset) * gain
    ours, theirs = (measure_intensities(each).standardised(each)[..., :70] for each in (IMAGE, other))
    np.testing.assert_allclose(ours, theirs, atol=0.01)


def test_what_is_not_a_number_is_dark():
    image = IMAGE.astype(np.float32)
    image[:, :3], image[:, 3] = np.nan, np.inf
    values = measure_intensities(image).standardised(image)
    assert np.isfinite(values).all()
    assert not values[:, :3].any()


def test_a_scan_of_two_values_has_a_contrast_and_a_blank_one_has_none():
    assert measure_intensities(shell()[1] * np.uint8(200)).contrast == 200
    assert measure_intensities(np.full((2, 5, 5), 7)) is None
    assert measure_intensities(np.full((2, 5, 5), np.nan)) is None


def test_another_specimen_is_alike_with_more_air_or_in_8_bits():
    assert not unlike(shell(1, (8, 80, 90))[0])
    assert not unlike((shell(1)[0] >> 6).astype(np.uint8))


@pytest.mark.parametrize(
    ("image", "name"),
    [
        (IMAGE // 3, "Contrast"),
        (20_000 - IMAGE, "Grey values of tissue"),
        (np.random.default_rng(0).normal(IMAGE + 3000, 900).astype(np.uint16), "Noise"),
    ],
)
def test_a_badly_stained_scan_is_unlike(image, name):
    assert name in unlike(image)


def test_two_real_heads_from_one_scanner_are_alike_and_unlike_the_template(data):
    names = ("C57BL_6NJ_", "KK.HlJ_", "low_res_template_UCHAR")
    first, second, template = (open_planes(data / f"microct/mouse_head/{name}.nii.gz").read() for name in names)
    assert not unlike(first, second)
    assert "Contrast" in unlike(first, template)
