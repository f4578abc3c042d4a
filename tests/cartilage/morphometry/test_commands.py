import os
import re
from types import SimpleNamespace

import nibabel
import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image

from morula import cartilage
from morula.errors import MorulaError
from morula.folders.lock import locked
from morula.images import open_planes
from morula.masks.folder import MaskClass, writing_masks
from tests.cartilage.morphometry.shapes import measured, shape
from tests.faults.kills import kill_moments, restore
from tests.faults.writes import contents
from tests.movies import command
from tests.report.browser import CHROMIUM, browser_page

SIDES = (4.0, 2.0, 3.0)
SHELL = shape("shell", 7)[0][2:, 1:]


def saved(path, voxels=SHELL):
    tifffile.imwrite(path, voxels.astype(np.uint8) if voxels.dtype == bool else voxels, photometric="minisblack")
    return path


def sliced(folder, voxels=SHELL, first=0):
    folder.mkdir()
    for z, plane in enumerate(voxels, first):
        Image.fromarray(plane * np.uint8(255 if z % 2 else 1)).save(folder / f"slice{z}.png")
    return folder


def nifti(path, voxels=SHELL, sign=1):
    image = nibabel.Nifti1Image(voxels.T.astype(np.uint8), np.diag([sign * 0.003, 0.002, 0.004, 1]))
    image.header.set_xyzt_units("mm")
    nibabel.save(image, path)
    return path


def assert_thickness(folder, mask=SHELL):
    np.testing.assert_allclose(tifffile.imread(folder / "thickness.tif"), measured(mask, SIDES), rtol=1e-6)


def test_the_command_writes_a_stack_tables_and_a_mesh(tmp_path):
    done = command("cartilage", "thickness", saved(tmp_path / "a.tif"), "-o", tmp_path, "--voxel-size", "4", "2", "3")
    assert done.returncode == 0, done.stderr
    assert_thickness(tmp_path)
    assert open_planes(tmp_path / "thickness.tif").voxel_size == SIDES
    values = measured(SHELL, SIDES)[SHELL]
    histogram, summary = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("histogram", "summary"))
    assert list(histogram["voxels"]) == list(np.histogram(values, [0, *histogram["to_um"]])[0])
    found = summary.loc[0, ["mean_um", "sd_um", "median_um", "max_um", "volume_mm3"]].tolist()
    assert found == pytest.approx(
        [values.mean(), values.std(), np.median(values), values.max(), len(values) * 24e-9], 1e-5
    )
    header, body = (tmp_path / "thickness.ply").read_bytes().split(b"end_header\n", 1)
    points, faces = map(int, re.findall(rb"element \w+ (\d+)", header))
    vertices = np.frombuffer(body, "3<f4,3u1,<f4", points)
    assert len(body) == vertices.nbytes + 13 * faces
    np.testing.assert_allclose(vertices["f0"].mean(axis=0), [22 * 3, 21 * 2, 20 * 4], atol=0.1)
    assert len(np.unique(vertices["f1"], axis=0)) > 10
    assert values.min() <= vertices["f2"].min() < vertices["f2"].max() <= values.max()


def test_slices_nifti_and_labels_give_the_same(tmp_path):
    cartilage.thickness(sliced(tmp_path / "slices"), tmp_path / "a", voxel_size=SIDES)
    cartilage.thickness(nifti(tmp_path / "mask.nii.gz"), tmp_path / "b")
    labelled = saved(tmp_path / "labels.tif", np.where(SHELL, 2 + np.arange(44) % 2, 1).astype(np.uint16))
    with pytest.raises(MorulaError, match=r"several values besides 0 \(1, 2, 3\).*`labels=`"):
        cartilage.thickness(labelled, tmp_path / "c", voxel_size=SIDES)
    cartilage.thickness(labelled, tmp_path / "c", voxel_size=SIDES, labels=[2, 3])
    for name in "abc":
        assert_thickness(tmp_path / name)


def test_a_segmented_folder_is_measured_with_its_corrections(tmp_path):
    planes, folder = open_planes(saved(tmp_path / "scan.tif")), tmp_path / "segmented"
    corrected = SHELL.copy()
    corrected[20] = True
    with writing_masks(folder, planes, [MaskClass("a")], workflow="cartilage", method="m", voxel_size=SIDES) as masks:
        with pytest.raises(MorulaError, match="no mask for 42 of its 42 slices"):
            cartilage.thickness(folder, folder / "thickness")
        for z, plane in enumerate(SHELL):
            masks.write_computed(z, plane)
        masks.correct(20, corrected[20], "paint", "Painted")
    with pytest.raises(MorulaError, match="mask's own files"):
        cartilage.thickness(folder, folder)
    cartilage.thickness(folder, folder / "thickness")
    assert_thickness(folder / "thickness", corrected)


@pytest.mark.parametrize(
    ("voxels", "sides", "message"),
    [
        (SHELL, None, "does not state its voxel size"),
        (SHELL, (0, 1, 1), "not possible"),
        (SHELL & False, SIDES, "No voxel"),
        (SHELL | True, SIDES, "Every voxel"),
        (np.random.default_rng(0).random(SHELL.shape, np.float32), SIDES, "threshold it first"),
    ],
)
def test_bad_masks_are_refused(tmp_path, voxels, sides, message):
    with pytest.raises(MorulaError, match=message):
        cartilage.thickness(saved(tmp_path / "mask.tif", voxels), tmp_path / "out", voxel_size=sides)


