import json
import shutil

import h5py
import numpy as np
import pytest

from benchmarks.real_images import held_out_embryos, score_stacks, score_worm
from benchmarks.segmentation_accuracy import real
from morula.evaluate.labels import LabelScore, score_labels
from morula.images import ArrayVolume
from morula.measure.geometry import describe_nuclei
from morula.segment import find_model, segment_volume
from morula.segment.prediction import find_candidates
from morula.segment.preparation import prepare
from morula.simulate import Microscope, render, simulate_embryo


def score(frames, voxel_size, iou):
    model = find_model()
    scores = (
        score_labels(segment_volume(ArrayVolume(image), voxel_size, model), truth, iou) for image, truth in frames
    )
    return sum(scores, LabelScore())


def test_it_is_small_and_learnt_only_from_what_may_train():
    folder = find_model().folder
    assert sum(path.stat().st_size for path in folder.iterdir()) < 5e6
    record = json.loads((folder / "training.json").read_text())
    assert record["started_from"] is None
    assert {name.split()[0] for name in record["learnt_from"]} == {"simulated", "BBBC050", "Cellos"}
    assert not set(record["held_out"]) & set(record["learnt_from"])


def test_the_lowest_level_is_alive(tmp_path):
    folder = shutil.copytree(find_model().folder, tmp_path / "model")
    with h5py.File(folder / "weights_best.h5", "r+") as file:
        kernels = [layer["kernel"] for layer in file.values()]
        max(kernels, key=lambda kernel: kernel.shape[-1])[:] = 0
    microscope = Microscope()
    image = ArrayVolume(render(simulate_embryo(seed=41, frames=1, start_cells=48), 0, microscope).image)
    frame = prepare(image, microscope.voxel_size, find_model().input)
    whole, without = (find_candidates(frame, find_model(each)).likely for each in ("bundled", folder))
    assert abs(len(without.centres) / len(whole.centres) - 1) > 0.05


@pytest.mark.parametrize(
    ("name", "voxel_size", "iou", "least"),
    [
        ("mouse_dim", (2, 0.832, 0.832), 0.3, 0.98),
        ("mouse_confocal", (1.75, 0.8, 0.8), 0.5, 0.9),
        ("organoid", (2, 0.26, 0.26), 0.5, 0.9),
    ],
)
@pytest.mark.usefixtures("data")
def test_real_stacks(name, voxel_size, iou, least):
    assert score(real(name), voxel_size, iou).f1 >= least


@pytest.mark.usefixtures("data")
def test_mouse_embryos_that_it_did_not_learn_from():
    scores = score_stacks(held_out_embryos())
    assert scores["F1"] >= 0.83
    assert scores["SEG"] >= 0.655
    assert scores["crowded F1"] >= 0.73


@pytest.mark.usefixtures("data")
def test_the_lineage_of_the_real_worm():
    scores, _ = score_worm()
    assert scores["links"] >= 0.996
    assert scores["divisions"] >= 0.989
    assert scores["ancestry"] >= 0.995


@pytest.mark.parametrize("cells", [12, 110])
def test_a_simulated_embryo_in_a_wave_of_divisions_is_found_with_its_true_volumes(cells):
    microscope = Microscope()
    rendering = render(simulate_embryo(seed=41, frames=1, start_cells=cells), 0, microscope)
    labels = segment_volume(ArrayVolume(rendering.image), microscope.voxel_size, find_model())
    assert score_labels(labels, rendering.labels, 0.5).f1 >= 0.97
    found, true = (describe_nuclei(each, microscope.voxel_size)["volume_um3"] for each in (labels, rendering.labels))
    assert np.median(found) == pytest.approx(np.median(true), rel=0.1)
