"""Inputs, settings and places that change between two runs."""

import os
import shutil

import numpy as np
import pytest
import tifffile

import morula
from morula import MorulaError
from morula.images.tiff import TiffFrame, write_tiff
from morula.simulate import Microscope
from tests.faults.writes import contents, differing
from tests.movies import tables, write_movie


def fresh(embryo, **options):
    """The tables of a first run on what the embryo's folder holds now."""
    shutil.rmtree(embryo / "fresh", ignore_errors=True)
    morula.run(embryo / "images", embryo / "fresh", **{"signals": {"Cdx2": embryo / "signal"}} | options)
    return tables(embryo / "fresh")


def work_of(command):
    steps = []
    command(progress=lambda *step: steps.append(step))
    return {task: total for task, _, total in steps}


UNFINISHED = {
    "empty": lambda path: os.truncate(path, 0),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "fewer planes": lambda path: tifffile.imwrite(path, tifffile.imread(path)[:20]),
}


@pytest.mark.parametrize("state", UNFINISHED)
def test_the_frame_that_the_microscope_is_writing_waits_for_the_next_run(embryo, filmed, run, state):
    UNFINISHED[state](embryo / "images" / "f2.tif")
    (embryo / "signal" / "f2.tif").unlink()
    UNFINISHED[state](embryo / "signal" / "f1.tif")
    summary = run()
    assert (summary.frames, summary.tracks) == (2, 8)
    assert "The last frame, 2 (f2.tif), is unfinished" in " ".join(summary.notes)
    assert morula.open_results(embryo / "out").nuclei().groupby("t")["Cdx2_mean"].count().tolist() == [8, 0]

    for name in ("images/f2.tif", "signal/f1.tif", "signal/f2.tif"):
        shutil.copyfile(filmed / name, embryo / name)
    assert work_of(run)["Segmenting"] == 1
    assert tables(embryo / "out") == fresh(embryo)
    assert "unfinished" not in " ".join(run().notes)


def test_a_frame_that_is_finished_during_the_run_is_read_again(embryo, filmed, run):
    path = embryo / "images" / "f2.tif"
    voxels = np.array(TiffFrame(path).read())
    voxels[20:] = 0
    write_tiff(path, voxels, morula.open_movie(path).voxel_size)

    def finish(task, done, total):
        if (task, done) == ("Segmenting", total):
            shutil.copyfile(filmed / "images" / "f2.tif", path)

    run(progress=finish)
    assert tables(embryo / "out") != fresh(embryo)
    run()
    assert tables(embryo / "out") == tables(embryo / "fresh")


def test_changed_settings_give_what_a_first_run_would(embryo, run):
    run()
    given = {}
    for change in ({"camera_shift": "2,-1"}, {"voxel_size": (2.2, 0.9, 0.9)}, {"signals": {"Cdx2": embryo / "images"}}):
        before = tables(embryo / "out")
        run(**change)
        assert before != tables(embryo / "out") == fresh(embryo, **(given := given | change))


def test_frames_that_left_the_movie_are_named_and_keep_their_corrections(embryo, run):
    run()
    with morula.correcting(embryo / "out") as session:
        session.delete(0, 2)
    (embryo / "images" / "f0.tif").rename(embryo / "f0.tif")
    summary = run()
    assert summary.nuclei == 16
    assert "no longer has frame 0." in " ".join(summary.notes)
    (embryo / "f0.tif").rename(embryo / "images" / "f0.tif")
    assert run().nuclei == 23


def test_a_decision_about_the_lineage_outlasts_new_labels_around_it(embryo, run):
    run()
    with morula.correcting(embryo / "out") as session:
        session.death((1, 3))
    kept = (embryo / "out" / "labels" / "t00001.tif").read_bytes()
    assert work_of(lambda **more: run(voxel_size=(2, 0.9, 0.9), **more))["Segmenting"] == 2
    results = morula.open_results(embryo / "out")
    assert results.labels.path(1).read_bytes() == kept
    assert results.nuclei().query("status == 'death'")[["t", "label"]].to_numpy().tolist() == [[1, 3]]


@pytest.mark.parametrize("movie", ["along", "left behind", "gone", "replaced by another embryo's"])
def test_a_copy_is_corrected_on_its_own_with_or_without_its_movie(embryo, run, tmp_path, movie):
    run()
    before, nuclei = contents(embryo / "out"), morula.open_results(embryo / "out").nuclei()
    out = shutil.copytree(embryo / "out", tmp_path / "copy" / "out", copy_function=shutil.copyfile)
    for name in ("images", "signal"):
        if movie == "along":
            shutil.copytree(embryo / name, out.parent / name, copy_function=shutil.copyfile)
        if movie != "left behind":
            shutil.rmtree(embryo / name)
    if movie.startswith("replaced"):
        write_movie(embryo, range(3), seed=1, microscope=Microscope(shape=(40, 96, 96)))
    labels = morula.open_results(out).labels
    labels.write_corrected(1, labels.read(2), (2, 0.832, 0.832))

    notes = " ".join(morula.measure_nuclei(out).notes)
    after, reached = morula.open_results(out).nuclei(), movie in ("along", "left behind")
    for column in ("histone_net", "Cdx2_net"):
        assert after.query("t != 1")[column].equals(nuclei.query("t != 1")[column])
        assert after.query("t == 1")[column].count() == 8 * reached
    assert ("cannot be reached" in notes) != reached
    assert not differing(contents(embryo / "out"), before)
    if not reached:
        with pytest.raises(MorulaError, match="no longer there, or holds other images"):
            morula.train_model(tmp_path / "model", [out])


def test_the_hidden_folder_can_be_lost_or_damaged(embryo, run):
    out = embryo / "out"
    run()
    before = tables(out)
    for number, path in enumerate(sorted((out / ".morula").rglob("*.json"))):
        path.write_text(["", "[]", "{}", '{"key": 1'][number % 4])
    run()
    assert tables(out) == before
    shutil.rmtree(out / ".morula")
    (out / "nuclei.csv").write_text(before["nuclei.csv"].replace("volume_um3", "volume_um3 ", 1))
    run(camera_shift="off")
    assert "volume_um3 ," in next(out.glob("nuclei.edited-*.csv")).read_text()
