"""Folders that Morula may not write in: its inputs, an archive, and results that another command holds."""

import pytest

import morula
from morula import MorulaError
from morula.results import writing
from tests.faults.disks import read_only
from tests.faults.writes import contents, differing
from tests.movies import command


@pytest.mark.usefixtures("no_report")
def test_no_command_tries_to_write_beside_its_inputs(embryo, tmp_path):
    before = contents(embryo)
    with read_only(embryo) as tried:
        morula.run(embryo / "images", tmp_path / "run", signals={"Cdx2": embryo / "signal"})
        morula.track_nuclei(embryo / "truth", tmp_path / "tracked")
        with morula.correcting(tmp_path / "run") as session:
            session.split(1, 2)
        morula.train_model(tmp_path / "model", [tmp_path / "run"], thresholds_only=True)
    assert not tried
    assert not differing(contents(embryo), before)


def test_archived_results_can_be_read_and_are_refused_for_writing(embryo, run, tmp_path):
    out = embryo / "out"
    run(labels=embryo / "truth")
    with read_only(embryo) as tried:
        assert len(morula.analyse_embryos(out, tmp_path / "analysis").table()) == 8
        assert morula.export_results(out, tmp_path / "ctc", format="ctc").links == 16
        assert not tried
        with pytest.raises(MorulaError, match=r"Cannot write in .*out: Read-only"):
            morula.write_report(out)


def test_results_are_never_written_over_their_input(embryo):
    out = embryo / "out"
    morula.track_nuclei(embryo / "truth", out)
    before = contents(out)
    for source in (out / "labels", out / "uncorrected" / "t*.tif"):
        with pytest.raises(MorulaError, match="over its input"):
            morula.track_nuclei(source, out)
    assert not differing(contents(out), before)


def test_each_command_refuses_a_folder_that_another_holds(embryo, run):
    out, refusals = embryo / "out", []
    writers = [run, lambda: morula.segment_movie(embryo / "images", out), lambda: morula.correcting(out).__enter__()]
    in_place = (morula.track_nuclei, morula.measure_nuclei, morula.write_report, morula.analyse_embryos)
    writers += [lambda each=each: each(out) for each in in_place]

    def intrude(task, done, _):
        if (task, done) == ("Reading labels", 1):
            before = contents(out)
            for writer in writers:
                with pytest.raises(MorulaError, match="in use") as refusal:
                    writer()
                refusals.append(refusal)
            assert not differing(contents(out), before)

    assert run(labels=embryo / "truth", progress=intrude).tracks == 8
    assert len(refusals) == len(writers)
    with writing(out):
        done = command("measure", out)
    assert (done.returncode, "in use" in done.stderr) == (2, True)
