"""A person's planes outlast whatever happens to the computed ones."""

import shutil

import numpy as np
import pytest
import tifffile

from morula import MorulaError
from morula.correct import correcting_masks, start_masks
from morula.masks.folder import masks_folder, open_masks
from tests.masks.cases import NUMBERS, compute, rings, write_frames


@pytest.fixture
def images(tmp_path):
    return write_frames(tmp_path / "lab" / "frames")


@pytest.fixture
def folder(images):
    compute(images, images.with_name("out"))
    with correcting_masks(images.with_name("out")) as editor:
        editor.paint(4, "zona", [(2, 2)], 1)
        editor.confirm(6)
    return images.with_name("out")


def test_a_rerun_replaces_only_what_no_person_has_checked(images, folder):
    painted, before = open_masks(folder).read(4), open_masks(folder).digest()
    assert compute(images, folder) == [] and open_masks(folder).digest() == before
    assert compute(images, folder, grow=2) == list(NUMBERS)
    masks = open_masks(folder)
    assert masks.checked() == [4, 6] and masks.digest() != before
    for number, expected in zip(NUMBERS, (rings(2), painted, rings(), rings(2)), strict=True):
        assert np.array_equal(masks.read(number), expected)
        assert np.array_equal(tifffile.imread(masks.path(number)), expected)
    with correcting_masks(folder) as editor:
        editor.undo()
        assert np.array_equal(editor.masks.read(6), rings(2)) and editor.masks.checked() == [4]
        editor.redo()
        assert np.array_equal(editor.masks.read(6), rings())


def test_other_images_are_refused_over_corrections_and_replace_all_else(images, folder, tmp_path):
    others = write_frames(tmp_path / "others", seed=1)
    with pytest.raises(MorulaError, match="corrected masks of other images"):
        compute(others, folder)
    with correcting_masks(folder) as editor:
        editor.undo()
        editor.undo()
    assert compute(others, folder) == list(NUMBERS)
    with correcting_masks(folder) as editor, pytest.raises(MorulaError, match="nothing to redo"):
        editor.redo()


def test_the_images_are_found_after_a_move_and_never_mistaken(folder, tmp_path):
    moved = folder.parent.rename(tmp_path / "archive")
    write_frames(tmp_path / "lab" / "frames", seed=1)
    assert "archive" in open_masks(moved / "out").images().source.path
    away = (moved / "frames").rename(tmp_path / "away")
    with pytest.raises(MorulaError, match="missing, damaged or changed"):
        open_masks(moved / "out").images()
    start_masks(away, moved / "out")
    masks = open_masks(moved / "out")
    assert (masks.images().numbers, masks.missing(), masks.checked()) == (NUMBERS, [], [4, 6])


def test_files_saved_or_deleted_in_another_program(images, folder):
    masks = open_masks(folder)
    painted = masks.read(4)
    tifffile.imwrite(masks.path(2), rings(5).astype(np.uint16))
    tifffile.imwrite(masks.path(8), rings())
    masks.path(4).unlink()
    assert masks.checked() == [2, 4, 6] and np.array_equal(masks.read(4), painted)
    compute(images, folder, grow=1)
    shutil.rmtree(folder / "masks")
    for number, expected in (2, rings(5)), (4, painted), (8, rings(1)):
        assert np.array_equal(open_masks(folder).read(number), expected)


@pytest.mark.parametrize("content", [rings()[1:], rings() * 80, b"II*\0"], ids=["cropped", "values", "damaged"])
def test_a_wrong_file_is_named_and_kept(images, folder, content):
    path = open_masks(folder).path(2)
    path.write_bytes(content) if isinstance(content, bytes) else tifffile.imwrite(path, content)
    saved = path.read_bytes()
    with pytest.raises(MorulaError, match=r"00002\.tif"):
        compute(images, folder, grow=1)
    assert path.read_bytes() == saved


def test_drawing_from_nothing(images, tmp_path):
    start_masks(images, folder := tmp_path / "drawn" / "scan")
    with correcting_masks(masks_folder(folder.parent)) as editor:
        editor.fill(4, "cartilage", [(5, 5), (5, 20), (20, 20)])
        editor.confirm(6)
        editor.paint(8, "cartilage", [(9, 9)], 2)
        editor.undo()
        with pytest.raises(MorulaError, match="in use"):
            start_masks(images, folder)
    masks = open_masks(folder)
    assert (masks.checked(), masks.missing()) == ([4, 6], list(NUMBERS))
    assert [bool(masks.read(number).any()) for number in NUMBERS] == [False, True, False, False]


def test_a_folder_with_other_files_of_these_names_is_refused(images, tmp_path):
    (tmp_path / "masks").mkdir()
    with pytest.raises(MorulaError, match="already has masks"):
        compute(images, tmp_path)
