import numpy as np
import pytest
import tifffile

import morula
from morula import MorulaError
from morula.images.tiff import write_tiff
from morula.simulate import render, simulate_embryo
from tests.movies import SMALL, command, modified, write_movie


def counts(out):
    return morula.open_results(out).nuclei().groupby("t").size().to_dict()


def error_line(*arguments):
    done = command(*arguments)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    return done.stderr.splitlines()[-1]


def test_a_truncated_frame_is_named_and_the_others_are_kept(tmp_path):
    images, out = write_movie(tmp_path, range(3)), tmp_path / "out"
    whole = (images / "f1.tif").read_bytes()
    (images / "f1.tif").write_bytes(whole[: len(whole) // 2])
    assert "f1.tif" in error_line("run", images, "-o", out)
    saved = modified(out / "labels")
    assert sorted(saved) == ["t00000.tif", "t00002.tif"]
    with pytest.raises(MorulaError, match="not finished"):
        morula.track_nuclei(out)
    (images / "f1.tif").write_bytes(whole)
    assert morula.run(images, out).tracks == 8
    assert saved.items() < modified(out / "labels").items()


@pytest.mark.parametrize("fill", ["noise", 0, 65535])
def test_a_frame_that_shows_nothing_is_bridged(tmp_path, fill):
    images = write_movie(tmp_path, range(5))
    voxels = np.random.default_rng(0).normal(118, 3.4, SMALL.shape) if fill == "noise" else np.full(SMALL.shape, fill)
    write_tiff(images / "f2.tif", voxels.astype(np.uint16), SMALL.voxel_size)
    summary = morula.run(images, tmp_path / "out")
    assert counts(tmp_path / "out") == {0: 8, 1: 8, 3: 8, 4: 8}
    assert summary.tracks == 8
    assert any("frame 2" in note for note in summary.notes)


def test_a_movie_without_nuclei_gives_empty_tables(tmp_path):
    write_tiff(tmp_path / "dark.tif", np.zeros(SMALL.shape, np.uint16), SMALL.voxel_size)
    summary = morula.run(tmp_path / "dark.tif", tmp_path / "out")
    assert (summary.nuclei, summary.tracks) == (0, 0)
    assert summary.report.exists()


def test_saturated_nuclei_are_found(tmp_path):
    image = render(simulate_embryo(seed=0, frames=1, polar_bodies=0), 0, SMALL).image
    write_tiff(tmp_path / "bright.tif", np.clip((image - 118.0) * 10, 0, 255).astype(np.uint8), SMALL.voxel_size)
    assert morula.run(tmp_path / "bright.tif", tmp_path / "out").nuclei == 8


@pytest.mark.parametrize("cells", [1, 2])
def test_one_or_two_nuclei_are_tracked(tmp_path, cells):
    embryo = simulate_embryo(seed=0, frames=3, start_cells=cells, polar_bodies=0)
    for t in range(3):
        write_tiff(tmp_path / "images" / f"f{t}.tif", render(embryo, t, SMALL).image, SMALL.voxel_size)
    summary = morula.run(tmp_path / "images", tmp_path / "out")
    assert (summary.nuclei, summary.tracks) == (3 * cells, cells)


def test_a_2d_image_is_named(tmp_path):
    tifffile.imwrite(tmp_path / "flat.tif", np.zeros((64, 64), np.uint16))
    assert "flat.tif" in error_line("run", tmp_path / "flat.tif", "-o", tmp_path / "out", "--voxel-size", 2, 1, 1)


def test_a_missing_voxel_size_is_asked_for(tmp_path):
    tifffile.imwrite(tmp_path / "bare.tif", np.zeros((8, 64, 64), np.uint16))
    line = error_line("run", tmp_path / "bare.tif", "-o", tmp_path / "out")
    assert "bare.tif" in line
    assert "--voxel-size" in line


@pytest.mark.parametrize("voxel_size", [(0, 1, 1), (2000, 208, 208), (float("nan"), 1, 1)])
def test_an_impossible_voxel_size_is_refused(finished, voxel_size):
    with pytest.raises(MorulaError, match="micrometres"):
        morula.run(finished / "images", finished / "out", voxel_size=voxel_size)
