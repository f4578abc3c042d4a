from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile

from morula.evaluate.labels import score_labels
from morula.images import ArrayVolume, Labels
from morula.segment import UnusableFrame, find_model, memory, prediction, segment_volume
from morula.segment.preparation import prepare
from morula.simulate import Microscope, render, simulate_embryo
from tests.networks.devices import use_torch
from tests.segment.balls import VOXEL_SIZE, balls, lattice, photograph


def segment(image, voxel_size=VOXEL_SIZE, **options):
    return segment_volume(ArrayVolume(image), voxel_size, find_model(), **options)


def assert_nothing_lost(image, nuclei, least):
    """Of the unskipped run's labels, those on real nuclei count: it may also mistake noise that skipping never sees."""
    unskipped = segment(image, skip=False).read()
    real = Labels.from_array(unskipped * np.isin(unskipped, unskipped[nuclei]))
    score = score_labels(segment(image), real, 0.9)
    assert score.right == score.true >= least
    assert prepare(ArrayVolume(image), VOXEL_SIZE, find_model().input).occupied.mean() < 0.1


@pytest.mark.parametrize("count", [0, 1, 2, 75])
def test_any_number_of_nuclei(count):
    labels = segment(lattice(count))
    assert labels.shape == (28, 100, 100)
    assert labels.voxels.max(initial=0) == count


@pytest.mark.parametrize("voxel_size", [(2.0, 0.208, 0.208), (1.0, 0.6, 0.5), (3.0, 1.3, 1.3)])
def test_labels_lie_on_the_frames_own_grid(voxel_size):
    shape, centre = (np.round(np.divide(um, voxel_size)).astype(int) for um in ((40, 50, 60), (18, 20, 35)))
    found = np.argwhere(segment(photograph(100 * balls(shape, [centre], voxel_size=voxel_size)), voxel_size).read())
    assert np.abs((found.mean(axis=0) - centre) * voxel_size).max() < 0.7
    assert 0.7 < len(found) * np.prod(voxel_size) / (4 / 3 * np.pi * 5**3) < 1.8


@pytest.mark.parametrize("kind", ["u1", "i2", "u4", "f2", "f8"])
def test_every_type_of_voxel(kind):
    image = lattice(3).astype(kind)
    if image.dtype.kind == "f":
        image[:, :, -3:] = np.nan
    assert segment(image).voxels.max() == 3


def test_skipping_loses_nothing_in_a_real_dim_frame_with_a_lone_nucleus(data):
    image = tifffile.imread(data / "mouse_dim/images/H9_003.tif")
    lone = balls(image.shape, [(6, 12, 232)])
    nuclei = (tifffile.imread(data / "mouse_dim/labels/H9_003.tif") > 0) | (lone > 0.5)
    assert_nothing_lost(image + np.round(5 * lone).astype(np.uint16), nuclei, 9)


@pytest.mark.parametrize("jump", [(0, 0, 0), (-9, 38, -38)])
def test_skipping_loses_nothing_of_a_dim_embryo_that_jumps(jump):
    frame = render(simulate_embryo(seed=1, frames=1), 0, Microscope(shape=(52, 160, 160), brightness=7))
    assert_nothing_lost(*(np.roll(voxels, jump, (0, 1, 2)) for voxels in (frame.image, frame.labels.read() > 0)), 8)


def test_a_faint_nucleus_far_from_bright_ones_on_an_uneven_background_is_occupied():
    shape = (30, 100, 240)
    light = 300 * balls(shape, [(15, 30, 200), (15, 50, 215), (15, 70, 200)]) + 30 * balls(shape, [(5, 90, 10)])
    frame = prepare(ArrayVolume(photograph(light + np.arange(240) / 3)), VOXEL_SIZE, find_model().input)
    assert frame.occupied[5, 45, 5]
    assert frame.occupied.mean() < 0.3


def test_a_small_memory_budget_gives_the_same_nuclei(monkeypatch):
    image = np.tile(lattice(75), (1, 1, 4))
    expected = segment(image)
    monkeypatch.setattr(memory, "TRUNK_VALUES", 5e6)
    monkeypatch.setattr(memory, "BLOCK_VALUES", 2e6)
    monkeypatch.setattr(prediction, "_predictor", prediction._Predictor)
    score = score_labels(segment(image), expected, 0.9)
    assert score.right == score.true == score.predicted == 300


def test_threads_get_their_own_frames_results():
    with ThreadPoolExecutor(3) as pool:
        assert [labels.voxels.max() for labels in pool.map(segment, map(lattice, range(1, 7)))] == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("value", [0, 100, 65535])
def test_a_blank_frame_has_no_nuclei(value):
    assert segment(np.full((10, 50, 50), value, np.uint16)).voxels.size == 0


def test_what_is_left_of_a_saturated_frame_is_not_taken_for_nuclei():
    assert segment(np.minimum(lattice(0) + 3979, 4095)).voxels.size == 0


@pytest.mark.parametrize("margin", [5, 60])
def test_padding_is_not_taken_for_the_background(margin):
    dim = photograph(10 * balls((20, 70, 70), [(10, 20, 20), (8, 45, 50), (12, 50, 20)]))
    assert segment(np.pad(dim, ((2, 2), (margin, 0), (margin, margin + 1)))).voxels.max() == 3


def test_nuclei_on_a_background_of_zeros_are_not_taken_for_a_padded_image():
    assert segment(np.where(lattice(75) > 168, lattice(75), 0)).voxels.max() == 75


def test_the_path_for_a_gpu_gives_the_same_nuclei(monkeypatch):
    expected = segment(lattice(5))
    use_torch(monkeypatch)
    monkeypatch.setattr(prediction, "_predictor", prediction._Predictor)
    assert score_labels(segment(lattice(5)), expected, 0.9).right == 5


def test_overexposed_nuclei_are_found():
    assert segment(np.clip(lattice(8) * 2, 0, 255).astype(np.uint8)).voxels.max() == 8


@pytest.mark.parametrize(
    ("image", "voxel_size", "cause"),
    [
        (lattice(8)[5:6], VOXEL_SIZE, "one plane"),
        (lattice(8), (2000, 832, 832), "micrometres"),
        (lattice(8), (0.002, 0.0008, 0.0008), "micrometres"),
    ],
)
def test_unusable_frames_are_refused(image, voxel_size, cause):
    with pytest.raises(UnusableFrame, match=cause):
        segment(image, voxel_size)


def test_a_flood_of_candidates_is_refused(monkeypatch):
    monkeypatch.setattr(prediction, "MOST_CANDIDATES", 50)
    with pytest.raises(UnusableFrame, match="almost everywhere"):
        segment(lattice(75))
