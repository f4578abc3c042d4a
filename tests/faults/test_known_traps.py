"""What has bitten the users of other tools, through the whole pipeline. The readers' own tests have the rest."""

import gc
import itertools
import shutil
import tracemalloc

import numpy as np
import pytest
import tifffile

import morula
from morula.images import Labels, write_labels
from morula.images.tiff import write_tiff

VOXEL = (4.0, 1.0, 1.0)
pytestmark = pytest.mark.usefixtures("no_report")


def blocks(labels, shift=0, shape=(12, 40, 60)):
    """Three nuclei of 12 um. The second is 5 planes (20 um) below the first, and the third 18 pixels beside it."""
    voxels = np.zeros(shape, np.uint32)
    for label, (z, x) in zip(labels, ((1, 4), (6, 4), (1, 22)), strict=True):
        voxels[z : z + 3, 4:16, x + shift : x + shift + 12] = label
    return voxels


def test_frame_numbers_large_labels_and_micrometres_reach_the_tables(tmp_path):
    folder, labels = tmp_path / "mes données [1] & $x", [65_535, 65_536, 3_000_000_000]
    for t in (1, 2, 10, 100):
        write_labels(folder / "labels" / f"é {t}.tif", Labels.from_array(blocks(labels, t % 3)), VOXEL)
        write_tiff(folder / "histone" / f"é {t}.tif", (blocks([1, 1, 1], t % 3) * 50 + 7).astype(np.uint16), VOXEL)
        if t != 2:
            write_tiff(folder / "signal" / f"{t:04d}.tif", (blocks([1, 1, 1], t % 3) * t).astype(np.uint16), VOXEL)
    out, given = folder / "résultats [a]", {"labels": folder / "labels" / "*.tif", "camera_shift": "off"}
    morula.run(folder / "histone" / "é *.tif", out, signals={"Cdx2": folder / "signal" / "*.tif"}, **given)
    nuclei = morula.open_results(out).nuclei()
    assert nuclei["label"].tolist() == labels * 4
    assert nuclei["parent_label"].dropna().tolist() == labels * 3
    by_frame = nuclei.groupby("t").first()
    assert by_frame["parent_t"].dropna().to_dict() == {2: 1, 10: 2, 100: 10}
    assert by_frame["Cdx2_mean"].dropna().to_dict() == {1: 1, 10: 10, 100: 100}
    assert nuclei["volume_um3"].eq(12**3).all()
    assert nuclei["z_um"][1] - nuclei["z_um"][0] == 20
    assert nuclei["neighbour_gap_um"][1] > nuclei["neighbour_gap_um"][2]
    assert np.unique(tifffile.imread(out / "labels" / "t00100.tif")).tolist() == [0, *labels]


@pytest.mark.parametrize("planes", [2, 3, 4])
def test_a_thin_stack_stays_a_stack(tmp_path, planes):
    for t in range(2):
        voxels = blocks([1, 2, 3])[1 : 1 + planes].astype(np.uint16)
        tifffile.imwrite(tmp_path / f"t{t}.tif", voxels, photometric="minisblack")
    assert morula.track_nuclei(tmp_path, tmp_path / "out", voxel_size=VOXEL).tracks == 2
    with tifffile.TiffFile(tmp_path / "out" / "labels" / "t00001.tif") as file:
        assert (file.series[0].axes, file.series[0].shape) == ("ZYX", voxels.shape)


def test_labels_and_tracks_keep_their_numbers_when_frames_are_added(embryo, run):
    (embryo / "images" / "f2.tif").rename(embryo / "f2.tif")
    run()
    before = morula.open_results(embryo / "out").nuclei()[["t", "label", "x_um", "track"]]
    (embryo / "f2.tif").rename(embryo / "images" / "f2.tif")
    shutil.rmtree(embryo / "out")
    run()
    assert morula.open_results(embryo / "out").nuclei()[before.columns][: len(before)].equals(before)


def test_memory_does_not_grow_from_frame_to_frame(embryo, run):
    held = []

    def weigh(task, done, total):
        if done == total and task in ("Segmenting", "Measuring Cdx2"):
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])

    run(camera_shift="off")
    tracemalloc.start()
    try:
        for added in (range(3, 5), range(5, 11)):
            for t, name in itertools.product(added, ("images", "signal")):
                shutil.copyfile(embryo / name / f"f{t % 3}.tif", embryo / name / f"f{t}.tif")
            run(progress=weigh)
    finally:
        tracemalloc.stop()
    assert max(held[2:]) - min(held[:2]) < (embryo / "images" / "f0.tif").stat().st_size
