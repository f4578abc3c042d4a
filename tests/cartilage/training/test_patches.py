import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from morula.cartilage.intensities import BRIGHT
from morula.cartilage.training import batches
from morula.cartilage.training.patches import STORED_UNIT, Slab, cut_patches
from morula.cartilage.training.recipe import Recipe
from morula.cartilage.training.specimens import corrected_specimen, drawn_specimen
from morula.images import open_planes
from morula.masks.folder import MaskClass, writing_masks
from morula.progress import silent
from tests.cartilage.scans import pair, saved, shell


@given(st.integers(0, 1000), st.sampled_from([1, 3, 20]), st.booleans())
def test_image_and_mask_are_warped_alike(seed, slices, augment):
    mask = shell(shape=(slices, 50, 70))[1]
    slab = Slab((mask * BRIGHT / STORED_UNIT).astype(np.int16), mask * np.uint8(255), 1.5)
    images, targets = cut_patches([slab], 6, (32, 32), augment, np.random.default_rng(seed))
    image, structure, known = images[..., 0], targets[..., 0] > 0, targets[..., 1] > 0
    assert structure.any()
    assert known[structure].all()
    assert slices > 3 or known.all()
    assert ((image > BRIGHT / 2) != structure).mean() < 0.05


def test_slices_that_do_not_fit_in_memory_take_turns(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "MOST_HELD_PX", 3 * 50 * 70)
    read, slabs = [], batches._slabs
    monkeypatch.setattr(batches, "_slabs", lambda *given: read.append(given[1]) or slabs(*given))
    settings = {"steps": 9, "minutes": None, "learning_rate": 0.1, "batch": 2, "augment": True, "folds": None}
    recipe = Recipe(architecture={"depth": 1}, model_voxel_size=6, patch=16, seed=0, cross_entropy=0, **settings)
    batch = batches.Batches([drawn_specimen(*pair(tmp_path), None, (), "auto", silent)], recipe, 1)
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
    (slab,) = batches._slabs(corrected_specimen(tmp_path / "out", None, ()), [0], 6)
    np.testing.assert_array_equal(slab.spots[:, 1:], np.argwhere(wrong))
    np.testing.assert_array_equal(slab.mask[0] > 0, truth[0])
