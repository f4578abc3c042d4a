import os
import subprocess
import sys

import pytest

import morula
from tests.movies import command

# Loaded by every Python process of a run. It stops each use of the network before it happens, and writes it down.
WATCHER = """
import sys

def watch(event, arguments):
    network = event in ("socket.connect", "socket.sendto", "socket.sendmsg", "socket.getaddrinfo",
                        "socket.gethostbyname", "socket.gethostbyaddr", "urllib.Request")
    if network or (event == "import" and arguments[0] in ("tensorflow", "jpype")):
        with open({log!r}, "a") as log:
            print(event, arguments[:2], file=log)
        raise OSError("not allowed")

sys.addaudithook(watch)
open({log!r}, "a").close()
"""


@pytest.fixture(scope="module")
def watched_demo(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "sitecustomize.py").write_text(WATCHER.format(log=str(home / "events")))
    # Telemetry libraries keep quiet under CI, and remember a choice in the home folder: be a new user.
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONPATH": str(home)}
    done = command("demo", env=environment, cwd=home)
    assert done.returncode == 0, done.stderr
    return home, done.stdout


def test_a_default_run_contacts_no_host_and_starts_neither_tensorflow_nor_java(watched_demo):
    home, _ = watched_demo
    assert (home / "events").read_text() == ""


def test_the_demo_goes_from_8_to_16_cells_and_says_what_to_do_next(watched_demo):
    home, printed = watched_demo
    assert "Tracked 8 cells to 16: 24 tracks, 8 divisions." in printed
    assert "report.html" in printed
    assert "Cdx2_mean" in morula.open_results(home / "morula-demo").nuclei()


def test_the_doctor_finds_no_fault():
    done = command("doctor")
    assert done.returncode == 0, done.stdout
    assert "Morula is ready" in done.stdout


@pytest.mark.parametrize("words", ["", "run", "fiji", "stage", "cartilage", "zygote", "zygote measure"])
def test_help_is_whole_and_imports_nothing_heavy(words):
    code = "import atexit, sys, morula.cli; atexit.register(lambda: print(*sys.modules)); morula.cli.main()"
    *lines, modules = subprocess.check_output(
        [sys.executable, "-c", code, *words.split(), "--help"], text=True
    ).splitlines()
    assert not {"numpy", "pandas", "rich"} & set(modules.split())
    assert lines[0].startswith(f"Usage: morula {words}")
    assert [line for line in lines[1:] if line.endswith("...")] == []


def test_every_public_name_is_documented():
    assert [name for name in morula.__all__ if not getattr(morula, name).__doc__] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "[b]nowhere", "-o", "out"], "[b]nowhere"),
        (["run", "movie", "-o", "out", "--signal", "Cdx2"], "NAME=MOVIE"),
        (["run", "embryos.toml", "-o", "out"], "embryos.toml"),
        (["track", "nuclei.csv"], "-o"),
        (["report", "."], "not a results folder"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, arguments, message):
    done = command(*arguments, cwd=tmp_path)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert message in line
