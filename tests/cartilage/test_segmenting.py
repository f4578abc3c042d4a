import nibabel
import numpy as np
import pytest
import tifffile
from typer.testing import CliRunner

from morula import MorulaError, cartilage
from morula.cartilage import segmenting
from morula.cartilage.card import CartilageCard
from morula.cartilage.inference import SliceSegmenter
from morula.cli import app
from morula.images import open_planes
from morula.masks.folder import holding_masks, open_masks
from morula.networks.folder import read_card, read_network
from tests.cartilage.overlap import dice
from tests.cartilage.scans import SIZE, STRAY, saved, shell, with_stray_piece
from tests.marks import keras_warnings

pytestmark = keras_warnings


@pytest.fixture
def segment(shell_model, tmp_path):
    return lambda scan, **options: cartilage.segment(scan, tmp_path / "out", model=shell_model.folder, **options)


def test_the_command_writes_a_calibrated_mask_and_a_report(shell_model, tmp_path):
    image, truth = shell(5)
    scan = saved(tmp_path / "new.tif", image)
    arguments = ["cartilage", "segment", scan, "-o", tmp_path / "out", "--model", shell_model.folder]
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    mask = open_planes(tmp_path / "out" / "mask.tif")
    assert dice(mask.read(), truth) > 0.95
    assert mask.voxel_size == SIZE
    assert f"{mask.read().sum() * 216e-9:.4g} cubic" in result.output
    assert "Verdict: good." in result.output
    assert "Grey values of tissue" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_a_finer_nifti_scan_keeps_its_grid_and_the_tissue_at_its_edge(segment, tmp_path):
    image, truth = shell(5, (3, 131, 177), zoom=2.5, shift=1.5)
    scan = nibabel.Nifti1Image(image.T, np.diag([-0.0024, 0.0024, 0.006, 1]))
    scan.header.set_xyzt_units("mm")
    nibabel.save(scan, tmp_path / "fine.nii.gz")
    mask = nibabel.load(segment(tmp_path / "fine.nii.gz").mask)
    voxels = np.asarray(mask.dataobj).T
    np.testing.assert_allclose(mask.affine, scan.affine, atol=1e-8)
    assert dice(voxels, truth) > 0.9
    assert dice(voxels[..., -2:], truth[..., -2:]) > 0.8


def test_tiles_give_the_whole_slices_result(shell_model):
    network = read_network(shell_model.folder)
    image = np.random.default_rng(0).random((7, 200, 240), np.float32) * 3
    whole, tiled = (SliceSegmenter(network, most).probabilities(image) for most in (10**6, 150**2))
    assert whole.std() > 0.05
    assert np.abs(whole - tiled).max() < 0.05


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (3, 2), (45, 70)])
@pytest.mark.parametrize(("dark", "mode"), [(None, "reflect"), (0, "constant")])
def test_a_slice_of_any_size_gets_the_mask_that_it_has_within_its_padding(shell_model, shape, dark, mode):
    network, stack = read_network(shell_model.folder), 3 * np.random.default_rng(0).random((7, *shape), np.float32)
    padded = np.pad(stack, [(0, 0), *((0, -size % network.alignment[0]) for size in shape)], mode)
    segmenter = SliceSegmenter(network, dark=dark)
    expected = segmenter(padded, padded.shape[1:])[: shape[0], : shape[1]]
    np.testing.assert_array_equal(segmenter(stack, shape), expected, strict=True)


def test_a_model_that_learnt_with_dark_edges_is_still_run_so(shell_model, tmp_path, monkeypatch):
    card = read_card(shell_model.folder, CartilageCard)
    released = CartilageCard(**card.model_dump(exclude={"mirrored_edges"}))
    seen, segment_slices = [], segmenting.segment_slices
    monkeypatch.setattr(segmenting, "segment_slices", lambda *given: seen.append(given[-1]) or segment_slices(*given))
    for name, each in (("new", card), ("released", released)):
        monkeypatch.setattr(segmenting, "read_card", lambda *_, each=each: each)
        cartilage.segment(saved(tmp_path / f"{name}.tif", shell(5)[0][:2]), tmp_path / name, model=shell_model.folder)
    assert seen == [None, 0]


