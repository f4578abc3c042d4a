import numpy as np
import pytest

from morula.cartilage.card import Architecture
from morula.cartilage.network import LOSS_WEIGHTS, build_network, losses
from morula.cartilage.space_to_depth import depth_to_space, space_to_depth
from morula.networks.from_keras import layers_of
from morula.networks.runtime import compile_network
from tests.marks import keras_warnings

pytestmark = keras_warnings


def test_the_default_is_the_papers_network():
    model = build_network(Architecture())
    assert model.count_params() == pytest.approx(3.2e6, rel=0.02)
    assert [output.shape[1] for output in model(np.zeros((1, 64, 64, 1)))] == [64, 32, 16, 8, 4, 2, 1]


@pytest.mark.parametrize(
    "switches",
    [
        {},
        {"depth": 1},
        {"depth": 2, "neighbours": 3},
        {"depth": 3, "residual": False},
        {"depth": 2, "selu": False, "deep_supervision": False},
    ],
)
def test_the_folded_network_computes_what_keras_does(switches):
    model, rng = build_network(Architecture(**switches)), np.random.default_rng(0)
    model.set_weights([array if array.ndim > 1 else rng.normal(0, 0.2, array.shape) for array in model.get_weights()])
    image = rng.standard_normal((model.input_shape[-1], 64, 128), np.float32)
    result = model(np.moveaxis(image, 0, -1)[None])
    expected = np.asarray(result[0] if isinstance(result, list) else result)[0, ..., 0]
    ours = depth_to_space(compile_network(space_to_depth(layers_of(model)), exact=True)(image))
    assert expected.std() > 0.01
    np.testing.assert_allclose(ours, expected, atol=1e-4)


def test_each_switch_takes_its_part_away():
    model = build_network(Architecture(depth=2, residual=False, selu=False, deep_supervision=False))
    assert len(model.outputs) == 1
    assert not {"Add", "MaxPooling2D", "UpSampling2D"} & {type(layer).__name__ for layer in model.layers}
    assert "selu" not in {layer.get_config().get("activation") for layer in model.layers}


def test_a_heads_loss_is_the_dice_of_its_enlarged_output_where_the_mask_is_known():
    rng = np.random.default_rng(0)
    known = rng.random((2, 8, 8, 1)) < 0.7
    mask, coarse = known & (rng.random(known.shape) < 0.3), rng.random((2, 2, 2, 1), np.float32)
    enlarged = coarse.repeat(4, 1).repeat(4, 2) * known
    expected = 1 - (2 * (enlarged * mask).sum() + 1) / (enlarged.sum() + mask.sum() + 1)
    loss = losses(7, 0)[2](np.concatenate([mask, known], -1, dtype=np.float32), coarse)
    assert float(loss) == pytest.approx(LOSS_WEIGHTS[2] * expected, rel=1e-5)
