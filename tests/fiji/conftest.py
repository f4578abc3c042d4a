"""A plain ImageJ made from Debian's jar, with Morula installed, and a screen to show it on."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from morula.fiji import install
from tests.fiji.desktop import ImageJ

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


@pytest.fixture
def display():
    """An empty screen, as a value for DISPLAY."""
    need("Xvfb", "xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]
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
    yield imagej
    imagej.kill()
