import shutil

import pytest

import morula
from tests.movies import write_movie


@pytest.fixture(scope="session")
def finished_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished") / "embryo é 1"
    morula.run(write_movie(folder, range(4)), folder / "out", interval=15)
    return folder


@pytest.fixture
def finished(finished_once, tmp_path):
    """A folder with a movie of four frames in `images`, and its results in `out`."""
    folder = shutil.copytree(finished_once, tmp_path / finished_once.name)
    morula.run(folder / "images", folder / "out")
    return folder
