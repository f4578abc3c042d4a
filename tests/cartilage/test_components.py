import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from morula.cartilage.components import Components


@given(st.integers(0, 1000), st.tuples(*[st.integers(1, 9)] * 3), st.sampled_from([0, 0.05, 0.15]), st.integers(1, 3))
def test_the_largest_pieces_are_those_of_the_whole_volume(seed, shape, share, count):
    mask = np.random.default_rng(seed).random(shape) < share
    pieces = Components.of(mask)
    kept = np.stack([pieces.largest(count, z, plane) for z, plane in enumerate(mask)])
    whole = ndimage.label(mask, np.ones((3, 3, 3)))[0]
    assert kept.sum() == np.sort(np.bincount(whole[mask]))[-count:].sum()
    assert np.array_equal(np.isin(whole, whole[kept]), kept)
