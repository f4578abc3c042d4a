import pytest

from morula import cartilage
from tests.cartilage.scans import pair


@pytest.fixture(scope="session")
def shell_model(tmp_path_factory):
    """A small network that has learnt shells, with two slices held out."""
    folder = tmp_path_factory.mktemp("shell_model")
    scan, mask = pair(folder)
    settings = {"depth": 2, "steps": 250, "patch": 32, "learning_rate": 0.01}
    return cartilage.train(folder / "model", images=[scan], masks=[mask], hold_out={6, 7}, **settings)
