import random
import shutil
import subprocess
import time

import numpy as np
import pytest

import morula
from morula import MorulaError
from morula.images import Labels
from morula.results import writing
from tests.movies import MORULA, modified, tables, write_movie


def delete_nucleus(out, t):
    with writing(out) as results:
        labels = results.labels.read(t)
        fewer = Labels(np.where(labels.voxels == 1, 0, labels.voxels), labels.offset, labels.shape)
        results.labels.write_corrected(t, fewer, results.voxel_size)


def changed_frames(out, action):
    before = modified(out / "labels")
    action()
    return [int(name[1:6]) for name, when in sorted(modified(out / "labels").items()) if before.get(name) != when]


def test_a_repeated_run_redoes_nothing(finished):
    out = finished / "out"
    before = modified(out)
    assert changed_frames(out, lambda: morula.run(finished / "images", out)) == []
    assert {name for name, when in modified(out).items() if before[name] != when} <= {"morula.json"}
    assert morula.open_results(out).manifest.interval_min == 15


def test_only_added_and_changed_frames_are_segmented(finished):
    write_movie(finished, [1, 4])
    assert changed_frames(finished / "out", lambda: morula.run(finished / "images", finished / "out")) == [1, 4]
    assert len(morula.open_results(finished / "out").nuclei()) == 5 * 8


def test_a_new_voxel_size_redoes_all_but_the_corrected_frames(finished):
    out = finished / "out"
    delete_nucleus(out, 2)
    before = morula.open_results(out).labels.read(2, uncorrected=True)
    assert changed_frames(out, lambda: morula.run(finished / "images", out, voxel_size=(2, 0.9, 0.9))) == [0, 1, 3]
    results = morula.open_results(out)
    assert results.nuclei().groupby("t").size().tolist() == [8, 8, 7, 8]
    assert np.array_equal(results.labels.read(2, uncorrected=True).voxels, before.voxels)


def test_labels_changed_in_another_program_reach_the_tables(finished):
    delete_nucleus(finished / "out", 2)
    assert morula.track_nuclei(finished / "out").nuclei == 31


def test_a_new_lineage_leaves_no_old_figure_or_table_but_keeps_the_users_files(finished):
    out = finished / "out"
    (out / "figures" / "mine.svg").touch()
    delete_nucleus(out, 2)
    morula.track_nuclei(out)
    assert [file.name for folder in ("figures", "analysis") for file in (out / folder).glob("[!.]*")] == ["mine.svg"]
    assert not (out / "report.html").exists()


def test_a_deleted_label_file_comes_back_with_its_corrections(finished):
    out = finished / "out"
    with morula.correcting(out) as session:
        session.delete(2, 1)
        session.split(2, 2)
    before = (out / "labels" / "t00002.tif").read_bytes()
    shutil.rmtree(out / "labels")
    morula.run(finished / "images", out)
    assert (out / "labels" / "t00002.tif").read_bytes() == before


def test_a_corrected_frame_survives_a_copy_of_its_image_but_not_another_image(finished):
    delete_nucleus(finished / "out", 2)
    write_movie(finished, [2])
    assert morula.run(finished / "images", finished / "out").nuclei == 31
    write_movie(finished, [2], seed=1)
    with pytest.raises(MorulaError, match=r"f2\.tif has changed since frame 2 was corrected"):
        morula.run(finished / "images", finished / "out")


def test_another_embryo_cannot_overwrite_the_results(finished, tmp_path):
    before = tables(finished / "out")
    with pytest.raises(MorulaError, match="holds the results of another input"):
        morula.run(write_movie(tmp_path / "other", range(4), seed=1), finished / "out")
    assert tables(finished / "out") == before


def test_results_moved_with_their_movie_still_find_it(finished, tmp_path):
    moved = shutil.move(finished, tmp_path / "elsewhere")
    assert morula.open_results(moved / "out").movie().frames[0].path.parent == moved / "images"


def test_segmenting_again_keeps_the_lineage(finished):
    before = tables(finished / "out")
    assert morula.segment_movie(finished / "images", finished / "out").tracks == 8
    assert tables(finished / "out") == before


def test_runs_killed_at_random_moments_resume_to_the_same_tables(finished_once, tmp_path):
    out, chance = tmp_path / "out", random.Random(0)
    arguments = [*MORULA, "run", finished_once / "images", "-o", out, "--interval", "15"]
    for awaited in ("morula.json", "labels/t00000.tif", "labels/t00003.tif", "transforms.csv"):
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            while not (out / awaited).exists() and process.poll() is None:
                time.sleep(0.002)
            time.sleep(chance.uniform(0, 0.02))
            process.kill()
    morula.run(finished_once / "images", out)
    assert tables(out) == tables(finished_once / "out")
    assert not list(out.glob("labels/.*"))
