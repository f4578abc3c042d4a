from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from morula.cartilage.morphometry.surface import LOOK_UNDER_VOXELS, Surface
from morula.cartilage.sparse import SparseMask
from tests.cartilage.morphometry.shapes import shape


def surface_of(values, sides=(1, 1, 1)):
    return Surface.of(SparseMask.of(values), values[values > 0].astype(np.float32), sides)


def speckles(seed):
    rng = np.random.default_rng(seed)
    return rng.integers(1, 99, (7, 9, 8)) * (rng.random((7, 9, 8)) < 0.6)


@given(st.integers(0, 1000), st.sampled_from([200, 10**6]))
def test_a_mesh_is_closed_however_coarse(seed, most):
    triangles = surface_of(speckles(seed)).mesh(most).triangles.tolist()
    edges = Counter((corners[at - 1], corners[at]) for corners in triangles for at in range(3))
    assert edges
    assert all(edges[end, start] == count for (start, end), count in edges.items())


@pytest.mark.parametrize("most", [5000, 10**6])
def test_a_mesh_faces_outwards_and_holds_the_volume(most):
    sides = (2, 1, 0.5)
    mask, _ = shape("shell", 8, voxel_size=sides)
    mesh = surface_of(mask * 8, sides).mesh(most)
    volume = np.linalg.det(mesh.points_um[:, ::-1][mesh.triangles].astype(float)).sum() / 6
    assert len(mesh.triangles) <= 1.1 * most
    assert volume == pytest.approx(4 / 3 * np.pi * (19**3 - 11**3), rel=0.06)
    np.testing.assert_allclose(mesh.points_um.mean(axis=0), 22, atol=0.6)
    assert (mesh.thickness_um == 8).all()


def test_a_thin_wall_stays_in_a_coarse_mesh():
    values = np.zeros((40, 40, 40))
    values[0], values[22] = 1, 2
    mesh = surface_of(values).mesh(500)
    assert mesh.step > 4
    assert set(mesh.thickness_um) == {1, 2}


@given(st.integers(0, 1000))
def test_the_surface_shows_the_largest_value_near(seed):
    surface = surface_of(values := speckles(seed))
    near = ndimage.iterate_structure(ndimage.generate_binary_structure(3, 1), LOOK_UNDER_VOXELS)
    expected = ndimage.maximum_filter(values, footprint=near, mode="constant")
    np.testing.assert_array_equal(surface.thickness_um, expected[tuple(surface.voxels.T)])


def test_a_view_shows_the_nearer_wall():
    values = np.zeros((12, 4, 6))
    values[2, :, :3], values[9] = 1, 2
    depth, thickness = surface_of(values, (3, 1, 1)).view(0)
    assert (depth[0].tolist(), thickness[0].tolist()) == ([6, 6, 6, 27, 27, 27], [1, 1, 1, 2, 2, 2])
