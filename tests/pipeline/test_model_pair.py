import shutil

import h5py
import numpy as np
import pandas as pd
import pytest

import morula
from morula.errors import MorulaError
from morula.images.tiff import write_tiff
from morula.pipeline import model_pair
from morula.segment.models import BUNDLED
from tests.segment.balls import VOXEL_SIZE, lattice

COUNTS = [20, 34, 49, 40, 50, 49, 60, 70, 70, 72, 45]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """A movie, and a pair of models of which the late one draws smaller nuclei."""
    folder = tmp_path_factory.mktemp("pair")
    for t, count in enumerate(COUNTS):
        write_tiff(folder / "movie" / f"t{t}.tif", lattice(count, t), VOXEL_SIZE)
    late = shutil.copytree(BUNDLED.with_name("bundled-1"), folder / "late")
    with h5py.File(late / "weights_best.h5", "r+") as weights:
        for name in weights["dist"].attrs["weight_names"]:
            weights["dist"][name][...] *= 0.88
    return folder / "movie", f"bundled-1,{late}"


@pytest.fixture(scope="module")
def done(inputs, tmp_path_factory):
    output = tmp_path_factory.mktemp("done")
    return output, morula.segment_movie(inputs[0], output, model=inputs[1])


def contents(output):
    files = [output / "nuclei.csv", *output.glob("labels/*"), *output.glob("second/*")]
    return {path.relative_to(output): path.read_bytes() for path in files}


def test_the_late_model_takes_over_once(done):
    output, summary = done
    frames = pd.read_csv(output / "nuclei.csv").groupby("t")["volume_um3"]
    assert frames.size().tolist() == COUNTS
    assert (frames.median() < 0.85 * frames.median()[0]).tolist() == [t >= 4 for t in range(len(COUNTS))]
    assert sorted(path.name for path in (output / "second").iterdir()) == [f"t{t:05d}.tif" for t in range(1, 7)]
    assert any("takes over in frame 4" in note for note in summary.notes)


def test_volumes_are_averaged_from_32_to_64_nuclei(inputs, done, tmp_path):
    output = shutil.copytree(done[0], tmp_path / "out")
    morula.run(inputs[0], output)
    medians = pd.read_csv(output / "nuclei.csv").groupby("t")[["volume_um3", "volume_averaged_um3"]].median()
    middle = (medians["volume_um3"][0] + medians["volume_um3"][9]) / 2
    assert np.allclose(medians["volume_averaged_um3"][1:7], middle, rtol=0.05)


def test_a_stopped_run_resumes_to_the_same_result_and_then_segments_nothing(inputs, done, tmp_path, monkeypatch):
    def stop(task, frames_done, total):
        if frames_done == 6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        morula.segment_movie(inputs[0], tmp_path, model=inputs[1], progress=stop)
    morula.segment_movie(inputs[0], tmp_path)
    assert contents(tmp_path) == contents(done[0])
    monkeypatch.setattr(model_pair, "segment_frame", None)
    morula.segment_movie(inputs[0], tmp_path)


def test_workers_give_the_same_result(inputs, done, tmp_path):
    morula.segment_movie(inputs[0], tmp_path, model=inputs[1], workers=2)
    assert contents(tmp_path) == contents(done[0])


def test_a_bad_frame_is_named_and_the_others_are_kept(inputs, tmp_path):
    movie = shutil.copytree(inputs[0], tmp_path / "movie", ignore=shutil.ignore_patterns("t[3-9].tif"))
    write_tiff(movie / "t1.tif", lattice(34), VOXEL_SIZE)
    (movie / "t1.tif").write_bytes((movie / "t1.tif").read_bytes()[:9000])
    with pytest.raises(MorulaError, match=r"t1\.tif"):
        morula.segment_movie(movie, tmp_path / "out", model=inputs[1])
    assert len(list(tmp_path.glob("out/labels/*"))) == 3


def test_going_back_to_one_model_removes_the_second_labels(inputs, done, tmp_path):
    output = shutil.copytree(done[0], tmp_path / "out")
    morula.segment_movie(inputs[0], output, model="bundled")
    assert not (output / "second").exists()
