"""A few seconds of training on a real scan. The manual's figure needs minutes: see `benchmarks.cartilage_accuracy`."""

from morula import cartilage
from tests.marks import keras_warnings

pytestmark = keras_warnings


def test_a_small_network_finds_the_vessels_of_slices_that_it_has_not_seen(data, tmp_path):
    cortex = data / "microct" / "cortex"
    files = {"images": [cortex / "image.tif"], "masks": [cortex / "labels.tif"], "labels": [1]}
    small = {"depth": 2, "patch": 48, "steps": 400, "learning_rate": 0.005}
    (score,) = cartilage.train(tmp_path / "model", hold_out=range(60, 80), **files, **small).scores
    assert score.dice > 0.67  # It is about 0.71.
