import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from morula import MorulaError
from morula.correct import delete, erase, interpolate, merge, paint, redraw
from morula.folders.changes import applied, changes_between, inverse
from morula.images import Labels
from morula.images.regions import stroke
from tests.correct.flawed import iou

SHAPE = (3, 5, 6)
small_labels = arrays(np.uint32, SHAPE, elements=st.sampled_from([0, 0, 1, 2, 3, 70_000]))


def disc(y, x, radius):
    return np.hypot(*(np.indices((60, 60)) - np.reshape([y, x], (2, 1, 1)))) <= radius


@given(small_labels, arrays(bool, SHAPE))
def test_no_edit_touches_its_input_or_another_nucleus(labels, mask):
    original = labels.copy()
    for after in (delete(labels, 1), *(edit(labels, mask, 1) for edit in (paint, erase, redraw)), merge(labels, 1, 2)):
        assert np.array_equal(np.where(after > 2, after, 0), np.where(labels > 2, labels, 0))
    assert np.array_equal(labels, original)
    assert np.array_equal(merge(labels, 1, 2) == 1, np.isin(labels, [1, 2]))
    assert np.array_equal(redraw(labels, mask, 1) == 1, mask & (labels < 2))


@given(small_labels, small_labels)
def test_changes_go_both_ways(before, after):
    region = (slice(1, 4), slice(2, 7), slice(0, 6))
    if changes := changes_between(0, region, before, after):
        there = applied(Labels(before, (1, 2, 0), (5, 9, 6)).trimmed(), changes)
        assert np.array_equal(there.read(region), after)
        assert np.array_equal(applied(there, inverse(changes)).read(region), before)


def test_a_quick_stroke_has_no_gaps_and_stops_at_the_edge():
    mask = stroke((20, 30), np.array([[10, 5], [10, 90.0]]), 2)
    assert mask[8:13, 5:].all()
    assert not mask[:8].any()
    assert not mask[:, :3].any()


def test_the_finest_brush_covers_one_pixel():
    assert np.argwhere(stroke((9, 9), np.array([[4.1, 3.9]]), 0.5)).tolist() == [[4, 4]]


def test_interpolation_slides_and_grows_an_outline_round_a_neighbour():
    labels = np.zeros((6, 60, 60), np.uint16)
    labels[0][disc(12, 12, 5)] = labels[4][disc(44, 44, 11)] = 1
    labels[2, 28, 28] = 2
    after = interpolate(labels, 1)
    assert iou(after[2] == 1, disc(28, 28, 8)) > 0.9
    assert after[2, 28, 28] == 2
    assert np.array_equal(after[[0, 4, 5]], labels[[0, 4, 5]])
    with pytest.raises(MorulaError, match="skips no slice"):
        interpolate(after, 1)
