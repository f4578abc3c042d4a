"""Stock StarDist is the oracle."""

import json

import numpy as np
import pytest
from csbdeep.utils import normalize

from morula.evaluate.labels import score_labels
from morula.images import ArrayVolume, Labels
from morula.networks.boxes import BrickMask, full_box
from morula.networks.runtime import compile_network
from morula.networks.weights import Weights
from morula.segment import find_model, memory, prediction, segment_volume
from morula.segment.architecture import build_parts
from morula.segment.features import Stem
from morula.segment.preparation import prepare
from morula.segment.rays import rays_of
from morula.simulate import Microscope, render, simulate_embryo

pytestmark = pytest.mark.filterwarnings("ignore:::keras", "ignore:::csbdeep", "ignore:::stardist")

UNET = {"unet_n_filter_base": 4, "net_conv_after_unet": 8}
RESNET = {"backbone": "resnet", "resnet_n_filter_base": 4, "net_conv_after_resnet": 8, "resnet_n_blocks": 3}
DESIGNS = {
    "unet": ("weights_best.h5", {**UNET, "grid": (1, 4, 4)}),
    "unet wide enough for Winograd": (
        "weights_best.h5",
        {"unet_n_filter_base": 32, "net_conv_after_unet": 32, "unet_n_conv_per_depth": 1, "grid": (1, 4, 4)},
    ),
    "unet without a stem or features": ("weights_last.h5", {**UNET, "unet_n_depth": 1, "net_conv_after_unet": 0}),
    "unet with classes, Keras 3": (
        "best.weights.h5",
        {**UNET, "grid": (2, 2, 1), "n_classes": 2, "unet_batch_norm": True, "unet_pool": (1, 2, 2)}
        | {"unet_activation": "elu", "unet_dropout": 0.1, "unet_kernel_size": (3, 4, 5)},
    ),
    "resnet": ("weights_best.h5", {**RESNET, "grid": (1, 2, 2), "resnet_batch_norm": True, "rays": "Rays_Octo"}),
    "resnet, Keras 3": ("best.weights.h5", {**RESNET, "grid": (2, 4, 4)}),
}


@pytest.fixture(autouse=True)
def fresh_networks():
    prediction.free_networks()
    yield
    prediction.free_networks()


@pytest.mark.parametrize("design", DESIGNS)
def test_every_design_gives_stardists_candidates_in_tiles(design, tmp_path, monkeypatch):
    from stardist import rays3d
    from stardist.models import Config3D, StarDist3D

    file, settings = DESIGNS[design]
    rays = rays3d.Rays_Octo(2) if "rays" in settings else rays3d.Rays_GoldenSpiral(12, (2, 1, 1))
    stock = StarDist3D(Config3D(**settings | {"rays": rays}), "model", tmp_path)
    rng = np.random.default_rng(0)
    stock.keras_model.set_weights(
        [
            rng.uniform(0.5, 1, old.shape) if old.ndim == 1 else rng.normal(0, old[..., 0].size ** -0.5, old.shape)
            for old in stock.keras_model.get_weights()
        ]
    )
    stock.keras_model.save_weights(tmp_path / "model" / file)
    image = rng.integers(100, 4000, (13, 38, 301), np.uint16)
    least = float(np.median(stock.predict(normalize(image, 1, 99.8))[0]))
    (tmp_path / "model" / "thresholds.json").write_text(json.dumps({"prob": least, "nms": 0.3}))
    probabilities, distances, *_, points = stock.predict_sparse(normalize(image, 1, 99.8), least)

    monkeypatch.setenv("MORULA_FLOAT32", "1")
    monkeypatch.setattr(memory, "BLOCK_VALUES", 1e5)
    monkeypatch.setattr(memory, "WINOGRAD_BLOCK_VALUES", 4e5)
    model = find_model(tmp_path / "model")
    found = prediction.find_candidates(prepare(ArrayVolume(image), (2, 1, 1), model.input, skip=False), model).likely
    rows = {tuple(centre): row for row, centre in enumerate(found.centres.tolist())}
    clear = probabilities > least + 1e-5
    same = [rows[tuple(point)] for point in points[clear].tolist()]
    assert len(same) > 100
    assert np.count_nonzero(found.probabilities > least + 2e-5) <= len(same)
    assert np.allclose(found.probabilities[same], probabilities[clear], atol=1e-4)
    assert np.allclose(found.distances[same], distances[clear], atol=1e-3)
    assert np.allclose(rays_of(model).directions, rays.vertices, atol=1e-6)


@pytest.mark.parametrize("winograd", [False, True])
def test_a_trimmed_stem_gives_the_same_features_inside_a_frame_and_at_its_sides(winograd, data, monkeypatch):
    monkeypatch.setenv("MORULA_FLOAT32", "1")
    model = find_model(data / "models/paper_architecture")
    layer = build_parts(model.config, Weights(model.weights)).stem
    image = np.random.default_rng(0).integers(100, 4000, (8, 128, 128), np.uint16)
    frame = prepare(ArrayVolume(image), (2, 0.208, 0.208), model.input, skip=False)
    shape = (8, 32, 32)
    everywhere = BrickMask.full(shape, (1, 1, 1))
    found = Stem(layer, 5e5, trimmed=True, winograd=winograd).features(
        frame, shape, full_box(shape), everywhere, everywhere
    )
    assert np.allclose(found, compile_network(layer)(frame.read(full_box(image.shape))[None]), atol=1e-3)


def test_only_a_stardist_users_model_takes_stardists_close_calls(data):
    frame = ArrayVolume(np.zeros((8, 64, 64), np.uint16))
    for name, expected in (("bundled", False), (data / "models/paper_architecture", True)):
        model = find_model(name)
        found = prediction.find_candidates(prepare(frame, (2, 0.208, 0.208), model.input), model).likely
        assert found.follows_stardist == expected


def test_the_papers_design_gives_stardists_nuclei_with_no_settings(data):
    from stardist.models import StarDist3D

    microscope = Microscope(shape=(22, 250, 250), voxel_size=(2, 0.208, 0.208), brightness=600)
    image = render(simulate_embryo(seed=2, frames=1, start_cells=32), 0, microscope).image
    stock = StarDist3D(None, "paper_architecture", data / "models")
    expected = stock.predict_instances(normalize(np.minimum(image >> 4, 255), 1, 99.8))[0].astype(np.uint16)
    found = segment_volume(ArrayVolume(image), microscope.voxel_size, find_model(data / "models/paper_architecture"))
    score = score_labels(found, Labels.from_array(expected), 0.9)
    assert score.true > 10
    assert score.f1 == 1