def test_a_missing_slice_is_refused(tmp_path):
    (sliced(tmp_path / "slices") / "slice17.png").unlink()
    with pytest.raises(MorulaError, match="lacks slice 17"):
        cartilage.thickness(tmp_path / "slices", tmp_path / "out", voxel_size=SIDES)


def test_a_mask_too_large_for_the_memory_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=100_000))
    with pytest.raises(MorulaError, match="free memory"):
        cartilage.thickness(saved(tmp_path / "mask.tif"), tmp_path / "out", voxel_size=SIDES)


def test_one_voxel_in_one_slice(tmp_path):
    mask = saved(tmp_path / "mask.tif", np.pad([[True]], 3))
    result = cartilage.thickness(mask, tmp_path / "out", voxel_size=(6, 6, 6))
    assert result.statistics.max_um == 9
    assert "one slice" in result.notes[0]


def test_nothing_of_a_user_is_overwritten(tmp_path):
    mask, out = saved(tmp_path / "thickness.tif"), tmp_path / "out"
    with pytest.raises(MorulaError, match="mask's own files"):
        cartilage.thickness(mask, tmp_path, voxel_size=SIDES)
    with locked(out, out / ".lock"), pytest.raises(MorulaError, match="in use"):
        cartilage.thickness(mask, out, voxel_size=SIDES)
    cartilage.thickness(mask, out, voxel_size=SIDES)
    with pytest.raises(MorulaError, match="not written by this command"):
        cartilage.compare(mask, mask, out)
    (out / "summary.csv").write_text("my notes")
    with pytest.raises(MorulaError, match=r"summary\.csv was changed"):
        cartilage.thickness(mask, out, voxel_size=SIDES)
    assert (out / "summary.csv").read_text() == "my notes"


def test_a_killed_comparison_is_repeated_and_leaves_nothing_stale(tmp_path):
    mask, out = saved(tmp_path / "mask.tif"), tmp_path / "out"
    cartilage.compare(mask, mask, out, voxel_size=SIDES)
    unbroken, moments = kill_moments(out, lambda: cartilage.compare(mask, mask, out))
    assert not [name for name in unbroken if "histogram" in str(name)]
    for state in list(moments.values())[1::5]:
        restore(out, state)
        cartilage.compare(mask, mask, out)
        assert {name for name in contents(out) if ".partial" not in str(name)} == set(unbroken)


def test_dice_equals_the_authors(data, tmp_path):
    folder = data / "microct" / "cartilage_masks"
    done = command(
        "cartilage", "compare", folder / "Predicted_masks", "--truth", folder / "Ground_truth", "-o", tmp_path
    )
    assert done.returncode == 0, done.stderr
    theirs = re.findall(r"Dice: (\S+)", (folder / "Predicted_masks" / "results.txt").read_text())
    assert len(theirs) == 50
    assert list(pd.read_csv(tmp_path / "slices.csv")["dice"]) == pytest.approx(list(map(float, theirs)), abs=1e-6)


def test_comparison_of_surfaces_and_thickness(tmp_path):
    wedge = np.abs(np.arange(30)[:, None, None] - 14) < np.linspace(1, 9, 60) + np.zeros((5, 1))
    moved = np.roll(wedge, 2, axis=0)
    result = cartilage.compare(saved(tmp_path / "a.tif", moved), nifti(tmp_path / "b.nii", wedge), tmp_path / "out")
    assert result.scores["dice"] == pytest.approx((wedge & moved).sum() / wedge.sum())
    assert result.scores["surface_max_um"] == pytest.approx(8)
    assert result.scores["spearman"] == pytest.approx(1)
    assert result.scores["mask_mean_um"] == pytest.approx(measured(wedge, SIDES)[wedge].mean())


def test_masks_of_other_grids_are_refused(tmp_path):
    pairs = {
        "41 x 43 x 44 voxels": (saved(tmp_path / "a.tif", SHELL[1:]), saved(tmp_path / "b.tif")),
        "another orientation": (nifti(tmp_path / "a.nii", sign=-1), nifti(tmp_path / "b.nii")),
        "numbered alike": (sliced(tmp_path / "a"), sliced(tmp_path / "b", first=100)),
    }
    for message, pair in pairs.items():
        with pytest.raises(MorulaError, match=message):
            cartilage.compare(*pair, tmp_path / "out")


@pytest.mark.skipif(not CHROMIUM and os.environ.get("CI") != "true", reason="no chromium on PATH")
def test_a_reader_turns_the_surface_and_reads_its_thickness(tmp_path):
    mask = np.zeros((30, 24, 24), bool)
    mask[2:6, 2:22, 2:22] = mask[18:28, 2:22, 2:22] = True
    cartilage.thickness(saved(tmp_path / "<img src=x onerror=alert(1)>.tif", mask), tmp_path, voxel_size=(10, 10, 10))
    with browser_page() as (page, faults):
        page.goto((tmp_path / "report.html").as_uri())

        def middle_um():
            page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
            page.mouse.move(0, 0)
            page.hover("#surface-canvas")
            return float(page.inner_text("#surface-value").split()[0])

        assert middle_um() == pytest.approx(40, abs=10)
        page.fill("#surface-cut", "40")
        assert middle_um() == pytest.approx(100, abs=10)
        page.fill("#surface-cut", "0")
        for _ in range(21):
            page.press("#surface-canvas", "ArrowRight")
        assert middle_um() == pytest.approx(100, abs=10)
        assert not faults
