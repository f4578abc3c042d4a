import pytest

from morula.segment import find_model
from tests.marks import keras_warnings

pytestmark = keras_warnings


@pytest.mark.parametrize(("planes", "allowed"), [(8, False), (24, True)])
def test_patches_thinner_than_the_kernels_are_not_learnt_in_bfloat16(planes, allowed, monkeypatch):
    from morula.train.network import TrainableNetwork

    asked = []
    monkeypatch.setattr("morula.train.network.use_bfloat16", asked.extend)
    TrainableNetwork(find_model().config.model_copy(update={"train_patch_size": (planes, 64, 64)}), None, 0)
    assert bool(asked) == allowed
