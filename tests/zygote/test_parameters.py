import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula.zygote import classes
from morula.zygote.parameters import PARAMETERS, measure_frame
from tests.zygote.shapes import KNOWN, Drawn


@pytest.mark.parametrize("name", KNOWN)
def test_each_parameter_is_within_3_percent(name):
    drawn = KNOWN[name]
    row, answers = measure_frame(drawn.mask(), drawn.image(), drawn.pixel_um), drawn.answers()
    assert set(row) & set(PARAMETERS) <= set(answers)
    assert {key: row[key] for key in answers} == pytest.approx(answers, rel=0.03)


@given(st.floats(10, 24), st.floats(0.3, 0.8), st.floats(-8, 8))
def test_an_even_zona_has_its_thickness_at_any_scale(zona, pixel_um, shift):
    drawn = Drawn(zona=zona, pixel_um=pixel_um, centre=(shift, shift / 3))
    row = measure_frame(drawn.mask(), drawn.image(), pixel_um)
    assert row["zp_thickness_um"] == pytest.approx(zona, rel=0.03)
    assert row["zp_thickness_std_um"] < pixel_um / 3


def test_zona_beyond_the_frame_is_left_out():
    drawn = Drawn(centre=(0, 30))
    row = measure_frame(drawn.mask(), drawn.image(), drawn.pixel_um)
    assert row["zp_seen_fraction"] == pytest.approx(1 - np.arccos(70 / 81) / np.pi, abs=0.02)
    assert row["zp_thickness_std_um"] < 0.2


def test_a_mask_without_zona_gives_the_rest():
    mask = Drawn().mask()
    row = measure_frame(np.where(classes.is_cytoplasm(mask), mask, 0), Drawn().image(), 0.572)
    assert row["pn_count"] == 2
    assert not {"zp_thickness_um", "pvs_mean_um"} & set(row)


def test_two_pronuclei_drawn_in_one_class_are_two_and_a_stray_pixel_is_none():
    mask = Drawn(pronuclei=((0, -15, 11), (0, 15, 10))).mask()
    mask[mask == classes.PRONUCLEI[1]] = mask[120, 175] = classes.PRONUCLEI[0]
    assert len(classes.pronuclei_of(mask)) == 2


@given(st.floats(10, 30), st.floats(8, 13), st.floats(8, 13))
def test_overlapping_pronuclei_come_back_whole(apart, first, second):
    drawn = Drawn(pronuclei=((0, 0, first), (0, apart, second)), pixel_um=1.0)
    areas = [area.tobytes() for area in classes.regions_of(drawn.mask()).pronuclei]
    assert sorted(areas) == sorted((disc > 0).tobytes() for disc in drawn.depths()[0])
