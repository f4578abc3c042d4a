import shutil

import pytest

import morula
from morula.simulate import Microscope
from tests.movies import skip_report, write_movie


@pytest.fixture(scope="session")
def filmed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filmed")
    write_movie(folder, range(3), microscope=Microscope(shape=(40, 96, 96)))
    return folder


@pytest.fixture
def embryo(filmed, tmp_path):
    """A folder with three frames of 8 cells in `images`, `signal` and `truth`."""
    return shutil.copytree(filmed, tmp_path / "embryo")


@pytest.fixture
def no_report(monkeypatch):
    """Drawing would take most of a test's time."""
    skip_report(monkeypatch)


@pytest.fixture
def run(embryo, no_report):
    """`morula.run` on both channels of `embryo`, into its folder `out`."""
    usual = {"signals": {"Cdx2": embryo / "signal"}, "interval": 15}
    return lambda **options: morula.run(embryo / "images", embryo / "out", **usual | options)
