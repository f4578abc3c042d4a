import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import affine_transform

from morula.images.affine import nearest_voxels


@given(st.integers(0, 2**32 - 1))
def test_it_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    source = rng.integers(1, 99, rng.integers(1, 9, 3), np.uint16)
    matrix, offset, target = rng.normal(size=(3, 3)), rng.uniform(-1, 5, 3), np.zeros((5, 6, 7), np.uint16)
    nearest_voxels(source, matrix, offset, target)
    expected = affine_transform(source, matrix, offset, target.shape, order=0, mode="grid-constant")
    np.testing.assert_array_equal(target, expected)
