"""ImageJ with its windows, started by `morula correct`."""

import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

import morula
from tests.fiji.desktop import PATIENCE, is_running, wait_for
from tests.movies import MORULA, command


@pytest.fixture(scope="module")
def results(embryo_folder):
    return morula.track_nuclei(embryo_folder / "truth", embryo_folder / "shown").folder


@pytest.mark.parametrize("installation", ["imagej_folder", "real_fiji"])
def test_the_command_lasts_until_imagej_is_quit(installation, request, results, display, tmp_path):
    fiji = request.getfixturevalue(installation)
    environment = {**os.environ, "DISPLAY": display, "JAVA_TOOL_OPTIONS": f"-Duser.home={tmp_path}"}

    def xdotool(*arguments):
        return subprocess.run(["xdotool", *arguments], env=environment, capture_output=True, text=True).stdout.split()

    def window(title):
        return wait_for(lambda: python.poll() is None and xdotool("search", "--onlyvisible", "--name", title))[0]

    with subprocess.Popen([*MORULA, "correct", results, "--fiji", fiji], env=environment) as python:
        try:
            window("shown")
            children = psutil.Process(python.pid).children(recursive=True)
            main = window("ImageJ$")
            xdotool("windowraise", main, "mousemove", "--window", main, "20", "10", "click", "1", "sleep", "0.5")
            xdotool("key", "Up", "Return")  # The last entry of File is Quit.
            assert python.wait(PATIENCE) == 0
        finally:
            python.kill()
    assert children
    wait_for(lambda: not any(map(is_running, children)))


def test_on_a_mac_the_java_that_came_with_fiji_is_started_and_ends_with_python(
    imagej_folder, results, display, tmp_path
):
    """This is Linux with a Mac's folders, and no Java on the path."""
    java = tmp_path / "Fiji/java/macos-arm64/zulu21/zulu-21.jdk/Contents/Home/bin/java"
    for folder in java.parent, tmp_path / "Fiji/Fiji.app/Contents", tmp_path / "Fiji/jars", tmp_path / "Fiji/plugins":
        folder.mkdir(parents=True)
    java.symlink_to(shutil.which("java"))
    shutil.copyfile(imagej_folder / "ij.jar", tmp_path / "Fiji/jars/ij-1.53t.jar")
    script = "import sys, morula.cli, morula.fiji.window as w, types;"
    script += "w.sys = types.SimpleNamespace(platform='darwin', executable=sys.executable); morula.cli.main()"
    environment = {**os.environ, "DISPLAY": display, "JAVA_TOOL_OPTIONS": f"-Duser.home={tmp_path}"}
    arguments = [sys.executable, "-c", script, "correct", results, "--fiji", tmp_path / "Fiji/Fiji.app"]
    search = ["xdotool", "search", "--onlyvisible", "--name", "shown"]
    with subprocess.Popen(arguments, env=environment | {"PATH": "", "JAVA_HOME": ""}) as python:
        try:
            wait_for(lambda: subprocess.run(search, env=environment, capture_output=True).stdout or python.poll())
            children = psutil.Process(python.pid).children(recursive=True)
            assert children[0].cmdline()[0] == str(java)
        finally:
            python.kill()
    wait_for(lambda: not any(map(is_running, children)))


def test_a_java_that_cannot_start_is_one_plain_line(results, imagej_folder, display):
    environment = {**os.environ, "DISPLAY": display, "JAVA_TOOL_OPTIONS": "-Xmx1k"}
    done = command("correct", results, "--fiji", imagej_folder, env=environment)
    assert done.returncode == 2 and "Plugins > Morula > Correct" in done.stderr.splitlines()[-1]


def test_no_screen_is_one_plain_line(results, imagej_folder):
    done = command("correct", results, "--fiji", imagej_folder, env={**os.environ, "DISPLAY": ""})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "no screen" in done.stderr


def test_a_python_that_runs_java_is_terminated_without_a_crash(imagej_folder, tmp_path):
    script = (
        "import os, pathlib, signal, sys, time; from morula.fiji.java import start_java;"
        "start_java(pathlib.Path(sys.argv[1]), headless=True); os.kill(os.getpid(), signal.SIGTERM); time.sleep(30)"
    )
    done = subprocess.run([sys.executable, "-c", script, imagej_folder], cwd=tmp_path, capture_output=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (-signal.SIGTERM, b"", b"")
