import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula.segment import find_model
from morula.segment.model_input import ModelInput
from morula.segment.polyhedra import Polyhedra, paint
from morula.segment.rays import rays_of
from morula.train.batches import Example, Layout, PatchBatches
from morula.train.targets import centrality, ray_lengths

RAYS = rays_of(find_model())


def ellipsoid(shape, centre, radii):
    return (np.linalg.norm((np.moveaxis(np.indices(shape), 0, -1) - centre) / radii, axis=-1) < 1).astype(np.uint16)


@given(st.tuples(*[st.integers(1, 7)] * 3), st.tuples(*[st.floats(-1, 1)] * 3))
def test_a_ray_ends_on_the_face_of_a_box(half, direction):
    direction = np.array(direction) + np.array([1e-3, 2e-3, 3e-3])
    direction /= np.linalg.norm(direction)
    labels = np.full((17, 17, 17), 2, np.uint16)
    labels[tuple(slice(8 - side, 9 + side) for side in half)] = 1
    length = ray_lengths(labels, np.array([[8, 8, 8]]), direction[None])[0, 0]
    assert length == pytest.approx(1 / (np.abs(direction) / np.add(half, 0.5)).max(), rel=1e-4)


def test_a_flat_nucleus_has_one_peak():
    labels = ellipsoid((9, 41, 41), (4, 20, 20), (1.2, 15, 15)) * 5
    target = centrality(labels, (2.4, 1, 1))
    assert np.argwhere(target == 1).tolist() == [[4, 20, 20]]
    assert np.array_equal(target > 0, labels > 0)


def blob(shape, rng):
    labels = ellipsoid(shape, np.divide(shape, 2) + rng.uniform(-1, 1, 3), (3.2, 6, 9))
    return Example(labels.astype(np.float32), labels)


LAYOUT = Layout((16, 40, 40), 2, (1, 2, 2), (2.4, 1, 1), RAYS.directions)


@given(st.integers(0, 1000))
def test_the_targets_draw_the_nucleus_that_the_patch_shows(step):
    (images, starts), (centres, lengths) = PatchBatches(blob, LAYOUT, ModelInput(), seed=0)(step)
    for image, cells, target, rays in zip(images[..., 0], starts, centres[..., 0], lengths, strict=True):
        best = target.ravel()[cells].argmax()
        centre = np.array([np.unravel_index(cells[best], target.shape)], float) * LAYOUT.grid
        drawn = paint(Polyhedra(centre, rays[[best]], np.ones(1)), RAYS, (1, 1, 1), image.shape).read() > 0
        shown = image > image.mean()
        assert (drawn & shown).sum() / (drawn | shown).sum() > 0.85
        assert drawn.sum() == pytest.approx(shown.sum(), rel=0.08)


def test_a_batch_depends_on_its_step_alone():
    unbroken, resumed = (
        PatchBatches(blob, LAYOUT, ModelInput(), seed=0),
        PatchBatches(blob, LAYOUT, ModelInput(), seed=0),
    )
    seen = [unbroken(step)[0][0] for step in range(12)]
    assert np.array_equal(resumed(11)[0][0], seen[11])
    assert not np.array_equal(seen[10], seen[11])
