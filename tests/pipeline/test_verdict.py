import json
import shutil

import numpy as np
import pandas as pd
import pytest

import morula
from morula.images.tiff import write_tiff
from morula.progress import WARNING
from morula.simulate import Microscope, render, simulate_embryo
from tests.movies import SMALL, command, modified, write_movie
from tests.segment.balls import VOXEL_SIZE, lattice


def test_a_good_run_says_so_everywhere(finished):
    summary = morula.run(finished / "images", finished / "out")
    stored = json.loads((finished / "out" / "morula.json").read_text())["verdict"]
    assert summary.verdict == stored["state"] == "good"
    assert summary.verdict_line == stored["line"]
    page = summary.report.read_text()
    assert page.index("Verdict: good.") < page.index("<section")
    assert summary.verdict_line in command("run", finished / "images", "-o", finished / "out").stdout.splitlines()


def test_unrelated_embryos_fail_as_a_movie_and_get_no_fates(tmp_path):
    microscope = Microscope((60, 150, 150))
    for t in range(3):
        frame = render(simulate_embryo(seed=t, frames=1, start_cells=64), 0, microscope)
        write_tiff(tmp_path / "movie" / f"t{t}.tif", frame.image, microscope.voxel_size)
    assert morula.segment_movie(tmp_path / "movie", tmp_path / "out").verdict != "failed"
    summary = morula.run(tmp_path / "movie", tmp_path / "out", interval=15)
    assert summary.verdict == "failed"
    assert "Verdict: failed." in summary.report.read_text()
    assert pd.read_csv(tmp_path / "out" / "analysis" / "cells.csv")["fate"].isna().all()
    assert morula.analyse_embryos(tmp_path / "out", tmp_path / "elsewhere").table()["fate"].isna().all()


def test_a_hopeless_movie_is_named_within_its_first_frames(tmp_path):
    for t in range(8):
        write_tiff(tmp_path / "movie" / f"t{t}.tif", lattice(0, seed=t), VOXEL_SIZE)
    seen = []

    def follow(task, done, total):
        if task.startswith(WARNING):
            results = morula.open_results(tmp_path / "out")
            seen.append((len(results.labels.frames()), results.manifest.verdict.state, "channel" in task))

    assert morula.segment_movie(tmp_path / "movie", tmp_path / "out", progress=follow).verdict == "failed"
    assert seen == [(3, "failed", True)]
    done = command("segment", tmp_path / "movie", "-o", tmp_path / "again")
    assert "\nVerdict: failed. This is after the first 3 frames" in done.stderr
    assert "\nVerdict: failed." in done.stdout


def test_a_pair_of_models_names_it_as_early(tmp_path):
    for t in range(6):
        write_tiff(tmp_path / "movie" / f"t{t}.tif", lattice(0, seed=t), VOXEL_SIZE)
    tasks = []
    morula.segment_movie(
        tmp_path / "movie", tmp_path / "out", model="bundled,bundled-1", progress=lambda *state: tasks.append(state)
    )
    first = next(row for row, (task, _, _) in enumerate(tasks) if task.startswith(WARNING))
    assert tasks[first - 1] == ("Segmenting with the early model", 2, 6)


def test_an_embryo_that_leaves_the_field_does_not_fail(tmp_path):
    for t in range(5):
        write_tiff(tmp_path / "movie" / f"t{t}.tif", lattice(8 * (t < 2), seed=t), VOXEL_SIZE)
    morula.segment_movie(tmp_path / "movie", tmp_path / "out")
    verdict = morula.open_results(tmp_path / "out").manifest.verdict
    assert (verdict.state, verdict.causes) == ("check", ["field"])


