import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from roifile import ImagejRoi

import morula
from morula import MorulaError
from morula.correct.rois import numbered, place
from morula.images import Labels
from morula.images.rois.reading import read_sections
from morula.images.rois.writing import label_rois, write_rois
from tests.correct.flawed import label_bytes
from tests.correct.test_editor import editor  # noqa: F401

# ruff: noqa: F811


def square(name, x, y, side=4, **position):
    corners = [[x, y], [x + side, y], [x + side, y + side], [x, y + side]]
    return ImagejRoi.frompoints(corners, name=name, **position)


def painted(path, shape, z=None):
    region, voxels = place(Labels.empty(shape), numbered(read_sections(path, shape, z), 1), None, None)
    return Labels(voxels, tuple(part.start for part in region), shape).read()


@given(arrays(np.uint32, (2, 7, 8), elements=st.sampled_from([0, 1, 1, 70_000]), fill=st.nothing()))
def test_holes_islands_and_single_pixels_come_back_exactly(tmp_path_factory, voxels):
    voxels[0, 0, 0] = 5
    path = tmp_path_factory.mktemp("rois") / "set.zip"
    write_rois(path, [roi for _, rois in label_rois(Labels.from_array(voxels)) for roi in rois])
    assert np.array_equal(painted(path, voxels.shape), voxels)


@pytest.mark.parametrize("kind", ["stardist_rois", "roi_manager"])
def test_an_export_restores_a_frame_and_one_undo_takes_that_back(flawed, tmp_path, kind):
    morula.export_results(flawed.results, tmp_path / "rois", format="rois")
    t = flawed.fused[0]
    source = tmp_path / "rois" / kind / (f"f{t}.zip" if kind == "roi_manager" else "")
    with morula.correcting(flawed.results) as session:
        with pytest.raises(MorulaError, match="changes nothing"):
            session.import_rois(source)
        before = session.labels(t).read()
        session.delete(*flawed.fused)
        deleted = label_bytes(flawed.results)
        session.import_rois(source)
        assert np.array_equal(session.labels(t).read(), before)
        session.undo()
        assert label_bytes(flawed.results) == deleted
    with pytest.raises(MorulaError, match="someone has corrected"):
        morula.export_results(flawed.results, tmp_path / "rois", format="rois")


def test_a_slices_zip_replaces_that_slice_and_keeps_blastospims_border_pixels(editor, tmp_path):
    diamond = ImagejRoi.frompoints([[20, 10], [23, 13], [20, 16], [17, 13]], name="3_7.0")
    write_rois(tmp_path / "other.label_3.zip", [diamond, ImagejRoi.frompoints([[1, 1], [1, 3]], name="3_7.1")])
    before = editor.labels(3).read()
    editor.import_rois(tmp_path, t=3)
    after, (y, x) = editor.labels(3).read(), np.indices(before.shape[1:])
    assert np.array_equal(after[2], 7 * ((abs(y - 13) + abs(x - 20) <= 3) | ((x == 1) & (abs(y - 2) <= 1))))
    assert np.array_equal(np.delete(after, 2, 0), np.delete(before, 2, 0))


def test_nameless_rois_on_top_of_each_other_are_one_new_nucleus(editor, tmp_path):
    rois = [square("a", 20, 16, z=0), square("0002-0018-0023", 21, 16), square("c", 10, 6, z=1)]
    write_rois(tmp_path / "RoiSet.zip", rois)
    before = editor.labels(5).read()
    editor.import_rois(tmp_path / "RoiSet.zip", t=5)
    after = editor.labels(5).read()
    assert (after[0, 17, 22], after[1, 17, 22], after[1, 7, 13]) == (4, 4, 5)
    assert np.array_equal(after[before > 0], before[before > 0])


def test_one_roi_replaces_one_slice_of_its_nucleus(editor, tmp_path):
    square("3_1", 2, 2).tofile(tmp_path / "3_1.roi")
    editor.import_rois(tmp_path / "3_1.roi", t=3)
    assert (editor.labels(3).read() == 1).sum(axis=(1, 2)).tolist() == [0, 70, 16, 70, 0, 0, 0, 0]


def test_a_slice_counted_through_a_hyperstack_is_found(editor, tmp_path):
    write_rois(tmp_path / "RoiSet.zip", [square("0010-0018-0022", 20, 16)])
    editor.import_rois(tmp_path / "RoiSet.zip", t=5)
    assert editor.labels(5).read()[1, 17, 21] == 4


@pytest.mark.parametrize(
    ("roi", "message"),
    [
        (square("a", 1, 1), "on no slice"),
        (square("99_1", 1, 1), "outside"),
        (square("1_1", 500, 1), "outside"),
        (square("1_0", 1, 1), "label 0"),
        (square("1_1", 1, 1, t=1), "another frame"),
        (ImagejRoi(roitype=ImagejRoi().roitype.LINE, name="1_1"), "not a plain area"),
        (None, "damaged"),
    ],
)
def test_rois_that_cannot_be_placed_are_refused(editor, tmp_path, roi, message):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr(f"{roi.name if roi else 'a'}.roi", roi.tobytes() if roi else square("a", 1, 1).tobytes()[:70])
    with pytest.raises(MorulaError, match=message):
        editor.import_rois(tmp_path / "set.zip", t=3)
    assert not editor.log.path.exists()
