"""Whatever a person changes among a command's files, or has under their names, is still there after the command."""

import shutil

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import morula
from morula.errors import MorulaError
from morula.folders.guard import EARLIER, discard, guarding
from tests import embryos
from tests.faults.kills import each_restored, kill_moments
from tests.faults.writes import contents
from tests.movies import write_movie


def write(folder, text):
    with guarding(folder, ["a.csv"]) as notes:
        (folder / "a.csv").write_text(text)
    return notes


@given(st.lists(st.sampled_from(["write", "edit", "discard", "fail"]), max_size=8))
def test_every_edit_is_kept_and_nothing_else(tmp_path_factory, steps):
    folder, edits = tmp_path_factory.mktemp("guard"), set()
    unseen = None
    for k, step in enumerate(steps):
        if step == "edit":
            (folder / "a.csv").write_text(unseen := f"mine {k}")
        elif step == "fail":
            with pytest.raises(OSError, match="full"), guarding(folder, ["a.csv"]):
                raise OSError("full")
        else:
            notes = write(folder, f"ours {k}") if step == "write" else discard(folder, ["a.csv"])
            assert len(notes) == bool(unseen)
            edits, unseen = edits | {unseen} - {None}, None
    assert {path.read_text() for path in folder.rglob("a?*.csv")} == edits


def test_no_kill_loses_an_edit(tmp_path):
    write(tmp_path, "old")
    (tmp_path / "a.csv").write_text("mine")
    for name in each_restored(tmp_path, kill_moments(tmp_path, lambda: write(tmp_path, "new"))[1], most=99):
        write(tmp_path, "new")
        assert [path.read_text() for path in tmp_path.glob("a.edited-*.csv")] == ["mine"], name


@pytest.fixture
def tracked(tmp_path):
    embryos.missed(embryos.steady(frames=5), [2], 1)[embryos.DETECTIONS].to_csv(tmp_path / "in.csv", index=False)
    return morula.track_nuclei(tmp_path / "in.csv", tmp_path / "out").folder


def test_every_file_of_a_run(tmp_path):
    out = morula.run(write_movie(tmp_path, range(3)), tmp_path / "out", labels=tmp_path / "truth", interval=15).folder
    morula.write_report(out)
    with morula.correcting(out) as session:
        session.cell((0, 1))
    morula.write_report(out)
    assert not [*out.rglob("*.edited-*"), *out.rglob(EARLIER)]

    read_back = (".", "labels", "uncorrected", "morula.json", "corrections.jsonl")
    edited = {name: text + b"\n" for name, text in contents(out, read_back).items() if "/." not in name}
    assert {"review.csv", "report.html", "overlay.gif", "analysis/cells.csv"} < set(edited)
    for name, text in edited.items():
        (out / name).write_bytes(text)
    with morula.correcting(out) as session:
        session.spurious((1, 2))
    morula.write_report(out)
    kept = set(contents(out).values())
    assert [name for name, text in edited.items() if text not in kept] == []


def test_a_column_added_to_the_review(tracked):
    pd.read_csv(tracked / "review.csv").assign(seen_by="AB").to_csv(tracked / "review.csv", index=False)
    with morula.correcting(tracked) as session:
        session.cell((0, 1))
    (kept,) = tracked.glob("review.edited-*.csv")
    assert pd.read_csv(kept)["seen_by"].tolist() == ["AB"]


def stored_v1(data, tmp_path):
    out = shutil.copytree(data / "stored_v1", tmp_path / "v1", copy_function=shutil.copyfile) / "results"
    for path in (out.parent, *out.parent.rglob("*")):
        path.chmod(0o755)
    return out


def test_a_folder_of_the_first_release_loses_nothing(data, tmp_path):
    out = stored_v1(data, tmp_path)
    pd.read_csv(out / "transforms.csv").assign(seen_by="AB").to_csv(out / "transforms.csv", index=False)
    with morula.correcting(out) as session:
        session.cell(tuple(session.lineage.index[0]))
    assert "seen_by" in next(out.glob(f"{EARLIER}/transforms-*.csv")).read_text()
    assert not [*out.rglob("*.edited-*"), *out.rglob("nuclei-*")]
    assert list(out.rglob(EARLIER)) == [out / EARLIER] and len(set(session.results.notes)) == 1
    old = data / "stored_v1/results"
    kept = set(contents(out / EARLIER).values())
    assert all(path.read_bytes() in kept for path in (*old.glob("figures/[!.]*"), *old.glob("analysis/*")))


def test_an_experiments_own_summary_stays(tmp_path):
    (tmp_path / "e.toml").write_text("[embryos.a]\nmovie = 'nowhere'\n")
    (out := tmp_path / "out").mkdir()
    (out / "summary.csv").write_text("embryo,genotype\n1,KO\n")
    for _ in range(2):
        assert "morula_summary.csv" in morula.run_many(tmp_path / "e.toml", out).notes[0]
    assert (out / "summary.csv").read_text() == "embryo,genotype\n1,KO\n"
    assert pd.read_csv(out / "morula_summary.csv")["embryo"].tolist() == ["a"]


@pytest.mark.parametrize("name", ["out/fates.csv", "in.fates.csv", "mine.csv"])
def test_an_export_replaces_no_other_table(tracked, tmp_path, name):
    (tmp_path / name).write_text("t,label,fate\n0,1,ICM\n")
    with pytest.raises(MorulaError, match="Name another place"):
        morula.export_results(tracked, tmp_path / name, format="mastodon")
    assert (tmp_path / name).read_text() == "t,label,fate\n0,1,ICM\n"


@pytest.mark.parametrize("format", ["mastodon", "trackmate", "blastospim", "blastospim-transforms", "geff"])
def test_an_export_replaces_its_own_and_keeps_an_edited_one(tracked, tmp_path, format):
    path = morula.export_results(tracked, tmp_path / "x/lineage", format=format).path
    (tmp_path / "x/.written.json").unlink()  # As an older Morula left it.
    for _ in range(2):
        morula.export_results(tracked, path, format=format)
    assert list(path.parent.glob("[!.]*")) == [path]
    file = next(file for file in (path, *path.rglob("*")) if file.is_file())
    file.write_bytes(mine := file.read_bytes() + b"\n")
    assert "is kept as" in morula.export_results(tracked, path, format=format).notes[-1]
    assert mine in contents(path.parent).values() and file.read_bytes() != mine


@pytest.mark.parametrize("specimen", [None, "whole-mouse"])
def test_a_folder_of_the_first_release_keeps_its_lineage(data, tmp_path, specimen):
    out = stored_v1(data, tmp_path)
    before = contents(out)
    morula.track_nuclei(out)
    morula.write_report(out, specimen=specimen)
    after = contents(out)
    kept = [name for name in before if name.startswith(("labels", "corrections", "review", "transforms", "fates"))]
    assert [name for name in kept if before[name] != after[name]] == []
    columns = ["t", "label", "parent_t", "parent_label", "status", "track"]
    assert pd.read_csv(out / "nuclei.csv")[columns].equals(pd.read_csv(data / "stored_v1/results/nuclei.csv")[columns])