def test_an_interrupted_change_leaves_no_old_verdict(finished):
    def press_ctrl_c(task, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        morula.segment_movie(finished / "images", finished / "out", voxel_size=(2, 0.4, 0.4), progress=press_ctrl_c)
    assert morula.open_results(finished / "out").manifest.verdict is None


def test_a_blank_frame_that_is_replaced_is_segmented_by_the_earlier_model_too(tmp_path):
    for nuclei in (0, 5):
        write_tiff(tmp_path / "movie" / "t0.tif", lattice(nuclei), VOXEL_SIZE)
        assert morula.segment_movie(tmp_path / "movie", tmp_path / "out", model="bundled-1").nuclei == nuclei


def test_a_given_size_is_remembered_judged_and_taken_back(tmp_path):
    movie, output = write_movie(tmp_path, [0]), tmp_path / "out"
    found = morula.segment_movie(movie, output)
    labels = morula.open_results(output).labels.digest(0)
    assert command("segment", movie, "-o", output, "--nucleus-size", 5).returncode == 0
    assert morula.open_results(output).manifest.verdict.causes[0] == "nucleus size"
    before = modified(output / "labels")
    assert morula.segment_movie(movie, output).verdict != "good"
    assert modified(output / "labels") == before
    assert morula.segment_movie(movie, output, nucleus_size=0).verdict == found.verdict == "good"
    assert morula.open_results(output).labels.digest(0) == labels


def test_a_size_is_refused_for_supplied_labels(tmp_path):
    with pytest.raises(morula.MorulaError, match="`nucleus_size=` has no use"):
        morula.run(write_movie(tmp_path, [0]), tmp_path / "out", labels=tmp_path / "truth", nucleus_size=9)


def test_a_frames_labels_do_not_depend_on_the_other_frames(data, tmp_path):
    digests = []
    for name, frames in {"alone": [60], "together": [5, 59, 60, 100]}.items():
        (tmp_path / name).mkdir()
        for t in frames:
            shutil.copy(data / f"worm_movie/images/t{t:03d}.tif", tmp_path / name)
        morula.segment_movie(tmp_path / name, tmp_path / f"{name} out", voxel_size=(1, 0.44, 0.44))
        digests.append(morula.open_results(tmp_path / f"{name} out").labels.digest(60))
    assert digests[0] == digests[1]


def test_results_of_the_earlier_model_stay_until_the_new_one_is_asked_for(data, tmp_path):
    stored = shutil.copytree(data / "stored_v1", tmp_path / "stored", copy_function=shutil.copyfile)
    results = stored / "results"

    def state():
        files = [*sorted(results.glob("labels/*.tif")), results / "corrections.jsonl", results / "fates.csv"]
        lineage = pd.read_csv(results / "nuclei.csv")[["t", "label", "parent_t", "parent_label", "status"]]
        return [path.read_bytes() for path in files], lineage.to_csv()

    before = state()
    morula.write_report(results, movie=False)
    for _ in range(2):
        summary = morula.run(stored / "histone", results)
        assert state() == before
    assert any("`model='bundled'`" in note for note in summary.notes)

    store, named = morula.open_results(results).labels, morula.open_results(results).corrections.frames()
    edited = [t for t in store.frames() if t in named or store.is_edited(t)]
    digests = {t: store.digest(t) for t in store.frames()}
    summary = morula.segment_movie(stored / "histone", results, model="bundled")
    assert 0 < len(edited) < len(digests)
    assert [t for t in digests if store.digest(t) == digests[t]] == edited
    assert not any("`model='bundled'`" in note for note in summary.notes)


def test_a_frame_added_to_such_results_gets_the_earlier_model(tmp_path):
    movie, output = write_movie(tmp_path, [0]), tmp_path / "out"
    morula.segment_movie(movie, output, model="bundled-1")
    manifest = json.loads((output / "morula.json").read_text())
    manifest["stages"]["segment"]["settings"] = {"model": "bundled"}
    (output / "morula.json").write_text(json.dumps(manifest))
    write_tiff(movie / "f1.tif", morula.open_movie(movie).frames[0].read(), SMALL.voxel_size)
    morula.segment_movie(movie, output)
    labels = morula.open_results(output).labels
    assert np.array_equal(labels.read(0).read(), labels.read(1).read())
