import shutil

import pytest

from tests.fiji.conftest import DEBIAN_IJ, need
from tests.fiji.setup.sites import Mirror


@pytest.fixture
def mirror():
    with Mirror() as site:
        yield site


@pytest.fixture
def clean_imagej(tmp_path):
    """This is an ImageJ as it is downloaded."""
    need("java", DEBIAN_IJ)
    (folder := tmp_path / "Image J é").joinpath("plugins").mkdir(parents=True)
    shutil.copyfile(DEBIAN_IJ, folder / "ij.jar")
    return folder


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Morula's Python goes here, under a name that is hard on addresses and commands."""
    monkeypatch.delenv("MORULA_HOME", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(data := tmp_path / "Zoë #1 %20 & co"))
    yield data / "morula"
    shutil.rmtree(data, ignore_errors=True)
