import nibabel
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula import MorulaError
from morula.cartilage.training.specimens import drawn_specimen, labelled_slices, runs
from morula.progress import silent
from tests.cartilage.scans import SIZE, saved, shell

IMAGE, MASK = shell()


def specimen(folder, mask, labels=()):
    files = saved(folder / "drawn.tif", mask) if isinstance(mask, np.ndarray) else mask
    return drawn_specimen(saved(folder / "scan.tif", IMAGE), files, None, labels, "auto", silent)


@pytest.mark.parametrize(
    ("areas", "expected"),
    [
        ([0, 0, 1, 9, 9, 9, 1, 0], [0, 1, 2, 3, 4, 5, 6, 7]),
        ([0, 0, 1, 9, 9, 9, 0, 0], [0, 1, 2, 3, 4, 5]),
        ([0, 0, 0, 1, 0, 9, 0, 9, 0, 0], [0, 1, 3, 5, 7]),
        ([0, 1, 0, 0, 0, 9, 0, 0, 0, 9, 0], [1, 5, 9]),
        ([0, 9, 0], [1]),
    ],
    ids=["whole", "drawing stops", "every other", "a few", "one"],
)
def test_empty_slices_are_background_only_past_a_tapering_end(areas, expected):
    assert labelled_slices(np.array(areas), "auto") == expected


@given(st.lists(st.integers(0, 3), min_size=1))
def test_drawn_slices_always_count(areas):
    drawn, auto, every = (labelled_slices(np.array(areas), how) for how in ("unlabelled", "auto", "background"))
    assert set(np.flatnonzero(areas)) == set(drawn) <= set(auto) <= set(every) == set(range(len(areas)))
    assert [index for run in runs(auto) for index in run] == auto
    assert all(run[-1] - run[0] == len(run) - 1 for run in runs(auto))


def test_a_folder_may_have_masks_for_some_slices(tmp_path):
    for z, plane in ((2, MASK[0]), (5, np.zeros_like(MASK[0])), (7, MASK[3])):
        saved(tmp_path / "drawn" / f"mask_{z}.tif", plane[None])
    found = specimen(tmp_path, tmp_path / "drawn")
    assert found.indices == [2, 5, 7]
    np.testing.assert_array_equal(list(found.masks([2, 7])), MASK[[0, 3]])
    saved(tmp_path / "drawn" / "mask_8.tif", MASK[:1])
    with pytest.raises(MorulaError, match="masks numbered 8"):
        specimen(tmp_path, tmp_path / "drawn")


def test_one_of_several_labels_must_be_chosen(tmp_path):
    labels = np.where(MASK, 3, 7 * (IMAGE > 6000)).astype(np.uint8)
    with pytest.raises(MorulaError, match="several labels: 3, 7"):
        specimen(tmp_path, labels)
    with pytest.raises(MorulaError, match="no label 1"):
        specimen(tmp_path, labels, [1])
    np.testing.assert_array_equal(next(specimen(tmp_path, labels, [3]).masks([4])), MASK[4])


@pytest.mark.parametrize(
    ("mask", "message"),
    [(MASK[:5], "70 x 50 x 5"), (MASK[..., 1:], "69 x 50"), (MASK & False, "is empty"), (IMAGE, "grey values")],
)
def test_a_mask_that_does_not_fit_is_refused(tmp_path, mask, message):
    with pytest.raises(MorulaError, match=message):
        specimen(tmp_path, mask)


def test_a_mirrored_nifti_mask_is_refused(tmp_path):
    nibabel.save(nibabel.Nifti1Image(IMAGE.T, np.eye(4)), tmp_path / "scan.nii")
    nibabel.save(nibabel.Nifti1Image(MASK.T.astype(np.uint8), np.diag([-1, 1, 1, 1])), tmp_path / "drawn.nii")
    with pytest.raises(MorulaError, match="another orientation"):
        drawn_specimen(tmp_path / "scan.nii", tmp_path / "drawn.nii", SIZE, (), "auto", silent)


@pytest.mark.parametrize(
    ("mask", "labels"),
    [
        (MASK * np.array([1, 255] * 4, np.uint8)[:, None, None], ()),
        (np.where(MASK, 1, np.nan).astype(np.float32), ()),
        (~MASK * np.uint8(255), [0]),
    ],
)
def test_masks_as_programs_save_them_are_the_same(tmp_path, mask, labels):
    found = specimen(tmp_path, mask, labels)
    np.testing.assert_array_equal(list(found.masks(found.indices)), MASK)


def test_an_inverted_mask_is_not_learnt_unasked(tmp_path):
    with pytest.raises(MorulaError, match=r"add `labels=\[0]`"):
        specimen(tmp_path, ~MASK * np.uint8(255))


def test_as_many_masks_as_slices_may_be_renumbered_but_not_other_slices(tmp_path):
    for z in range(3):
        saved(tmp_path / "scan" / f"rec_{100 + z}.tif", IMAGE[z : z + 1])
        for first in (0, 102):
            saved(tmp_path / f"from{first}" / f"mask_{first + z}.tif", MASK[z : z + 1])
    assert drawn_specimen(tmp_path / "scan", tmp_path / "from0", SIZE, (), "auto", silent).indices == [0, 1, 2]
    with pytest.raises(MorulaError, match="Number each mask as its slice"):
        drawn_specimen(tmp_path / "scan", tmp_path / "from102", SIZE, (), "auto", silent)