def test_a_weakly_stained_scan_is_flagged(segment, tmp_path):
    result = segment(saved(tmp_path / "weak.tif", shell(5)[0] // 3))
    assert "unlike the training scans' (contrast)" in result.warnings[0]
    assert result.verdict.state == "check" and "Correct some slices" in result.report.read_text(encoding="utf-8")
    assert "Poor staining" in result.report.read_text(encoding="utf-8")


def test_a_run_resumes_and_takes_in_corrections(segment, tmp_path):
    scan, totals = saved(tmp_path / "new.tif", shell(5)[0], None), set()

    def interrupt(task, done, total):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        segment(scan, voxel_size=SIZE, progress=interrupt)
    with holding_masks(tmp_path / "out") as masks:
        masks.correct(2, np.ones(masks.shape, np.uint8), "paint", "All of it")
    result = segment(scan, progress=lambda task, done, total: totals.add((task, total)))
    assert ("Segmenting", 3) in totals
    assert [plane.all() for plane in tifffile.imread(result.mask)] == [z == 2 for z in range(8)]
    assert open_masks(tmp_path / "out").checked() == [2]


def test_a_users_own_mask_is_never_overwritten(segment, tmp_path):
    scan, mask = saved(tmp_path / "new.tif", shell(5)[0]), saved(tmp_path / "out" / "mask.tif", shell()[1])
    with pytest.raises(MorulaError, match="not written by this command"):
        segment(scan)
    mask.unlink()
    tifffile.imwrite(segment(scan).mask, np.ones((8, 50, 70), np.uint8))
    with pytest.raises(MorulaError, match="changed since"):
        segment(scan)
    assert tifffile.imread(mask).all()


@pytest.mark.parametrize(
    ("image", "size", "message"),
    [
        (shell()[0], None, "does not state its voxel size"),
        (shell()[0], (0.006, 0.006, 0.006), "in micrometres"),
        (shell()[0], (6, -6, 6), "not possible"),
        (np.zeros((5, 9, 9), np.uint8), SIZE, "is blank"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(segment, tmp_path, image, size, message):
    with pytest.raises(MorulaError, match=message):
        segment(saved(tmp_path / "bad.tif", image, None), voxel_size=size)
    assert not (tmp_path / "out").exists()


def test_the_results_do_not_go_among_the_slices(segment, tmp_path):
    for z, image in enumerate(shell()[0]):
        saved(tmp_path / "out" / f"slice_{z}.tif", image[None])
    with pytest.raises(MorulaError, match="scan's own files"):
        segment(tmp_path / "out", voxel_size=SIZE)


def test_smaller_pieces_go_only_on_request_and_come_back(segment, tmp_path):
    image, truth = with_stray_piece()
    scan = saved(tmp_path / "new.tif", image)
    whole = tifffile.imread(segment(scan).mask)
    assert whole[STRAY].any()
    with holding_masks(tmp_path / "out") as masks:
        masks.correct(2, whole[2], "confirm", "Right")
    result = segment(scan, largest=1)
    kept = tifffile.imread(result.mask)
    assert np.flatnonzero(kept[STRAY].any(axis=(1, 2))).tolist() == [2]
    np.testing.assert_array_equal(kept[truth], whole[truth])
    assert "dropped the smaller pieces" in result.notes[0]
    assert segment(scan, largest=1).notes == result.notes
    np.testing.assert_array_equal(tifffile.imread(segment(scan).mask), whole)


def test_another_scans_results_stay_but_a_changed_scans_are_renewed(segment, tmp_path):
    first = segment(saved(tmp_path / "first.tif", shell(5)[0]))
    image, truth = shell(6, shift=0.5)
    with pytest.raises(MorulaError, match="another scan"):
        segment(saved(tmp_path / "second.tif", image))
    with pytest.raises(MorulaError, match=r"is a results folder.*first\.tif"):
        segment(first.mask.parent)
    assert dice(tifffile.imread(segment(saved(tmp_path / "first.tif", image)).mask), truth) > 0.95


def test_a_series_of_stacks_is_not_taken_for_slices(segment, tmp_path):
    tifffile.imwrite(series := tmp_path / "4d.tif", np.stack([shell()[0]] * 2), imagej=True, metadata={"axes": "TZYX"})
    with pytest.raises(MorulaError, match="series of 2 stacks"):
        segment(series, voxel_size=SIZE)
    with pytest.raises(MorulaError, match="series of 2 stacks"):
        cartilage.thickness(series, tmp_path / "walls", voxel_size=SIZE)
