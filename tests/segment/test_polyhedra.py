from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from stardist import Rays_GoldenSpiral
from stardist.geometry import polyhedron_to_label
from stardist.nms import non_maximum_suppression_3d_sparse

from morula.segment.polyhedra import Polyhedra, distinct, paint
from morula.segment.rays import Rays

STOCK = Rays_GoldenSpiral(48, (2, 1, 1))
RAYS = Rays(STOCK.vertices.astype(float), STOCK.faces.astype(np.int64))
BALL = 1 / np.linalg.norm(RAYS.directions / (4, 8, 8), axis=1)


def shapes(centres, sizes=1.0):
    distances = np.broadcast_to(BALL * sizes, (len(centres), len(BALL))).astype(np.float32, order="C")
    return Polyhedra(np.array(centres, float), distances, np.linspace(0.9, 0.6, len(centres), dtype=np.float32))


@given(st.integers(0, 10**6))
def test_painting_gives_stardists_voxels_also_at_the_frames_faces(seed):
    rng, shape = np.random.default_rng(seed), (12, 30, 30)
    one = shapes([rng.integers(shape)], rng.uniform(0.6, 1.3, len(BALL)))
    expected = polyhedron_to_label(one.distances, one.centres, STOCK, shape, verbose=False)
    assert np.count_nonzero(paint(one, RAYS, (1, 1, 1), shape).read() != expected) <= 1


@given(st.integers(0, 16), st.sampled_from([0.3, 0.5]), st.sampled_from([0.6, 1.0]))
def test_a_pair_is_merged_as_stardist_merges_it_unless_it_is_a_close_call(apart, most, size):
    pair = shapes([(10, 20, 20), (10, 20, 20 + apart)], np.array([[1], [size]]))
    fewest, most_kept = (
        len(
            non_maximum_suppression_3d_sparse(pair.distances, pair.probabilities, pair.centres, STOCK, nms_thresh=at)[0]
        )
        for at in (most - 0.03, most + 0.03)
    )
    assert fewest <= len(distinct(pair, RAYS, most).centres) <= most_kept


def test_close_calls_between_nuclei_of_a_few_planes_are_decided_as_stardist_decides_them():
    stock = Rays_GoldenSpiral(48, (8, 1, 1))
    rays = Rays(stock.vertices.astype(float), stock.faces.astype(np.int64))
    flat = 1 / np.linalg.norm(rays.directions / (2, 16, 16), axis=1)
    rng, misjudged = np.random.default_rng(0), 0
    for _ in range(100):
        centres = np.array([(10, 40, 40), rng.integers((10, 37, 51), (12, 44, 57))], float)
        distances = (flat * rng.uniform(0.9, 1.1, (2, len(flat)))).astype(np.float32)
        pair = Polyhedra(centres, distances, np.array([0.9, 0.8], np.float32))
        expected = non_maximum_suppression_3d_sparse(distances, pair.probabilities, centres, stock, nms_thresh=0.3)[0]
        assert np.array_equal(distinct(replace(pair, follows_stardist=True), rays, 0.3).centres, expected)
        misjudged += len(distinct(pair, rays, 0.3).centres) != len(expected)
    assert misjudged > 0


def test_the_order_of_the_candidates_does_not_matter():
    rng = np.random.default_rng(0)
    many = shapes(rng.integers((20, 60, 60), size=(300, 3)))
    many.probabilities[:] = 0.7
    shuffled = many.take(rng.permutation(300))
    assert np.array_equal(distinct(many, RAYS, 0.3).centres, distinct(shuffled, RAYS, 0.3).centres)


def test_labels_on_a_finer_grid_keep_their_place_and_volume():
    coarse, fine = (paint(shapes([(8, 15, 20)]), RAYS, (1, n, n), (16, 40 * n, 40 * n)).read() for n in (1, 4))
    assert np.allclose(np.argwhere(fine).mean(axis=0), (8, 61.5, 81.5), atol=0.3)
    assert np.isclose(fine.sum() / 16, coarse.sum(), rtol=0.05)


def test_labels_count_by_place_without_gaps_and_the_likelier_nucleus_has_a_shared_voxel():
    labels = paint(
        shapes([(9, 20, 30), (9, 20, 20), (9, 20, 29)], np.array([[1], [1], [0.3]])), RAYS, (1, 1, 1), (20, 40, 50)
    )
    assert labels.read()[9, 20, [20, 25, 29]].tolist() == [1, 2, 2]
    assert labels.voxels.max() == 2
