"""Kills, full disks, second writers and changed inputs, for `run`, which also crops."""

import shutil
from contextlib import suppress

import pandas as pd
import pytest

import morula.stage
from morula.errors import MorulaError
from morula.folders.lock import holding
from morula.images import write_planes
from tests.faults.disks import count_writes, full_disk, read_only
from tests.faults.kills import each_restored, kill_moments, restore, some_of
from tests.faults.writes import contents, differing
from tests.marks import keras_warnings
from tests.stage.fields import EGGS, field
from tests.stage.toys import motion_model

pytestmark = keras_warnings
SIZE = (60, 34)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return motion_model(tmp_path_factory.mktemp("model"))


def write_well(path, frames=6, deaths=()):
    write_planes(path, field("plain", EGGS[:1], deaths=deaths)[1:][:frames, :120, :120], frames, pixel_size=(1, 1))


@pytest.fixture
def lab(tmp_path):
    """The embryo of the second well was dead from the start."""
    write_well(tmp_path / "lab" / "in" / "A1.tif")
    write_well(tmp_path / "lab" / "in" / "A2.tif", deaths=[0])
    (tmp_path / "lab" / "plate.csv").write_text("well,condition\nA1,control\nA2,salt\n")
    return tmp_path / "lab"


def run(lab, model):
    return morula.stage.run(lab / "in", lab / "out", model=model, embryo_size=SIZE, plate=lab / "plate.csv")


def tables(state):
    return {name: content for name, content in state.items() if name.endswith(".csv")}


def test_an_embryo_that_never_changes_is_counted_and_named(lab, model):
    with read_only(lab / "in") as tried:
        result = run(lab, model)
    assert result.outcomes["outcome"].tolist() == ["alive", "dead"] and not tried
    assert "nothing in them changes: 1 embryo, such as A2" in result.report.read_text("utf-8")
    shutil.rmtree(next(lab.glob("out/A2/fov0/*.zarr")))
    again = morula.stage.run(lab / "out", lab / "out", model=model)
    assert len(again.outcomes) == 1 and "nothing in them" not in again.report.read_text("utf-8")


def test_a_killed_run_resumes(lab, model):
    unbroken, moments = kill_moments(out := lab / "out", lambda: run(lab, model))
    for name in each_restored(out, moments, most=2):
        run(lab, model)
        assert not differing(tables(contents(out)), tables(unbroken)), name
        assert not list(out.rglob(".partial-*")), name


def test_a_full_disk_gives_a_message_and_the_run_resumes(lab, model):
    writes = count_writes(out := lab / "out", lambda: run(lab, model))
    unbroken = contents(out)
    for after in some_of(range(writes), 1):
        restore(out, {})
        with full_disk(out, after), pytest.raises(MorulaError, match="free space"):
            run(lab, model)
        run(lab, model)
        assert not differing(tables(contents(out)), tables(unbroken)), after


def test_half_of_a_plate_is_not_taken_for_all_of_it(lab, model):
    def stop(task, done, total):
        if done == 1:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        morula.stage.crop(lab / "in", lab / "out", embryo_size=SIZE, progress=stop)
    with pytest.raises(MorulaError, match="did not finish"):
        morula.stage.run(lab / "out", lab / "results", model=model)


def test_a_second_writer_is_refused(lab, model):
    (lab / "out").mkdir()
    with holding(lab / "out"), pytest.raises(MorulaError, match="nother"):
        run(lab, model)


def test_a_moved_folder_keeps_its_conditions_and_takes_new_frames(lab, model):
    run(lab, model)
    lab = lab.rename(lab.with_name("moved"))
    write_well(lab / "in" / "A1.tif", frames=9)
    result = morula.stage.run(lab / "in", lab / "out", model=model)
    assert result.outcomes["condition"].tolist() == ["control", "salt"] and "is gone" in " ".join(result.lines())
    assert pd.read_csv(lab / "out" / "frames.csv").groupby("embryo").size().tolist() == [9, 6]
