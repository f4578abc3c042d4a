import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import ndimage

from morula.cartilage.morphometry import local_thickness as module
from tests.cartilage.morphometry.shapes import brute_force, cochlea_part, errors_of, measured, shape


def lumps(seed, size, blur):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=size), blur)
    return field > np.quantile(field, 0.1 + seed % 7 / 10)


@pytest.mark.parametrize("kind", ["plate", "cylinder", "shell"])
@pytest.mark.parametrize("thickness", [3, 4, 7, 10, 15])
def test_known_shapes_are_within_a_voxel(kind, thickness):
    for errors in errors_of(kind, thickness):
        assert abs(np.median(errors)) < 1
        assert errors.max() < 1
        # A cylinder's outermost voxels can lie beyond every large sphere.
        assert np.mean(errors > -1) > (0.5 if kind == "cylinder" else 0.99)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("voxels", [1, 2, 3, 8])
def test_a_plate_is_within_one_step_of_its_own_axis(axis, voxels):
    sides = (20.0, 3.0, 5.0)
    mask = np.zeros((14, 14, 14), bool)
    np.moveaxis(mask, axis, 0)[3 : 3 + voxels] = True
    assert np.abs(measured(mask, sides)[mask] - voxels * sides[axis]).max() < sides[axis]


@pytest.mark.parametrize("kind", ["plate", "cylinder", "shell"])
def test_tilted_shapes_in_thick_slices(kind):
    sides = (2.5, 0.8, 1.0)
    mask, middle = shape(kind, 11, (0.3, -0.8, 0.52), 0.3, sides)
    assert np.median(measured(mask, sides)[middle]) == pytest.approx(11, abs=1)


@given(
    st.integers(0, 1000),
    st.tuples(*[st.integers(1, 11)] * 3),
    st.sampled_from([0, 1, 3]),
    st.sampled_from([(1, 1, 1), (6, 6, 6), (2, 1, 1), (0.7, 1.9, 1.3), (1, 1, 12)]),
)
def test_equals_brute_force(seed, size, blur, sides):
    mask = lumps(seed, size, blur)
    assume(0 < mask.sum() < mask.size)
    np.testing.assert_allclose(measured(mask, sides), brute_force(mask, sides)[0], rtol=1e-5)


def test_equals_brute_force_on_the_bat_cochlea(data):
    mask = cochlea_part(data)
    ours, (exact, textbook) = measured(mask), brute_force(mask)
    assert mask.sum() > 2000
    np.testing.assert_allclose(ours, exact, rtol=1e-5)
    assert np.abs(ours - textbook).max() <= 1


@given(st.integers(0, 1000), st.permutations(range(3)), st.integers(0, 2))
def test_turning_and_mirroring_change_nothing(seed, order, mirrored):
    mask, sides = lumps(seed, (35, 20, 27), 3), np.array([2.0, 1.0, 1.5])
    turned = measured(np.flip(mask, mirrored).transpose(order), tuple(sides[order]))
    np.testing.assert_allclose(turned, np.flip(measured(mask, tuple(sides)), mirrored).transpose(order), rtol=1e-6)


def test_many_rounds_give_the_same_as_one(monkeypatch):
    mask = lumps(2, (40, 40, 40), 4)
    whole = measured(mask)
    monkeypatch.setattr(module, "FEWEST_IN_ROUND", 3)
    monkeypatch.setattr(module, "MOST_IN_ROUND", 200)
    np.testing.assert_array_equal(measured(mask), whole)
