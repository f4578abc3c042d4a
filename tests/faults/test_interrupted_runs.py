"""Kills and full disks. After each, repeating the command must give every file of an unbroken run, byte for byte."""

import shutil

import pytest

import morula
from morula import MorulaError
from morula.segment import find_model
from tests.faults.disks import count_writes, full_disk
from tests.faults.kills import each_restored, kill_moments, restore, some_of
from tests.faults.writes import contents, differing


@pytest.fixture(params=["first run", "other model over corrections", "report"])
def job(request, embryo, run):
    """A command that is about to write into `out`, and how many of its moments to try."""
    if request.param == "first run":
        return run, 5
    run()
    if request.param == "report":
        return lambda: morula.write_report(embryo / "out"), 1
    with morula.correcting(embryo / "out") as session:
        session.delete(1, 2)
    (embryo / "out" / "fates.csv").write_text("t,label,fate\n0,3,ICM\n")
    model = shutil.copytree(find_model().folder, embryo / "model")
    (model / "thresholds.json").write_text('{"prob": 0.4, "nms": 0.3}')
    return lambda: run(model=model, voxel_size=(2, 0.9, 0.9), interval=10), 3


def test_a_kill_at_any_moment(embryo, job):
    (command, most), out = job, embryo / "out"
    unbroken, moments = kill_moments(out, command)
    assert len(moments) > 20
    for name in each_restored(out, moments, most):
        command()
        assert not differing(contents(out), unbroken), name


def test_a_disk_that_fills_at_any_write(embryo, job):
    (command, most), out = job, embryo / "out"
    before, writes = contents(out), count_writes(out, command)
    unbroken = contents(out)
    for after in some_of(range(writes), most):
        restore(out, before)
        with pytest.raises(MorulaError, match=r"Cannot write .* free space"), full_disk(out, after):
            command()
        assert not list(out.rglob(".partial-*")), after
        command()
        assert not differing(contents(out), unbroken), after


def test_after_a_kill_a_lineage_is_right_or_refused(embryo, run):
    out = embryo / "out"
    run(labels=embryo / "truth")
    columns = ["t", "label", "volume_um3", "parent_label"]
    whole = [morula.open_results(out).lineage().nuclei[columns]]
    _, moments = kill_moments(out, lambda: run(voxel_size=(2, 0.9, 0.9)))
    whole.append(morula.open_results(out).lineage().nuclei[columns])
    outcomes = set()
    for name in each_restored(out, moments, len(moments)):
        try:
            found = morula.open_results(out).lineage().nuclei[columns]
        except MorulaError:
            outcomes.add("refused")
        else:
            assert any(map(found.equals, whole)), name
            outcomes.add("right")
    assert outcomes == {"right", "refused"}


def test_a_killed_export_does_not_stop_the_next_writer(embryo, run):
    out = embryo / "out"
    run(labels=embryo / "truth")
    _, moments = kill_moments(out, lambda: morula.export_results(out, out / "ctc", format="ctc"))
    for moment in reversed(moments.values()):
        restore(out, moment)
        if any(path.is_dir() for path in out.glob(".partial-*")):
            break
    else:
        pytest.fail("no kill left the export's unfinished folder")
    assert run().tracks == 8
