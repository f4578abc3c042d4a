import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from morula.cartilage.morphometry.sphere_lookup import look_up_spheres
from morula.cartilage.sparse import SparseMask


@settings(max_examples=6)
@given(st.integers(0, 1000))
def test_each_voxel_gets_the_first_of_many_spheres_that_graze_it(seed):
    rng, weights = np.random.default_rng(seed), np.array([2, 1, 1.5], np.float32)
    radii = np.sqrt(((np.indices((50, 50, 50)).T - 25) ** 2 @ weights).T)
    mask = (abs(radii - 22) < 1) & (rng.random(radii.shape) < 0.2)
    centres = rng.integers(20, 31, (2500, 3))
    reach = 21.3 - radii[tuple(centres.T)] + np.linspace(-0.3, 1.2, len(centres))
    spheres = np.column_stack([centres, np.round(reach**2) + 0.25, np.arange(len(centres)) + 1]).astype(np.float32)
    sparse, found = SparseMask.of(mask), np.zeros(mask.sum(), np.float32)
    look_up_spheres(sparse.starts, sparse.places, 50, 50, (0, 50), spheres, weights, found)
    inside = np.array([(centres - voxel) ** 2 @ weights < spheres[:, 3] for voxel in np.argwhere(mask)])
    assert 0.2 < inside.any(axis=1).mean() < 1
    np.testing.assert_array_equal(found, inside.any(axis=1) * (inside.argmax(axis=1) + 1))
