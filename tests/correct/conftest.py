import pytest

from tests.correct.flawed import flawed_once


@pytest.fixture
def flawed(tmp_path_factory, tmp_path):
    return flawed_once(tmp_path_factory.getbasetemp()).copy(tmp_path)
