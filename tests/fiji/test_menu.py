"""Plugins > Morula, in a plain ImageJ: as macros without a screen, and with dialogs."""

import os
import re
import shutil
import sys
import time
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import tifffile

import morula
from morula.export.command import Format
from morula.fiji import install
from morula.images.tiff import write_tiff
from tests.fiji.desktop import is_running, wait_for
from tests.images.klb_files import write_klb
from tests.images.volumes import noise
from tests.segment.balls import VOXEL_SIZE, lattice

RUN = """all = getArgument(); cut = indexOf(all, "|");
run(substring(all, 0, cut) + "...", substring(all, cut + 1)); return "finished";"""


OTHER_SIZE = "voxel_z=2.1 voxel_y=0.8 voxel_x=0.8"


def printed(imagej, macro, argument):
    """What a macro returns, and what ImageJ prints meanwhile."""
    imagej.output.clear()
    return imagej.run(macro, argument), "\n".join(imagej.output)


def refusal(imagej, command, options):
    result, output = printed(imagej, RUN, f"{command}|{options}")
    assert result != "finished" and "Exception" not in output
    return output


@pytest.fixture(scope="module")
def results(headless, embryo_folder):
    folder = embryo_folder / 'out "é"'
    signal = f"name1=[Cdx2 é] signal1=[{embryo_folder}/signal]"
    options = f"movie=[{embryo_folder}/images] results=[{folder}] interval=7,5 specimen=mouse {signal} {OTHER_SIZE}"
    result, output = printed(headless, RUN, f"Run Pipeline|{options}")
    assert result == "finished" and "3 of 3" in output, output
    return folder


def test_run_pipeline(results, headless):
    found = morula.open_results(results)
    assert (found.manifest.frames, found.manifest.interval_min, len(found.nuclei())) == ([1, 2, 3], 7.5, 24)
    assert found.voxel_size == (2, 0.832, 0.832)
    assert (list(found.manifest.signals), found.manifest.specimen) == (["Cdx2 é"], "mouse")
    wait_for(lambda: not headless.children())


def test_export_and_open_report(results, headless):
    assert headless.run(RUN, f"Export|results=[{results}] cells_only format=mastodon") == "finished"
    assert len((results / "export/mastodon.csv").read_text().splitlines()) == 25
    (results / "report.html").unlink()
    assert headless.run(RUN, f"Open Report|results=[{results}]") == "finished"
    assert (results / "report.html").is_file()


def test_an_edited_export_is_imported_and_undone(results, headless, tmp_path):
    copy = shutil.copytree(results, tmp_path / "out")
    assert headless.run(RUN, f"Export|results=[{copy}] format=trackmate no_image") == "finished"
    assert not list(copy.glob("export/*.tif"))
    text = (path := copy / "export/trackmate.xml").read_text(encoding="utf-8")
    path.write_text(re.sub("<Edge .*?/>", "", text, count=1), encoding="utf-8")
    assert "1 link changed" in printed(headless, RUN, f"Import Edited Lineage|results=[{copy}] edited=[{path}]")[1]
    assert morula.open_results(copy).nuclei()["parent_t"].count() == 15
    assert "Undid: Imported" in printed(headless, RUN, f"Import Edited Lineage|results=[{copy}] undo")[1]
    assert morula.open_results(copy).nuclei()["parent_t"].count() == 16
    assert "Either give" in refusal(headless, "Import Edited Lineage", f"results=[{copy}]")


def test_open_report_adds_the_overlay_movie(results, headless):
    (results / "overlay.gif").unlink()
    assert headless.run(RUN, f"Open Report|results=[{results}] overlay") == "finished"
    assert (results / "overlay.gif").is_file()


def test_embryos_are_pooled_in_groups(results, headless, tmp_path):
    for name in "wt [1]", "wt [2]", "ko 1":
        shutil.copytree(results, tmp_path / name)
    options = f"embryos=[{tmp_path}] group1=control names1=[wt [] group3=knockout names3=ko"
    options += " start_times=[wt=68; ko 1=70,5] interval=15"
    result, output = printed(headless, RUN, f"Analyse Embryos|{options}")
    assert result == "finished" and "control: wt [1], wt [2]" in output and "knockout: ko 1" in output, output
    assert (tmp_path / "pooled/report.html").is_file()
    assert ",4230" in (tmp_path / "pooled/frames.csv").read_text()
    assert "Group 2 is not complete" in refusal(headless, "Analyse Embryos", f"embryos=[{tmp_path}] group2=a")


def test_learning_needs_corrections(results, headless, tmp_path):
    output = refusal(headless, "Learn from Corrections", f"corrected=[{results.parent}] model=[{tmp_path}/model]")
    assert "has no corrected frames. Correct some with Morula > Correct" in output


