"""A plain ImageJ made from Debian's jar, with Morula installed, and a screen to show it on."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from morula.fiji import install
from tests.fiji.desktop import PATIENCE, ImageJ
from tests.movies import write_movie

DEBIAN_IJ = Path("/usr/share/java/ij.jar")


def need(*tools):
    """Skip where a program or file is missing, but never in CI."""
    if missing := [str(tool) for tool in tools if not (shutil.which(tool) or Path(tool).is_file())]:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {', '.join(missing)}")


@pytest.fixture(scope="session", autouse=True)
def own_settings(tmp_path_factory):
    """Tests neither read nor change which Fiji the user has chosen."""
    settings = tmp_path_factory.mktemp("settings")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(settings))
        patch.setattr("platformdirs.user_config_path", lambda name, **_: settings / name)
        yield


@pytest.fixture(scope="session")
def imagej_folder(tmp_path_factory, own_settings):
    need("java", DEBIAN_IJ)
    folder = tmp_path_factory.mktemp("programs") / "Image J é"
    folder.mkdir()
    shutil.copyfile(DEBIAN_IJ, folder / "ij.jar")
    return install(folder)


@pytest.fixture(scope="session")
def driver(tmp_path_factory):
    need("javac", DEBIAN_IJ)
    classes = tmp_path_factory.mktemp("driver")
    source = Path(__file__).with_name("Driver.java")
    quick = "-J-XX:TieredStopAtLevel=1"
    subprocess.run(["javac", quick, "-Xlint:all", "-Werror", "-cp", DEBIAN_IJ, "-d", classes, source], check=True)
    return classes


@pytest.fixture(scope="session")
def embryo_folder(tmp_path_factory):
    """Frames 1 to 3 in `images`, `signal` and `truth`, under a name that is hard on macros and commands."""
    folder = tmp_path_factory.mktemp("movies") / "l'embryon é] [1] $x;movie=&"
    write_movie(folder, [1, 2, 3])
    return folder


@pytest.fixture
def screen_size():
    """A test may ask for another."""
    return "1600x1000"


@pytest.fixture
def display(screen_size):
    """An empty screen, as a value for DISPLAY."""
    need("Xvfb", "xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{screen_size}x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def start_imagej(imagej_folder, driver, display, tmp_path_factory):
    """Starts an ImageJ with windows each time that it is called. They share a screen and their preferences."""
    home, started = tmp_path_factory.mktemp("home"), []

    def start(folder=imagej_folder):
        started.append(ImageJ(folder, driver, home, display))
        return started[-1]

    yield start
    for imagej in started:
        imagej.kill()


@pytest.fixture(scope="session")
def headless(imagej_folder, driver, tmp_path_factory):
    """One ImageJ without a screen, shared by all tests."""
    imagej = ImageJ(imagej_folder, driver, tmp_path_factory.mktemp("home"))
    imagej.run('call("morula.Commands.register");')
    yield imagej
    imagej.kill()


def _start_offline(folder, home):
    def refuse(event, _):
        assert event not in ("socket.connect", "socket.getaddrinfo"), "nothing may be downloaded"

    sys.addaudithook(refuse)
    os.environ |= {"FIJI_DIR": str(folder), "JAVA_TOOL_OPTIONS": f"-Duser.home={home} -XX:TieredStopAtLevel=1 -Xmx1g"}
    from morula.fiji.gateway import start_imagej

    start_imagej()


def _python_with_java(folder, home):
    """Java can start only once in a process, so each ImageJ gets a Python of its own to call functions in."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as python:
        python.submit(_start_offline, folder, home).result(PATIENCE)
        yield lambda function, *arguments, **options: python.submit(function, *arguments, **options).result(PATIENCE)
        for process in list(python._processes.values()):
            process.kill()  # Fiji's threads would keep it alive.


@pytest.fixture(scope="session")
def in_plain(imagej_folder, tmp_path_factory):
    """Calls a function in a Python that runs plain ImageJ, without a screen."""
    yield from _python_with_java(imagej_folder, tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def real_fiji():
    """No package registry has Fiji, so these tests are skipped in CI too."""
    if not os.environ.get("FIJI_DIR"):
        pytest.skip("needs a real Fiji: set FIJI_DIR")
    return Path(os.environ["FIJI_DIR"])


@pytest.fixture(scope="session")
def in_fiji(real_fiji, tmp_path_factory):
    """Calls a function in a Python that runs the Fiji of FIJI_DIR, without a screen."""
    yield from _python_with_java(real_fiji, tmp_path_factory.mktemp("home"))


@pytest.fixture(params=["in_plain", "in_fiji"])
def in_either(request):
    return request.getfixturevalue(request.param)
