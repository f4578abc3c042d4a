"""A model or a results folder may come from a stranger. Each payload here would only create one file of the test's."""

import json
import pickle
import shutil
from contextlib import suppress
from pathlib import Path

import h5py

import morula
from morula import MorulaError
from morula.segment import find_model
from tests.marks import keras_warnings

pytestmark = keras_warnings


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_no_file_of_a_results_folder_is_unpickled_or_evaluated(embryo, run, tmp_path):
    out, mark = embryo / "out", tmp_path / "ran"
    run(labels=embryo / "truth")
    with morula.correcting(out) as session:
        session.death((1, 1))
    kinds = {(path.parent, path.suffix if path.parent != out else path): path for path in sorted(out.rglob("*.*"))}
    payloads = [pickle.dumps(Touch(mark)), f"open({str(mark)!r}, 'w').close()".encode()]
    for path in filter(Path.is_file, kinds.values()):
        original = path.read_bytes()
        for payload in payloads:
            path.write_bytes(payload)
            with suppress(MorulaError):
                run()
        path.write_bytes(original)
    assert not mark.exists()
    pickle.loads(payloads[0])
    assert mark.exists()


def test_training_hands_keras_and_stardist_no_unchecked_setting(embryo, tmp_path, monkeypatch):
    from morula.train import network

    model, code = shutil.copytree(find_model().folder, tmp_path / "model"), f"open({str(tmp_path / 'ran')!r}, 'w')"
    layer = {"class_name": "Lambda", "config": {"function": code}}
    config = json.loads((model / "config.json").read_text()) | {"train_patch_size": [8, 32, 32]}
    config |= dict.fromkeys(["unet_kernel_init", "resnet_kernel_init", "unet_prefix", "train_dist_loss"], layer)
    (model / "config.json").write_text(json.dumps(config))
    with h5py.File(model / "weights_best.h5", "a") as file:
        file.attrs["model_config"] = json.dumps(layer)
    handed, stardist = [], network.StarDist3D
    monkeypatch.setattr(network, "StarDist3D", lambda config, **more: handed.append(config) or stardist(config, **more))
    data = {"images": [embryo / "images"], "labels": [embryo / "truth"], "frames": {0}}
    assert morula.train_model(tmp_path / "new", **data, model=model, steps=1).steps == 1
    assert "Lambda" not in repr(vars(handed[0]))
    assert not (tmp_path / "ran").exists()
