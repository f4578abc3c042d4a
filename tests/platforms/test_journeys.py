"""What users do, in real processes. `scripts/test_platforms` also runs these on Windows' Python and other versions."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import morula
from morula.correct import correcting
from morula.fiji.child import Message
from morula.fiji.corrector.pictures import Pictures
from morula.images.tiff import TiffFrame
from morula.progress import silent
from tests.movies import MORULA, SMALL, command, modified, tables, write_movie

AWKWARD = "Zoë's embryos & 胚 [1]"
"""Windows' usual code page has no Chinese."""
FRAMES = 4
QUIET = {"encoding": "utf-8", "stdin": subprocess.DEVNULL}


@pytest.fixture(scope="module")
def embryo(tmp_path_factory):
    """A folder with a movie, the results of a run on it that was given a pattern, and what that printed."""
    folder = tmp_path_factory.mktemp("lab") / AWKWARD
    pattern = write_movie(folder, range(FRAMES)) / "*.tif"
    done = command("run", pattern, "-o", folder / "out", "--interval", 15, **QUIET)
    assert done.returncode == 0, done.stderr
    return folder, done.stdout


def test_the_demo_reaches_its_report(tmp_path):
    done = command("demo", cwd=tmp_path, **QUIET)
    assert "Tracked 8 cells to 16: 24 tracks, 8 divisions." in done.stdout, done.stderr
    assert (tmp_path / "morula-demo" / "report.html").stat().st_size > 10_000


def test_a_quoted_pattern_in_a_folder_with_spaces_and_accents_is_one_movie(embryo):
    folder, printed = embryo
    assert f"Found {8 * FRAMES} nuclei in {FRAMES} frames." in printed
    assert str(folder / "out" / "report.html") in printed


def test_a_printed_command_can_be_pasted(embryo):
    folder, _ = embryo
    printed = command("segment", folder / "images" / "f0.tif", "-o", folder / "one", **QUIET).stdout
    line = printed.partition("Link the nuclei:")[2].strip()
    pasted = subprocess.run(line, shell=True, capture_output=True, **QUIET)
    assert "Tracked 8 cells" in pasted.stdout, (line, pasted.stderr)


def test_a_pattern_stands_for_several_results_folders(embryo, tmp_path):
    for name in ("wt1", "wt2"):
        shutil.copytree(embryo[0] / "out", tmp_path / name)
    done = command("analyse", "wt*", "-o", "pooled", cwd=tmp_path, **QUIET)
    assert done.returncode == 0, done.stderr
    page = (tmp_path / "pooled" / "report.html").read_text(encoding="utf-8")
    assert "wt1" in page and "wt2" in page


def test_a_killed_run_resumes(embryo):
    folder, _ = embryo
    out = folder / "killed"
    words = ["run", folder / "images", "-o", out, "--interval", "15"]
    with subprocess.Popen([*MORULA, *words], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (out / "uncorrected" / "t00000.json").exists():
            time.sleep(0.01)
        process.kill()
    assert not (out / "report.html").exists()
    first = modified(out / "uncorrected")["t00000.tif"]
    done = command(*words, **QUIET)
    assert done.returncode == 0, done.stderr
    assert modified(out / "uncorrected")["t00000.tif"] == first
    assert tables(out) == tables(folder / "out")
    assert list(out.rglob(".partial-*")) == []


def test_edits_are_saved_and_shown_while_the_frames_are_being_read_ahead(embryo):
    out = shutil.copytree(embryo[0] / "out", embryo[0] / "edited")
    pictures, over, faults = Pictures(), threading.Event(), []
    pictures.answer(Message({"do": "open", "path": str(out)}), silent)
    reading_ahead = threading.Thread(target=pictures.read_ahead, daemon=True)
    reading_ahead.start()

    def shown(t):
        view = {"do": "picture", "t": t, "low": [0, 0, 0], "high": [1, *SMALL.shape[1:]], "ahead": True}
        return np.frombuffer(pictures.answer(Message(view), silent).payload[-4 * np.prod(SMALL.shape[1:]) :], "<i4")

    def scroll():
        while not over.wait(0.002):
            try:
                shown(0), shown(1)
            except Exception as error:
                faults.append(error)

    scrolling = threading.Thread(target=scroll)
    scrolling.start()
    try:
        with correcting(out) as session:
            for _ in range(8):
                label = session.paint(1, 0, [(5, 5), (5, 20)], 3)
                assert label in shown(1)
                session.undo()
                assert label not in shown(1)
    finally:
        over.set()
        scrolling.join()
    assert faults == []
    assert reading_ahead.is_alive()
    assert not morula.open_results(out).labels.is_edited(1)


def test_an_edit_waits_for_a_program_that_is_reading_the_labels(embryo):
    out = shutil.copytree(embryo[0] / "out", embryo[0] / "scanned")
    with correcting(out) as session:
        scanner = (out / "labels" / "t00001.tif").open("rb")
        threading.Timer(1.0, scanner.close).start()
        session.delete(1, 1)
    scanner.close()
    assert len(morula.open_results(out).nuclei()) == 8 * FRAMES - 1


def test_the_plugins_child_answers_over_its_pipes_and_ends_with_them(embryo):
    words = [sys.executable, "-m", "morula.fiji.corrector.pictures"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:

        def ask(**fields):
            child.stdin.write(json.dumps({"bytes": 0, **fields}).encode() + b"\n")
            child.stdin.flush()
            return child.stdout.read(json.loads(child.stdout.readline())["bytes"])

        ask(do="open", path=str(embryo[0] / "out"))
        pixels = ask(do="picture", t=0, low=[0, 0, 0], high=SMALL.shape)
    expected = TiffFrame(embryo[0] / "images" / "f0.tif").read()
    assert pixels[: expected.nbytes] == expected.tobytes()
    assert child.returncode == 0


def test_morula_runs_where_it_can_write_neither_beside_itself_nor_at_home(tmp_path):
    # The tests may run as root, whom permissions do not stop. So a file stands where each cache folder would be.
    shutil.copytree(morula.__path__[0], tmp_path / "morula", ignore=shutil.ignore_patterns("__pycache__"))
    for folder in [tmp_path / "morula", *(path for path in (tmp_path / "morula").rglob("*") if path.is_dir())]:
        (folder / "__pycache__").touch()
    (tmp_path / "home").touch()
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "home"))
    words = [sys.executable, "-c", "import morula.register.cpd as module; print(module.__file__)"]
    done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, **QUIET)
    assert done.stdout.startswith(str(tmp_path)), done.stderr
