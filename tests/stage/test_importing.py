"""The authors' weights cannot be had, so a stand-in in PyTorch has their network, saved as Lightning saves it."""

import json
import os
import zipfile
from collections import OrderedDict
from pathlib import Path

import numpy as np
import pytest
import zarr
from typer.testing import CliRunner

import morula.stage
from morula.cli import app
from morula.errors import MorulaError
from morula.stage.checkpoints import read_state
from morula.stage.classifier import Classifier
from tests.marks import keras_warnings
from tests.stage.toys import toy_movie

torch = pytest.importorskip("torch")
nn = torch.nn
pytestmark = keras_warnings
THEIR_ORDER = ["proliferation", "bean", "comma", "fold", "hatch", "death", "unfertilized"]


class Block(nn.Module):
    def __init__(self, before, width):
        super().__init__()
        stride = width // before
        self.conv1, self.bn1 = nn.Conv2d(before, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width)
        self.conv2, self.bn2 = nn.Conv2d(width, width, 3, 1, 1, bias=False), nn.BatchNorm2d(width)
        shrinking = (nn.Conv2d(before, width, 1, 2, bias=False), nn.BatchNorm2d(width)) if stride > 1 else ()
        self.downsample = nn.Sequential(*shrinking)

    def forward(self, value):
        return (self.bn2(self.conv2(self.bn1(self.conv1(value)).relu())) + self.downsample(value)).relu()


def stand_in(channels, classes=7):
    torch.manual_seed(0)
    parts = {"conv1": nn.Conv2d(channels, 64, 7, 2, 3), "bn1": nn.BatchNorm2d(64), "relu": nn.ReLU()}
    parts["maxpool"] = nn.MaxPool2d(3, 2, 1)
    for level, (before, width) in enumerate([(64, 64), (64, 128), (128, 256), (256, 512)], 1):
        parts[f"layer{level}"] = nn.Sequential(Block(before, width), Block(width, width))
    parts |= {"avgpool": nn.AdaptiveAvgPool2d(1), "flat": nn.Flatten(), "fc": nn.Linear(512, classes)}
    network = nn.Sequential(OrderedDict(resnet=nn.Sequential(OrderedDict(parts))))
    with torch.no_grad():
        network(torch.rand(2, channels, 64, 64))
        network.resnet.fc.weight *= 20
    return network.eval()


def checkpoint(path, state, **others):
    callbacks = {"ModelCheckpoint{'monitor': 'val_loss'}": {"best_model_score": torch.tensor(0.1), "dirpath": Path()}}
    torch.save({"epoch": 17, "state_dict": state, "callbacks": callbacks, "optimizer_states": [{}], **others}, path)
    return path


@pytest.mark.parametrize("channels", [1, 2])
def test_an_imported_model_gives_pytorchs_probabilities(tmp_path, channels):
    network, movie = stand_in(channels), toy_movie([0, 1, 2, 3, 4, 5], side=60).astype(np.float32)
    path = checkpoint(tmp_path / "checkpoint-epoch=17-val_loss=0.12.ckpt", network.state_dict())
    done = CliRunner().invoke(app, ["stage", "import", str(path), "-o", str(model := tmp_path / "model")])
    assert done.exit_code == 0, done.output
    windows = np.array([movie[:4], movie[1:5]])
    planes = [movie[2:4]] if channels == 1 else [windows.mean(axis=1), windows.std(axis=1)]
    scaled = torch.tensor(np.stack([(each - each.min()) / np.ptp(each) for each in planes], axis=1))
    with torch.no_grad():
        expected = network(nn.functional.interpolate(scaled, (224, 224), mode="bilinear")).softmax(1).numpy()
    order = [THEIR_ORDER.index(name) for name in morula.stage.NEMATODE.names]
    found, _ = Classifier(model).classify(movie)
    assert np.ptp(expected) > 0.1
    np.testing.assert_allclose(found, expected[[0, 0, 0, 1, 1, 1]][:, order], rtol=2e-3)
    zarr.create_array(tmp_path / "in" / "a" / "fov0" / "embryo-1-1.zarr", data=movie[:, None, None], zarr_format=2)
    assert "no record" in morula.stage.run(tmp_path / "in", tmp_path / "out", model=model).verdict.reason
    assert json.loads((tmp_path / "out" / "stage.json").read_text())["verdict"]["state"] == "check"


def test_nothing_in_a_checkpoint_is_run(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    turned = torch.arange(12.0).reshape(3, 4)[1:].T
    state = read_state(checkpoint(tmp_path / "a.ckpt", {"turned": turned}, extra=MakesAFolder()))
    np.testing.assert_array_equal(state["turned"], turned.numpy())
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kept", [0, 4])
def test_a_tensor_whose_numbers_are_missing_is_refused(tmp_path, kept):
    whole = checkpoint(tmp_path / "whole.ckpt", {"weight": torch.ones(64, 64)})
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(tmp_path / "cut.ckpt", "w") as cut:
        for name in source.namelist():
            cut.writestr(name, source.read(name)[: kept if "/data/" in name else None])
    with pytest.raises(MorulaError, match="damaged"):
        read_state(tmp_path / "cut.ckpt")


def test_other_files_are_refused(tmp_path):
    other = {"resnet.conv1.weight": torch.zeros(64, 2, 7, 7), "resnet.fc.bias": torch.zeros(5)}
    (tmp_path / "cut.ckpt").write_bytes(checkpoint(tmp_path / "other.ckpt", other).read_bytes()[:-200])
    for name, words in (("cut.ckpt", "damaged"), ("other.ckpt", "7 stages"), ("", "not a file")):
        with pytest.raises(MorulaError, match=words):
            morula.stage.import_model(tmp_path / name, tmp_path / "model")
    assert not (tmp_path / "model").exists()
