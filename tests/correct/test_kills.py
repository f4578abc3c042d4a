"""A kill leaves what is on disk at that moment, so a copy of the folder made at each moment stands for one."""

import errno
import os
import shutil
from pathlib import Path

import pytest

import morula
from morula import MorulaError
from morula.folders.corrections import Correction, CorrectionLog
from morula.results import open_results
from tests.correct.flawed import EXTRA_LABEL, label_bytes, make_results


def test_a_kill_at_any_step_of_an_edit_leaves_it_whole_or_not_made(flawed, tmp_path, monkeypatch):
    moments, rename = [], Path.replace

    def snapshot(path, target):
        moments.append((shutil.copytree(flawed.results, tmp_path / str(len(moments))), acknowledged))
        return rename(path, target)

    with morula.correcting(flawed.results) as session, monkeypatch.context() as patch:
        session.split(*flawed.fused)
        session.save()
        states, acknowledged = {1: label_bytes(flawed.results)}, 1
        patch.setattr(Path, "replace", snapshot)
        session.merge(*flawed.halved, EXTRA_LABEL)
        states[2], acknowledged = label_bytes(flawed.results), 2
        session.save()
    logged = next(folder for folder, _ in moments if (folder / "corrections.jsonl").read_bytes().count(b"\n") == 2)
    torn = shutil.copytree(logged, tmp_path / "torn")
    os.truncate(torn / "corrections.jsonl", (torn / "corrections.jsonl").stat().st_size - 40)
    moments.append((torn, 1))

    manifest, outcomes = open_results(flawed.results).manifest, set()
    for folder, acknowledged in moments:
        edits = len(open_results(folder).corrections.history().done)
        outcomes.add((acknowledged, edits))
        try:
            assert ((flawed.halved[0], EXTRA_LABEL) in open_results(folder).lineage().index) == (edits == 1)
        except MorulaError as refusal:
            assert "morula track" in str(refusal)
        make_results(manifest.movie.path, manifest.labels.path, folder)
        assert label_bytes(folder) == states[edits]
        assert ((flawed.halved[0], EXTRA_LABEL) in open_results(folder).lineage().index) == (edits == 1)
        assert not list(folder.glob("nuclei.edited*"))
    assert outcomes == {(1, 1), (1, 2), (2, 2)}
    with morula.correcting(torn) as session:
        session.merge(*flawed.halved, EXTRA_LABEL)
    assert label_bytes(torn) == states[2]
    assert [line.number for line in open_results(torn).corrections.history().lines] == [1, 2]


@pytest.mark.parametrize("failing", [".tif", ".jsonl"])
def test_a_full_disk_refuses_the_edit_and_the_next_one_works(flawed, monkeypatch, failing):
    before, real_open = label_bytes(flawed.results), Path.open

    def full(path, mode="r", *more, **options):
        if mode == "rb+" and path.suffix == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, mode, *more, **options)

    with morula.correcting(flawed.results) as session:
        with monkeypatch.context() as patch, pytest.raises(MorulaError, match="No space"):
            patch.setattr(Path, "open", full)
            session.delete(*flawed.mother)
        assert label_bytes(flawed.results) == before
        session.death(flawed.mother)
    assert label_bytes(flawed.results) == before


@pytest.fixture
def log(tmp_path):
    log = CorrectionLog(tmp_path / "corrections.jsonl")
    for t in (1, 2):
        log.append(Correction(frames=[t], text="é"))
    return log.path


def test_a_log_cut_anywhere_keeps_its_whole_lines_and_takes_more(log):
    content = log.read_bytes()
    for size in range(len(content)):
        log.write_bytes(content[:size])
        whole = content[: size + 1].count(b"\n")
        CorrectionLog(log).append(Correction(frames=[9]))
        assert CorrectionLog(log).frames() == {*range(1, whole + 1), 9}


def test_a_log_that_an_editor_saved_again(log):
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n\r\n"))
    CorrectionLog(log).append(Correction(action="undo", of=2))
    assert CorrectionLog(log).frames() == {1}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"frames":[1]', b"frames", "Line 1 .* damaged"),
        (b'"number":2', b'"number":3', "Line 2"),
        (b'"format":1', b'"format":2', "newer"),
    ],
)
def test_a_damaged_line_is_never_skipped(log, old, new, message):
    log.write_bytes(log.read_bytes().replace(old, new))
    with pytest.raises(MorulaError, match=message):
        CorrectionLog(log).pins()
