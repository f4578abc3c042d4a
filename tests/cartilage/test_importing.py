"""The authors' weights cannot be had, so a stand-in has their network's layers and their files' Keras 2 layout."""

from collections import Counter

import h5py
import numpy as np
import pytest
import tifffile
from typer.testing import CliRunner

from morula import cartilage
from morula.cli import app
from morula.errors import MorulaError
from morula.networks.folder import load_weights
from tests.cartilage.scans import saved, shell
from tests.marks import keras_warnings

pytestmark = keras_warnings


def stand_in():
    """From the paper's figure: every shortcut has a convolution, which comes after the enlarging."""
    import keras
    from keras import layers

    def convolved(value, filters, size, activation=None, strides=1, kind=layers.Conv2D):
        starts = {"kernel_initializer": "lecun_normal", "bias_initializer": keras.initializers.RandomNormal(0, 0.1)}
        return kind(filters, size, strides, "same", activation=activation, **starts)(value)

    def block(value, filters, resize=None, kind=layers.Conv2D):
        shortcut = convolved(resize(value) if resize else value, filters, 1)
        path = convolved(convolved(value, filters, 3, "selu"), filters, 3, None, 2 if resize else 1, kind)
        return layers.Activation("selu")(layers.Add()([shortcut, path]))

    keras.utils.set_random_seed(0)
    levels, heads = [convolved(image := keras.Input((None, None, 1)), 4, 3, "selu")], []
    for filters in (8, 16, 32, 64, 128, 256):
        levels.append(block(levels[-1], filters, layers.MaxPooling2D()))
    value = block(levels.pop(), 256)
    for filters in (128, 64, 32, 16, 8, 4):
        heads.append(layers.UpSampling2D(filters // 2)(convolved(value, 1, 1, "sigmoid")))
        enlarged = block(value, filters, layers.UpSampling2D(), layers.Conv2DTranspose)
        value = layers.Concatenate()([enlarged, levels.pop()])
    return keras.Model(image, [*heads, convolved(block(block(value, 4), 4), 1, 3, "sigmoid")])


def save_as_keras_2(path, layers):
    with h5py.File(path, "w") as file:
        file.attrs["keras_version"], file.attrs["model_config"] = b"2.3.1", b"never read"
        file["optimizer_weights/Adam/iterations:0"] = 1
        root, numbers, names = file.create_group("model_weights"), Counter(), []
        for layer in layers:
            numbers[kind := type(layer).__name__.lower()] += 1
            names.append(name := f"{kind}_{numbers[kind]}")
            parts = [f"{name}/{part}:0" for part in ("kernel", "bias")[: len(layer.weights)]]
            root.create_group(name).attrs["weight_names"] = np.array(parts, "S")
            for part, array in zip(parts, layer.get_weights(), strict=True):
                root[name][part] = array
        root.attrs["layer_names"] = np.array(names, "S")
    return path


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder, model = tmp_path_factory.mktemp("imported"), stand_in()
    path = save_as_keras_2(folder / "val0_residual_selu_deeplysup.h5", model.layers)
    done = CliRunner().invoke(app, ["cartilage", "import", str(path), "-o", str(folder / "model")])
    assert done.exit_code == 0, done.output
    return model, folder / "model"


def test_every_output_equals_the_stand_ins(imported):
    from morula.cartilage.importing import PUBLISHED
    from morula.cartilage.network import build_network

    load_weights(imported[1], ours := build_network(PUBLISHED))
    image = np.random.default_rng(0).standard_normal((1, 64, 128, 1), np.float32)
    for level, (own, theirs) in enumerate(zip(ours(image), imported[0](image)[::-1], strict=True)):
        np.testing.assert_allclose(own, np.asarray(theirs)[:, :: 2**level, :: 2**level], atol=1e-4)


def test_a_scan_is_padded_and_standardised_as_in_the_paper(imported, tmp_path, monkeypatch):
    monkeypatch.setattr("morula.cartilage.scan.PAPER_SLICE_PX", 64 * 128)
    monkeypatch.setenv("MORULA_FLOAT32", "1")
    image = shell(shape=(2, 50, 70))[0]
    result = cartilage.segment(saved(tmp_path / "scan.tif", image), tmp_path / "out", model=imported[1])
    padded = np.pad(image.astype(np.float32), ((0, 0), (0, 14), (0, 58)))
    expected = np.asarray(imported[0]((padded[..., None] - padded.mean()) / padded.std())[-1])[:, :50, :70, 0] > 0.5
    assert 0.02 < expected.mean() < 0.98
    assert (tifffile.imread(result.mask) == expected).mean() > 0.999
    assert result.verdict.state == "check" and "imported" in result.verdict.reason


def test_other_files_are_refused(imported, tmp_path):
    (tmp_path / "page.h5").write_text("a page about an error")
    save_as_keras_2(tmp_path / "other.h5", imported[0].layers[:20])
    for name, words in (("page.h5", "damaged"), ("other.h5", "not the authors'"), ("", "not a file")):
        with pytest.raises(MorulaError, match=words):
            cartilage.import_model(tmp_path / name, tmp_path / "model")
    assert not (tmp_path / "model").exists()
