import numpy as np
import pytest
from scipy import ndimage

from morula import MorulaError
from morula.correct import split
from morula.simulate import Microscope
from tests.simulate.given_shapes import render_labels

SIZE = (2.0, 0.832, 0.832)


def touching_pair(direction, radii=(6, 5), shape=(24, 56, 56)):
    """Their true labels, the one label that covers both, and their centres."""
    offset = np.divide(direction, np.linalg.norm(direction)) * 0.45 * sum(radii)
    middle = (np.array(shape) - 1) / 2
    places = (np.moveaxis(np.indices(shape), 0, -1) - middle) * SIZE
    away = np.stack(
        [np.linalg.norm(places - side * offset, axis=-1) / r for side, r in zip((1, -1), radii, strict=True)]
    )
    truth = np.where(away.min(axis=0) < 1, away.argmin(axis=0) + 1, 0)
    fused = ndimage.binary_closing(truth > 0, iterations=2) | (truth > 0)
    return truth, fused.astype(np.uint16), tuple(tuple(middle + side * offset / SIZE) for side in (1, -1))


@pytest.mark.parametrize("direction", [(1, 0, 0), (0, 1, 1), (1, -2, 1)])
@pytest.mark.parametrize("brightness", [None, 7, 60])
def test_the_smaller_nucleus_gets_the_new_label(direction, brightness):
    truth, fused, _ = touching_pair(direction)
    image = brightness and render_labels(truth, Microscope(brightness=brightness))
    after = split(fused, 1, 2, SIZE, image)
    assert (after == truth)[truth > 0].mean() > 0.95
    assert np.array_equal(after > 0, fused > 0)


def test_the_second_click_gets_the_new_label():
    truth, fused, (large, small) = touching_pair((1, 1, 0))
    assert (split(fused, 1, 2, SIZE, clicks=(small, large)) == 3 - truth)[truth > 0].mean() > 0.95


def test_clicks_cut_across_the_way_that_the_shape_suggests():
    labels = np.ones((4, 20, 60), np.uint16)
    after = split(labels, 1, 2, (1, 1, 1), clicks=((2, 4, 30), (2, 15, 30)))
    assert (after[2, 4, 30], after[2, 15, 30]) == (1, 2)


def test_pieces_that_do_not_touch_come_apart_as_they_are():
    labels = np.zeros((1, 30, 30), np.uint16)
    labels[0, 2:28, 2:28] = 1
    labels[0, 8:22, 8:22] = 0
    labels[0, 11:19, 11:19] = 1
    assert np.array_equal(np.argwhere(split(labels, 1, 5, SIZE) == 5).min(axis=0), (0, 11, 11))


def test_a_single_slice_is_split_in_its_plane():
    truth, fused, _ = touching_pair((0, 1, 2), shape=(1, 56, 56))
    assert (split(fused, 1, 2, SIZE) == truth)[truth > 0].mean() > 0.95


def test_what_cannot_be_split_is_refused():
    with pytest.raises(MorulaError, match="too small"):
        split(np.ones((1, 1, 1), np.uint16), 1, 2, SIZE)
    with pytest.raises(MorulaError, match="same place"):
        split(np.ones((3, 9, 9), np.uint16), 1, 2, SIZE, clicks=((1, 4, 4), (1, 4, 4)))
