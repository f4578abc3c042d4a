import numpy as np
import pytest
from scipy import ndimage

from morula.images import open_planes
from morula.stage.finding.cutting import Cutter
from morula.stage.finding.ellipses import Ellipse
from morula.stage.finding.objects import find_objects
from morula.stage.finding.survey import survey
from tests.stage.fields import DEBRIS, EGGS, LENGTH, LOOKS, WIDTH, field, radius, with_debris
from tests.stage.simulate import WormField


def objects(movie, length=LENGTH, width=WIDTH):
    return find_objects(survey(movie, len(movie), width), length, width)


def matches(found, centres):
    """For each true centre, how many embryos were found there; and how many in all."""
    kept = np.array([(each.outline.y, each.outline.x) for each in found if not each.rejected]).reshape(-1, 2)
    return [int((np.hypot(*(kept - centre[:2]).T) < 9).sum()) for centre in centres], len(kept)


@pytest.mark.parametrize("look", LOOKS)
def test_touching_eggs_are_parted_under_any_optics(look):
    assert matches(objects(field(look)), EGGS) == ([1] * 6, 6)


def test_an_egg_with_no_texture_is_found_by_its_brightness():
    assert matches(objects(field("pulsing", EGGS[3:])), EGGS[3:]) == ([1] * 3, 3)


@pytest.mark.parametrize("factor", [0.75, 1.3])
def test_the_size_may_be_rough(factor):
    found = objects(field("plain"), LENGTH * factor, WIDTH * factor)
    assert matches(found, EGGS) == ([1] * 6, 6)
    assert [each.touching for each in found[:6]] == [True, False, True, True, True, True]
    assert found[0].outline.length == pytest.approx(LENGTH, rel=0.12)


def test_early_hatching_death_larvae_and_drift_lose_no_egg():
    timelines = [["fold"] * 8 + ["hatch"] * 32] * 2 + [["death"] * 40, ["unfertilized"] * 40, ["bean"] * 40]
    simulated = WormField(timelines, 40, seed=5, pixel_um=1, touching=0.8, drift_um=20)
    assert matches(objects(np.array(list(simulated)), 65, 32.5), simulated.centres) == ([1] * 5, 5)


@pytest.mark.parametrize("look", ["plain", "dark field"])
def test_eggs_that_were_dead_from_the_start_are_kept_and_marked(look):
    found = objects(field(look, deaths=[99, 0, 99, 99, 99, 0])[:10])
    assert matches(found, EGGS) == ([1] * 6, 6)
    assert matches([each for each in found if each.still], EGGS) == ([0, 1, 0, 0, 0, 1], 2)


def test_a_speck_that_dances_is_no_egg():
    movie = field("plain", EGGS[:3])[:10].astype(float)
    for frame, (down, across) in zip(movie, np.random.default_rng(0).uniform((-3, -8), (3, 8), (10, 2)), strict=True):
        frame[radius(190 + down, 180 + across, 0, 10, 10) < 1] *= 0.5
    assert matches(objects(movie), EGGS[:3]) == ([1] * 3, 3)


def test_a_grainy_background_holds_no_dead_egg():
    lawn = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(150, 260)), 2)
    movie = field("plain", EGGS[:1])[:8].astype(float)
    movie[:, 110:] *= 1 + 0.08 * lawn / lawn.std()
    assert matches(objects(movie), EGGS[:1]) == ([1], 1)


@pytest.mark.parametrize("kind", DEBRIS)
def test_large_debris_is_listed_but_is_no_egg(kind):
    found = objects(with_debris(kind, seed=3))
    assert matches(found, EGGS[:1]) == ([1], 1)
    assert any(each.rejected and np.hypot(each.outline.y - 170, each.outline.x - 160) < 30 for each in found)


@pytest.mark.parametrize("pixel_um", [1.0, 1.1, 1.3])
@pytest.mark.parametrize(
    ("name", "centres"), [("field0", [(186, 166), (165, 289), (193, 288)]), ("field1", [(49, 233), (244, 412)])]
)
def test_real_still_eggs_are_found_side_by_side_and_beside_a_bubble(data, name, centres, pixel_um):
    found = objects(open_planes(data / "worm_eggs" / f"{name}.tif").read(), 65 / pixel_um, 32.5 / pixel_um)
    assert matches([each for each in found if each.still], centres) == matches(found, centres)
    assert matches(found, centres) == ([1] * len(centres), len(centres))


@pytest.mark.parametrize("size", [(500, 250), (400, 265), (590, 295)])
def test_a_real_egg_that_fills_its_frame_is_found(data, size):
    """Its cells are 360 pixels long, and its faint shell nearly all of the frame's 414."""
    (egg,) = objects(open_planes(data / "worm_eggs" / "tight").read()[::4], *size)
    assert not egg.rejected
    assert (egg.outline.y, egg.outline.x, egg.outline.length) == pytest.approx((137, 210, 360), abs=20)


def test_a_frame_of_an_eggs_size_holds_none_if_it_is_noise():
    assert all(each.rejected for each in objects(np.random.default_rng(0).normal(100, 5, (8, 40, 64))))


def test_other_things_are_rejected_with_a_reason():
    movie = field("plain", np.array([(60, 60, 0), (130, 12, 0)])).astype(float)
    movie[:, radius(190, 180, 0) < 1] *= 0.5
    movie[:, radius(60, 190, 0, 12, 12) < 1] *= 0.5
    assert [each.rejected for each in objects(movie)] == ["", "too small", "cut by the edge", "does not change"]


@pytest.mark.parametrize("movie", [np.zeros((6, 90, 90)), np.full((6, 90, 90), np.nan), field("dusty lens", [])])
def test_an_empty_field_has_no_embryo(movie):
    assert all(each.rejected for each in objects(movie))


def test_the_square_follows_an_egg_that_slides():
    cutter = Cutter(Ellipse(100, 100, LENGTH, WIDTH, 0), LENGTH)
    for t in range(20):
        square = cutter.cut(field_with_egg_at(100 + t), np.zeros(2))
    assert ndimage.center_of_mass(square < 0.8) == pytest.approx(((cutter.side - 1) / 2,) * 2, abs=5)


def field_with_egg_at(y):
    return 1 - 0.4 * (radius(y, 100, 0) < 1)