def test_a_macro_file_may_have_accents(headless, tmp_path):
    write_klb(tmp_path / "é 胚.klb", noise((3, 4, 5)))
    macro = f'run("Open KLB...", "open=[{tmp_path}/é 胚.klb]"); title = getTitle(); close(); return title;'
    (tmp_path / "a.ijm").write_text(macro, encoding="utf-8")
    assert headless.run("return runMacro(getArgument());", tmp_path / "a.ijm") == "é 胚.klb"


def test_export_offers_every_format(headless):
    offered = re.search(r"Choose from \[(.*)]", refusal(headless, "Export", "results=x format=pdf"))[1]
    assert set(offered.split(", ")) == set(get_args(Format))


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("Run Pipeline", "movie=a", '"Results folder" is empty'),
        ("Run Pipeline", "movie=a results=b intervall=5", "unknown option, intervall=5"),
        ("Run Pipeline", "movie=my movie results=b", r"Put \[ ] around"),
        ("Run Pipeline", "movie=[a results=b", "lack a ]"),
        ("Run Pipeline", "movie=a results=b interval=15min", "not a number"),
        ("Run Pipeline", "movie=a results=b voxel_z=2", "not complete"),
        ("Run Pipeline", "movie=a results=b name2=Cdx2", "no movie and no channel"),
        ("Open Report", "results=[no [1] t=5]", r"no \[1] t=5 is not a results folder.*Run Pipeline"),
        ("Analyse Embryos", "embryos=nowhere", "holds no results"),
        ("Correct", "results=a", "needs a screen"),
        ("Open KLB", "", "needs its options"),
    ],
)
def test_a_mistake_stops_the_macro_with_one_plain_line(headless, command, options, message):
    assert re.fullmatch(f"Morula: .*{message}.*", refusal(headless, command, options))


def script(imagej, imagej_folder, name, argument):
    return printed(imagej, (imagej_folder / "plugins/Morula" / name).read_text(), argument)[1]


def test_the_script_that_converts_klb(headless, imagej_folder, tmp_path):
    write_klb(tmp_path / "a [é].klb", voxels := noise((3, 20, 30)), (2, 0.5, 0.5))
    write_klb(tmp_path / "b.klb", voxels)
    (tmp_path / "b.tif").write_text("mine")
    assert "saved 1 " in script(headless, imagej_folder, "Convert_KLB_to_TIFF.ijm", f"{tmp_path}|{tmp_path}")
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "a [é].tif"), voxels)
    assert morula.open_movie(tmp_path / "a [é].tif").voxel_size == (2, 0.5, 0.5)
    assert (tmp_path / "b.tif").read_text() == "mine"


def test_the_script_for_many_movies(headless, imagej_folder, embryo_folder, results, tmp_path):
    shutil.copytree(embryo_folder / "images", tmp_path / "embryo é")
    shutil.copytree(results, tmp_path / "done" / "earlier")
    argument = f"{tmp_path}|{tmp_path}/done|{OTHER_SIZE} override"
    assert "finished 1 movie of 1" in script(headless, imagej_folder, "Run_Pipeline_on_Many_Movies.ijm", argument)
    assert morula.open_results(tmp_path / "done/embryo é").voxel_size == (2.1, 0.8, 0.8)
    settings = "[embryos.lost]\nmovie = 'nowhere'\n[embryos.'embryo é']\nmovie = 'embryo é'\ngroup = 'wild type'\n"
    (tmp_path / "all.toml").write_text(settings, encoding="utf-8")
    said = script(headless, imagej_folder, "Run_Pipeline_on_Many_Movies.ijm", f"{tmp_path}/all.toml|{tmp_path}/done")
    assert "finished 1 movie of 2" in said and "lost failed" in said
    assert "wild type" in (tmp_path / "done/summary.csv").read_text(encoding="utf-8")


def boxes(imagej, title):
    return [part for part in imagej.window(title) if part.kind.endswith("TextField")]


