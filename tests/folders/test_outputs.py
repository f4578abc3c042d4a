import json

import pytest

from morula.errors import MorulaError
from morula.folders.outputs import OutputRecord, owning, renewing
from morula.folders.training import TrainingRecord, checkpoint_in, training_in
from tests.faults.kills import each_restored, kill_moments
from tests.faults.writes import contents, differing

NAMES = ("a.csv", "b.csv")


class Record(OutputRecord):
    FILE = "run.json"


def run(folder, text="new", names=NAMES):
    with owning(folder, Record()) as record, renewing(folder, record, NAMES):
        for name in names:
            (folder / name).write_text(text)


def interrupted(folder, key):
    with pytest.raises(KeyboardInterrupt), training_in(folder, TrainingRecord(key=key)):
        checkpoint_in(folder).write_text(key)
        raise KeyboardInterrupt


def test_no_kill_mixes_two_runs_or_blocks_the_next(tmp_path):
    run(tmp_path, "old")
    unbroken, moments = kill_moments(tmp_path, lambda: run(tmp_path))
    for name in each_restored(tmp_path, moments, most=99):
        assert len({path.read_text() for path in tmp_path.glob("?.csv")}) <= 1, name
        run(tmp_path)
        assert not differing(contents(tmp_path), unbroken), name


@pytest.mark.parametrize(("name", "message"), [("a.csv", "changed since"), ("b.csv", "not written by")])
def test_a_users_file_stops_a_run_before_anything_is_removed(tmp_path, name, message):
    run(tmp_path, names=["a.csv"])
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(MorulaError, match=message):
        run(tmp_path)
    assert contents(tmp_path) == before


def test_only_a_desktops_own_files_may_be_in_a_new_folder(tmp_path):
    (tmp_path / "Thumbs.db").touch()
    run(tmp_path)
    (tmp_path / Record.FILE).unlink()
    with pytest.raises(MorulaError, match="other files"):
        run(tmp_path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps({"format_version": 2, "digests": "another shape"}), "newer Morula"),
        (json.dumps({"format_version": 1, "digests": 3}), "digests"),
        (json.dumps({"format_version": "one"}), "damaged"),
        ("[" * 10**5, "damaged"),
    ],
    ids=["newer", "field", "version", "nested"],
)
def test_a_record_that_cannot_be_used_is_named_and_kept(tmp_path, content, message):
    (tmp_path / Record.FILE).write_text(content)
    with pytest.raises(MorulaError, match=message):
        run(tmp_path)
    assert contents(tmp_path) == {Record.FILE: content.encode()}


def test_a_checkpoint_serves_its_own_training_alone(tmp_path):
    interrupted(tmp_path, "first")
    with pytest.raises(MorulaError, match="other settings"):
        interrupted(tmp_path, "second")
    with training_in(tmp_path, TrainingRecord(key="first")):
        assert checkpoint_in(tmp_path).read_text() == "first"
    assert not checkpoint_in(tmp_path).exists()


def test_a_training_that_left_nothing_gives_way(tmp_path):
    interrupted(tmp_path, "first")
    checkpoint_in(tmp_path).unlink()
    interrupted(tmp_path, "second")
    assert TrainingRecord.read(tmp_path).key == "second"
