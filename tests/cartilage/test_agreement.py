import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from morula.cartilage.agreement import surface_distance
from tests.cartilage.overlap import dice


@given(st.integers(0, 1000), st.sampled_from([1, 6]))
def test_scores_equal_those_of_whole_arrays(seed, depth):
    sides = (3, 1, 0.5)
    masks = ndimage.uniform_filter(np.random.default_rng(seed).normal(size=(2, depth, 12, 13)), (1, 3, 3, 3)) > 0
    ours, true = (mask & ~ndimage.binary_erosion(mask, border_value=1) for mask in masks)
    distances = np.r_[tuple(ndimage.distance_transform_edt(~a, sides)[b] for a, b in ((ours, true), (true, ours)))]
    found = surface_distance(*masks, sides)
    assert dice(*masks) == pytest.approx(2 * masks.all(axis=0).sum() / masks.sum())
    assert (found.mean_um, found.max_um) == pytest.approx((distances.mean(), distances.max()))
    assert found.p95_um == pytest.approx(np.percentile(distances, 95))


def test_empty_masks():
    empty, some = np.zeros((2, 3, 3), bool), np.arange(18).reshape(2, 3, 3) == 4
    assert (dice(empty, empty), dice(empty, some)) == (1, 0)
    assert math.isnan(surface_distance(empty, some, (1, 1, 1)).mean_um)