def test_a_person_runs_the_pipeline_and_records_it(start_imagej, embryo_folder, tmp_path, monkeypatch):
    browser = tmp_path / "xdg-open"
    browser.write_text('#!/bin/sh\nprintf %s "$1" > "$0.url"\n')
    browser.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    movie = shutil.copytree(embryo_folder / "images", tmp_path / 'my "best" é 胚 [1]')
    imagej = start_imagej()
    imagej.choose("Record...")
    imagej.window("Recorder")
    imagej.run('call("ij.Prefs.set", "morula.movie", getArgument());', str(movie)[:-4])

    def completed_the_path():
        imagej.choose("Run Pipeline...")
        imagej.click(boxes(imagej, "Run Pipeline")[0])
        imagej.xdotool("sleep", 0.5, "key", "End", "type", " [1]")
        time.sleep(0.5)
        if boxes(imagej, "Run Pipeline")[0].text == str(movie):
            return True
        imagej.answer("Run Pipeline", "Cancel")  # Keys are lost while a new window is getting the focus.
        return False

    wait_for(completed_the_path)
    wait_for(lambda: boxes(imagej, "Run Pipeline")[1].text == f"{movie}_morula")
    imagej.answer("Run Pipeline", "OK")

    assert "Cells: 8 to 8" in imagej.text("Run Pipeline: finished")
    assert "Verdict: good." in imagej.text("Run Pipeline: finished")
    imagej.answer("Run Pipeline: finished", "Open report")
    report = Path(f"{movie}_morula/report.html")
    wait_for(lambda: (url := browser.with_suffix(".url")).exists() and url.read_text() == report.as_uri())

    recorded = next(part.text for part in imagej.window("Recorder") if part.kind == "TextArea")
    imagej.run(recorded)
    assert imagej.run('return getInfo("log");').count(f"The results are in {report.parent}\n") == 2
    imagej.choose("Compare with TrackMate...")
    assert boxes(imagej, "Compare with TrackMate")[0].text == str(report.parent)
    imagej.click(next(part for part in imagej.window("Compare with TrackMate") if part.kind == "Checkbox"))
    imagej.answer("Compare with TrackMate", "OK")
    imagej.window("trackers.png")
    imagej.window("Morula comparison")
    assert "TrackMate was not run" in imagej.run('return getInfo("log");')


def test_a_wrong_nucleus_size_is_named_early_and_in_the_dialogs_words(headless, tmp_path):
    for t in range(4):
        write_tiff(tmp_path / "movie" / f"t{t}.tif", lattice(20, t), VOXEL_SIZE)
    _, output = printed(
        headless, RUN, f"Run Pipeline|movie=[{tmp_path}/movie] results=[{tmp_path}/out] nucleus_size=60"
    )
    early, last = (line for line in output.splitlines() if "Verdict: failed." in line)
    assert "after the first 3 frames" in early
    assert 'Give "Nucleus size" 0' in early and 'Give "Nucleus size" 0' in last


def test_after_a_mistake_the_dialog_is_back_as_it_was(start_imagej):
    imagej = start_imagej()
    imagej.run('call("ij.Prefs.set", "morula.results", "nowhere");')
    imagej.choose("Open Report...")

    def is_ticked():
        imagej.click(next(part for part in imagej.window("Open Report") if part.kind == "Checkbox"))
        imagej.answer("Open Report", "OK")
        assert "nowhere is not a results folder" in imagej.text("Morula")
        imagej.answer("Morula", "OK")
        return imagej.run('return call("ij.Prefs.get", "morula.overlay", "");') == "true"

    # The box is never remembered, so only a dialog that kept its tick can lose it by the second click.
    wait_for(is_ticked)
    assert not is_ticked()
    assert boxes(imagej, "Open Report")[0].text == "nowhere"
    imagej.answer("Open Report", "Cancel")


@pytest.fixture
def own_imagej(imagej_folder, tmp_path, monkeypatch):
    """A second installation, which a test may break."""
    monkeypatch.setattr("platformdirs.user_config_path", lambda name, **_: tmp_path)
    return install(shutil.copytree(imagej_folder, tmp_path / "ImageJ"))


def test_a_python_that_is_cancelled_missing_dying_or_orphaned(start_imagej, own_imagej, tmp_path):
    stuck = tmp_path / "python"
    stuck.write_text(f"#!/bin/sh\nexec '{sys.executable}' '{Path(__file__).with_name('endless.py')}'\n")
    stuck.chmod(0o755)
    record = own_imagej / "plugins/morula-python.txt"
    imagej = start_imagej(own_imagej)

    def start_work():
        record.write_text(str(stuck))
        macro = imagej.start(RUN, "Export|results=x")
        wait_for(lambda: "Working: 1 of 2" in imagej.text("Export: working"))
        return macro, imagej.children()

    def dismiss(macro, *words):
        assert all(word in imagej.text("Morula") for word in words)
        imagej.answer("Morula", "OK")
        assert macro.result(10) != "finished"

    macro, processes = start_work()
    imagej.answer("Export: working", "Cancel")
    assert macro.result(10) != "finished" and len(processes) == 2
    wait_for(lambda: not any(map(is_running, processes)) and not imagej.widgets("Export: working|Morula"))

    macro, (python, worker) = start_work()
    python.kill()
    worker.kill()
    dismiss(macro, "stopped unexpectedly")

    record.write_text(str(tmp_path / "gone"))
    dismiss(imagej.start(RUN, "Export|results=x"), "Cannot start Morula's Python", "morula fiji install")
    record.unlink()
    dismiss(imagej.start(RUN, "Export|results=x"), "which Python", "morula fiji install")

    _, processes = start_work()
    imagej.process.kill()
    wait_for(lambda: not any(map(is_running, processes)))
