import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

from morula.correct import grow
from morula.images.regions import region_around
from morula.mend.expected import STRANGER
from morula.simulate import Microscope
from tests.correct.flawed import iou
from tests.mend.test_splitting import SIZE, touching_pair
from tests.simulate.given_shapes import render_labels

NEW = 99


@pytest.mark.parametrize(("brightness", "least"), [(60, 0.8), (7, 0.65)])
@pytest.mark.parametrize("neighbour_is_labelled", [True, False])
def test_a_click_off_the_middle_grows_one_of_two_that_nearly_touch(brightness, least, neighbour_is_labelled):
    truth = np.zeros((24, 56, 56), np.uint16)
    for label, x in ((1, 19), (2, 36)):
        truth[np.linalg.norm((np.moveaxis(np.indices(truth.shape), 0, -1) - (12, 28, x)) * SIZE, axis=-1) < 6.5] = label
    labels = np.where(truth == 2, truth, 0) * neighbour_is_labelled
    after = grow(labels, render_labels(truth, Microscope(brightness=brightness)), (11, 30, 17), NEW, SIZE, 6.5)
    assert iou(after == NEW, truth == 1) > least
    assert np.array_equal(after == 2, labels == 2)


def test_a_movie_of_one_slice():
    truth = touching_pair((0, 0, 1), shape=(1, 56, 56))[0] == 1
    image = np.random.default_rng(0).poisson(100 + 40 * truth)
    click = tuple(np.argwhere(truth).mean(axis=0))
    assert iou(grow(np.zeros(truth.shape, np.uint16), image, click, NEW, SIZE, 6) == NEW, truth) > 0.8


@pytest.mark.parametrize("noise", [0, 4])
def test_background_gives_the_expected_shape(noise):
    image = np.random.default_rng(0).normal(100, noise, (18, 44, 44))
    ball = np.linalg.norm((np.moveaxis(np.indices(image.shape), 0, -1) - (9, 22, 22)) * SIZE, axis=-1) < 6
    assert iou(grow(np.zeros(image.shape, np.uint16), image, (9, 22, 22), NEW, SIZE, 6) == NEW, ball) > 0.9


def test_every_nucleus_of_a_very_dim_real_frame(data):
    image, truth = (tifffile.imread(data / "mouse_dim" / kind / "H9_003.tif") for kind in ("images", "labels"))
    for label in np.unique(truth)[1:]:
        centre = np.argwhere(truth == label).mean(axis=0)
        region = region_around(truth.shape, [centre], 24 / np.array(SIZE))
        own, click = truth[region] == label, tuple(centre - [part.start for part in region])
        # The published labels are generous boxes, which no true outline matches closely.
        assert iou(grow(np.where(own, 0, truth[region]), image[region], click, NEW, SIZE, 8) == NEW, own) > 0.3


@given(
    seed=st.integers(0, 99),
    brightness=st.floats(0, 80),
    glow=st.floats(0, 80),
    radius=st.floats(3, 8),
    click=st.tuples(st.integers(0, 15), st.integers(0, 39), st.integers(0, 29)),
)
def test_adding_never_floods_refuses_or_takes_from_a_neighbour(seed, brightness, glow, radius, click):
    rng, labels = np.random.default_rng(seed), np.zeros((16, 40, 40), np.uint16)
    labels[:, :, 30:] = 1
    places = np.moveaxis(np.indices(labels.shape), 0, -1)
    light = brightness * (np.linalg.norm((places - click) * SIZE, axis=-1) < radius) + glow * (places[..., 1] < 25)
    after = grow(labels, rng.poisson(100 + light), click, NEW, SIZE, radius)
    assert np.array_equal(after == 1, labels == 1)
    most = 1.1 * STRANGER * 4 / 3 * np.pi * radius**3  # Holes are filled after the volume is set.
    assert 0 < (after == NEW).sum() * np.prod(SIZE) <= most
