import json

import pytest

from benchmarks.segmentation_accuracy import real
from morula.evaluate.labels import LabelScore, score_labels
from morula.images import ArrayVolume
from morula.segment import find_model, segment_volume
from morula.simulate import Microscope, render, simulate_embryo


def score(frames, voxel_size, iou):
    model = find_model()
    scores = (
        score_labels(segment_volume(ArrayVolume(image), voxel_size, model), truth, iou) for image, truth in frames
    )
    return sum(scores, LabelScore())


def test_it_is_small_and_learnt_from_the_simulator_alone():
    folder = find_model().folder
    assert sum(path.stat().st_size for path in folder.iterdir()) < 5e6
    record = json.loads((folder / "training.json").read_text())
    assert (record["started_from"], record["learnt_from"]) == (None, ["simulated scenes"])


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


# At 12 cells a third of the nuclei are metaphase plates or anaphase figures, which are found but outlined too thinly.
@pytest.mark.parametrize(("cells", "iou"), [(12, 0.3), (110, 0.5)])
def test_a_simulated_embryo_in_a_wave_of_divisions(cells, iou):
    microscope = Microscope()
    rendering = render(simulate_embryo(seed=41, frames=1, start_cells=cells), 0, microscope)
    assert score([(rendering.image, rendering.labels)], microscope.voxel_size, iou).f1 >= 0.97
