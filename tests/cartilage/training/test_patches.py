import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from morula.cartilage.intensities import BRIGHT
from morula.cartilage.neighbours import neighbourhoods
from morula.cartilage.training import batches, patches
from morula.cartilage.training.patches import STORED_UNIT, Slab, cut_patches
from morula.cartilage.training.recipe import CartilageRecipe
from morula.cartilage.training.specimens import corrected_specimen, drawn_specimen
from morula.images import open_planes
from morula.masks.folder import MaskClass, writing_masks
from morula.progress import silent
from tests.cartilage.scans import pair, saved, shell

SETTINGS = {"steps": 9, "minutes": None, "learning_rate": 0.1, "batch": 2, "augment": True, "folds": None}
RECIPE = CartilageRecipe(architecture={"depth": 1}, model_voxel_size=6, patch=16, seed=0, cross_entropy=0, **SETTINGS)


@given(st.integers(0, 1000), st.sampled_from([1, 3, 20]), st.booleans())
def test_image_and_mask_are_warped_alike(seed, slices, augment):
    mask = shell(shape=(slices, 50, 70))[1]
    slab = Slab(
        (mask * BRIGHT / STORED_UNIT).astype(np.int16),
        neighbourhoods(range(slices), slices, 2, 1.5),
        mask * np.uint8(255),
        1.5,
    )
    images, targets = cut_patches([slab], 6, (32, 32), augment, np.random.default_rng(seed))
    image, structure, known = images[..., 2], targets[..., 0] > 0, targets[..., 1] > 0
    assert structure.any()
    assert known[structure].all()
    assert slices > 3 or known.all()
    assert ((image > BRIGHT / 2) != structure)[known].mean() < 0.05


def test_neighbours_lie_at_right_angles_to_a_patch_at_any_tilt(monkeypatch):
    monkeypatch.setattr(patches, "_recoloured", lambda values, *_: values)
    monkeypatch.setattr(patches, "_factor", lambda *_: 1.0)
    monkeypatch.setattr(patches, "WARP_SD_PX", 0)
    z, y, x = np.indices((40, 80, 80))
    ramp, mask = (100 * (2 * z + 2 * y + x)).astype(np.int16), np.zeros(z.shape, np.uint8)
    monkeypatch.setattr(patches, "_place", lambda slabs, *_: (slabs[0], np.array([20, 40, 40])))
    slab = Slab(ramp, neighbourhoods(range(40), 40, 3, 1), mask, 1)
    images = cut_patches([slab], 20, (8, 8), True, np.random.default_rng(0))[0] / STORED_UNIT / 100
    slopes = [images[:, 5, 4, 3], images[:, 4, 5, 3], images[:, 4, 4, 4]] - images[:, 4, 4, 3]
    np.testing.assert_allclose(np.linalg.norm(slopes, axis=0), 3, atol=1e-2)
    np.testing.assert_allclose(images[:, 4, 4, 6] - images[:, 4, 4, 0], 12 * slopes[2], atol=1e-2)


def test_a_patch_has_no_dark_border_beyond_its_slice():
    slab = Slab(np.full((1, 9, 9), BRIGHT / STORED_UNIT, np.int16), np.zeros((1, 1), int), np.zeros((1, 9, 9), "u1"), 1)
    np.testing.assert_allclose(cut_patches([slab], 3, (32, 32), False, np.random.default_rng(0))[0], BRIGHT)


def test_haze_does_not_hide_a_dark_structure():
    mask = shell(shape=(1, 50, 70))[1]
    slab = Slab((mask * -2 / STORED_UNIT).astype(np.int16), np.zeros((1, 1), int), mask * np.uint8(255), 1)
    images, targets = cut_patches([slab], 20, (32, 32), True, np.random.default_rng(0))
    assert all(
        each[where > 0].mean() < -0.5 for each, where in zip(images, targets[..., :1], strict=True) if where.any()
    )


def test_slices_that_do_not_fit_in_memory_take_turns(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "MOST_HELD_PX", 3 * 50 * 70)
    read, slabs = [], batches._slabs
    monkeypatch.setattr(batches, "_slabs", lambda *given: read.append(given[1]) or slabs(*given))
    batch = batches.SliceBatches([drawn_specimen(*pair(tmp_path), None, (), "auto", silent)], RECIPE, 1)
    images = [batch(turn * batches.STEPS_FOR_A_SHARE)[0] for turn in (0, 1, 2, 0)]
    assert read == [[0, 3, 6], [1, 4, 7], [2, 5], [0, 3, 6]]
    np.testing.assert_array_equal(images[0], images[3])


def test_patches_go_where_a_person_erased(tmp_path):
    image, truth = shell(shape=(2, 50, 400))
    planes, wrong = open_planes(saved(tmp_path / "scan.tif", image)), truth[0].copy()
    wrong[10:30, :20] = True
    with writing_masks(tmp_path / "out", planes, [MaskClass("skull")], workflow="cartilage", method="a") as masks:
        masks.write_computed(0, wrong)
        masks.correct(0, truth[0], "erase", "A limb")
    (slab,) = batches._slabs(corrected_specimen(tmp_path / "out", None, ()), [0], RECIPE)
    np.testing.assert_array_equal(slab.spots[:, 1:], np.argwhere(wrong))
    np.testing.assert_array_equal(slab.mask[0] > 0, truth[0])
