import json

import numpy as np
import pytest
from pydantic import BaseModel

from morula.errors import MorulaError
from morula.networks import folder, runtime
from morula.networks.boxes import BrickMask, full_box, relative
from morula.networks.from_keras import layers_of
from morula.networks.tiles import Tiler
from tests.networks.devices import use_torch


class Card(BaseModel):
    pixel_um: float


class OtherCard(BaseModel):
    stages: list[str]


def randomised(model, seed):
    rng = np.random.default_rng(seed)
    for weight in model.weights:
        weight.assign(rng.uniform(0.5, 1.5, weight.shape) if weight.ndim == 1 else rng.normal(0, 0.2, weight.shape))
    return model


def unet(seed=0, width=4):
    import keras
    from keras import layers

    image = keras.Input((None, None, 2))
    top = layers.Conv2D(width, 3, padding="same", activation="selu")(layers.Rescaling(2.0, -1.0)(image))
    low = layers.Add()([layers.Conv2D(width, 3, 2, padding="same")(top), layers.MaxPooling2D()(top)])
    low = layers.LeakyReLU(0.2)(layers.BatchNormalization()(low))
    up = layers.BatchNormalization()(layers.Conv2DTranspose(3, 3, 2, padding="same", use_bias=False)(low))
    smooth = layers.UpSampling2D(4, interpolation="bilinear")(layers.AveragePooling2D(2)(low))
    joined = layers.Concatenate()(
        [up, smooth, layers.UpSampling2D()(low), layers.Conv2DTranspose(2, 4, 2, "same")(low)]
    )
    gate = layers.Conv2D(1, 1, activation="sigmoid")(joined)
    for_training = layers.GroupNormalization(1)(low)
    return randomised(keras.Model(image, [layers.Multiply()([gate, joined]), for_training]), seed)


def classifier():
    import keras
    from keras import layers

    image = keras.Input((None, None, 2))
    value = layers.Conv2D(4, 7, 2, use_bias=False)(layers.ZeroPadding2D(3)(image))
    value = layers.ReLU()(layers.BatchNormalization(epsilon=1e-5)(value))
    value = layers.GlobalAveragePooling2D()(layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D(1)(value)))
    return randomised(keras.Model(image, [layers.Dense(3, activation="softmax")(layers.Dropout(0.5)(value))]), 0)


@pytest.mark.parametrize("gpu", [False, True])
@pytest.mark.parametrize("build", [unet, classifier])
def test_a_stored_model_gives_the_numbers_of_keras(build, gpu, tmp_path, monkeypatch):
    model, batch = build(), np.random.default_rng(0).standard_normal((3, 2, 24, 28), np.float32)
    folder.save_model(tmp_path, model, Card(pixel_um=2))
    expected = model(np.moveaxis(batch, 1, -1))
    expected = np.moveaxis(np.asarray(expected[0] if isinstance(expected, list) else expected), -1, 1)
    use_torch(monkeypatch)
    found = runtime.compile_batches(folder.read_network(tmp_path), exact=not gpu)(batch)
    assert np.allclose(found.reshape(expected.shape), expected, atol=1e-4)
    assert folder.read_card(tmp_path, Card).pixel_um == 2


def test_tiles_of_a_converted_model_give_the_untiled_result():
    layer, image = layers_of(unet()), np.random.default_rng(0).standard_normal((2, 96, 80), np.float32)
    network = runtime.compile_network(layer, exact=True)
    expected = network(image).copy()
    tiles = list(
        Tiler(layer.reach, layer.alignment, 2500).cover(BrickMask.full((96, 80), (1, 1)), *[full_box((96, 80))] * 2)
    )
    assert len(tiles) > 2
    for tile in tiles:
        found = network(image[:, *tile.outer])[:, *relative(tile.core, tile.outer)]
        assert np.allclose(found, expected[:, *tile.core], atol=1e-4)


def test_a_new_model_replaces_the_old_and_can_be_trained_further(tmp_path):
    folder.save_model(tmp_path, unet(1), Card(pixel_um=2))
    key, second, third = folder.model_key(tmp_path), unet(2), unet(3)
    folder.save_model(tmp_path, second, Card(pixel_um=2))
    assert folder.model_key(tmp_path) != key
    assert len(list(tmp_path.iterdir())) == 2
    folder.load_weights(tmp_path, third)
    assert all(map(np.array_equal, second.get_weights(), third.get_weights()))
    with pytest.raises(MorulaError, match="another design"):
        folder.load_weights(tmp_path, unet(width=6))


def test_a_wrong_or_damaged_folder_is_named(tmp_path):
    with pytest.raises(MorulaError, match=r"no model\.json"):
        folder.read_network(tmp_path)
    folder.save_model(tmp_path, classifier(), Card(pixel_um=2))
    with pytest.raises(MorulaError, match="another command"):
        folder.read_card(tmp_path, OtherCard)
    (weights,) = tmp_path.glob("*.safetensors")
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(MorulaError, match="damaged"):
        folder.read_network(tmp_path)
    card = tmp_path / "model.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"format_version": 99}))
    with pytest.raises(MorulaError, match="Upgrade"):
        folder.read_card(tmp_path, Card)
