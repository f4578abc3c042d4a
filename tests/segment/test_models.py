import json
import pickle
import shutil

import pytest

from morula.errors import MorulaError
from morula.segment import find_model, find_models, model_names
from morula.segment.blastospim import BLASTOSPIM_INPUT
from morula.segment.model_input import ModelInput
from morula.segment.models import BUNDLED


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "my model, é")


def configure(folder, **settings):
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | settings))


def test_the_key_follows_the_content_and_not_the_place(folder):
    assert pickle.loads(pickle.dumps(find_model(folder))).key == find_model().key
    (folder / "thresholds.json").write_text('{"prob": 0.123, "nms": 0.3}', encoding="utf-8-sig")
    assert find_model(folder).key != find_model().key


def test_a_foreign_folder_gets_stardists_defaults(folder):
    (folder / "input.json").unlink()
    (folder / "thresholds.json").unlink()
    (folder / "weights_last.h5").write_bytes(b"newer, but not the best")
    model = find_models([folder])[0]
    assert (model.input, model.thresholds.prob, model.thresholds.nms) == (ModelInput(), 0.5, 0.4)


@pytest.mark.parametrize("stage", ["early", "late"])
def test_the_published_models_are_known_by_their_configs(stage, folder, data):
    (folder / "input.json").unlink()
    shutil.copyfile(data / f"models/published_configs/{stage}.json", folder / "config.json")
    shutil.copyfile(data / "models/paper_architecture/weights_best.h5", folder / "weights_best.h5")
    assert find_models([folder])[0].input == BLASTOSPIM_INPUT


@pytest.mark.parametrize(
    ("stage", "stored", "used"),
    [
        ("early", None, (0.5, 0.3)),
        ("late", (0.5314277047224283, 0.3), (0.451, 0.5)),
        ("late", None, (0.451, 0.5)),
        ("early", (0.531, 0.3), (0.531, 0.3)),
        ("late", (0.6, 0.3), (0.6, 0.3)),
    ],
)
def test_a_published_model_unpacked_by_hand_gets_its_authors_thresholds_unless_the_user_chose(
    stage, stored, used, tmp_path, data
):
    (folder := tmp_path / "extracted/renamed").mkdir(parents=True)
    (tmp_path / "extracted/__MACOSX").mkdir()
    shutil.copyfile(data / f"models/published_configs/{stage}.json", folder / "config.json")
    (folder / "weights_best.h5").touch()
    if stored:
        (folder / "thresholds.json").write_text(json.dumps({"prob": stored[0], "nms": stored[1]}))
    model = find_model(folder)
    assert (model.thresholds.prob, model.thresholds.nms) == used
    assert find_model(folder.parent) == model
    # A model that `morula train` made of it has this file, and thresholds of its own.
    BLASTOSPIM_INPUT.write(folder)
    assert find_model(folder).thresholds.prob == (stored or [0.5])[0]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "config.json").unlink(), "no config.json"),
        (lambda folder: (folder / "config.json").write_text("{"), "Invalid JSON"),
        (lambda folder: (folder / "weights_best.h5").unlink(), "no weights"),
        (lambda folder: (folder / "weights_best.h5").write_bytes(b"\x89HDF"), "damaged"),
        (lambda folder: (folder / "thresholds.json").write_text('{"prob": 50}'), "prob"),
        (lambda folder: configure(folder, n_dim=2), "n_dim"),
        (lambda folder: configure(folder, n_channel_in=2), "one channel"),
        (lambda folder: configure(folder, unet_n_filter_base=7), "does not fit"),
        (lambda folder: configure(folder, unet_n_depth=1), "does not fit"),
        (lambda folder: configure(folder, rays_json={"name": "print('run')", "kwargs": {}}), "rays_json"),
        (lambda folder: configure(folder, rays_json={"name": "Rays_GoldenSpiral", "kwargs": {"n": 10**12}}), "rays"),
    ],
)
def test_a_bad_folder_is_named_in_one_line(spoil, message, folder):
    spoil(folder)
    with pytest.raises(MorulaError, match=message) as caught:
        find_models([folder])
    assert str(folder) in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_comma_pairs_two_models_unless_it_is_part_of_a_name(folder):
    assert model_names(str(folder)) == [str(folder)]
    assert model_names(f"{folder}, bundled") == model_names((folder, "bundled")) == [str(folder), "bundled"]
    for text in ("bundled,bundled,bundled", "bundled,blastospim"):
        with pytest.raises(MorulaError, match="Cannot pair"):
            model_names(text)
