import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula.errors import MorulaError
from morula.evaluate.labels import score_labels
from morula.images import ArrayVolume
from morula.segment import find_model, segment_volume, segment_with_evidence
from morula.segment.size import SUITABLE, size_in_labels, typical_width, zoom_for
from morula.segment.volume import find_nuclei
from morula.simulate import Microscope, render, simulate_embryo
from tests.segment.balls import VOXEL_SIZE, balls, lattice, photograph


@pytest.fixture(scope="module")
def frame():
    return render(simulate_embryo(seed=3, frames=1, start_cells=32, polar_bodies=0), 0, Microscope((52, 128, 128)))


@pytest.mark.parametrize("scale", [0.15, 0.3, 0.6, 1, 1.7, 3])
def test_nuclei_of_any_size_are_found_and_measured_in_true_micrometres(frame, scale):
    voxel_size = tuple(scale * side for side in VOXEL_SIZE)
    labels, evidence, _ = segment_with_evidence(ArrayVolume(frame.image), voxel_size, find_model(), None)
    assert score_labels(labels, frame.labels, 0.5).f1 >= 0.96
    assert evidence.nucleus_size_um == pytest.approx(size_in_labels(frame.labels.voxels, voxel_size), rel=0.12)


def test_fine_voxels_are_zoomed_from_the_binned_copy_onto_the_frames_own_grid():
    voxel_size, centres = (2.0, 0.208, 0.208), [(14, 110, 120), (20, 260, 290)]
    image = photograph(100 * balls((36, 380, 400), centres, voxel_size=voxel_size, radius_um=12))
    _, found = segment_volume(ArrayVolume(image), voxel_size, find_model()).centres()
    assert np.abs((found - centres) * voxel_size).max() < 0.8


def test_only_what_is_occupied_is_zoomed_and_only_as_far_as_memory_allows(monkeypatch):
    voxel_size, centres = (
        (0.5, 0.208, 0.208),
        [(50, 400 + 20 * row, 90 + 20 * column) for row, column in np.ndindex(3, 3)],
    )
    volume = ArrayVolume(photograph(100 * balls((80, 512, 512), centres, voxel_size=VOXEL_SIZE)))
    found = find_nuclei(volume, voxel_size, find_model())
    assert found.frame.zoom > 3
    assert np.prod(found.frame.shape) < np.prod(volume.shape) / 8
    _, places = segment_volume(volume, voxel_size, find_model()).centres()
    assert sorted(map(tuple, places.round().astype(int).tolist())) == centres
    monkeypatch.setattr("morula.segment.zooming.MOST_ZOOMED_VOXELS", 50_000)
    assert 1 < find_nuclei(volume, voxel_size, find_model(), nucleus_size=0.5).frame.zoom < 3


def test_a_given_size_overrides_the_search(monkeypatch):
    monkeypatch.setattr("morula.segment.volume.detect_at_any_size", None)
    small = tuple(side / 4 for side in VOXEL_SIZE)
    assert segment_volume(ArrayVolume(lattice(20)), small, find_model(), nucleus_size=2.5).voxels.max() == 20
    assert segment_volume(ArrayVolume(lattice(20)), small, find_model(), nucleus_size=11).voxels.max(initial=0) < 10


def test_a_model_that_states_no_size_is_never_zoomed(monkeypatch):
    monkeypatch.setattr("morula.segment.volume.detect_at_any_size", None)
    model = find_model("bundled-1")
    assert segment_volume(ArrayVolume(lattice(5)), VOXEL_SIZE, model).voxels.max() == 5
    with pytest.raises(MorulaError, match="does not say what size"):
        segment_volume(ArrayVolume(lattice(5)), VOXEL_SIZE, model, nucleus_size=5)


@pytest.mark.parametrize("size", [-1, 0.01, 5000, float("nan"), float("inf")])
def test_impossible_sizes_are_refused(size):
    with pytest.raises(MorulaError, match="is not possible"):
        segment_volume(ArrayVolume(lattice(1)), VOXEL_SIZE, find_model(), nucleus_size=size)


@given(st.floats(0.5, 100))
def test_every_size_is_zoomed_to_one_that_suits_the_model(size):
    expects = find_model().input
    assert SUITABLE[0] / 1.06 <= size * zoom_for(size, expects) / expects.nucleus_size_um <= SUITABLE[1] * 1.06


@given(st.lists(st.floats(9, 12), min_size=4, max_size=30), st.lists(st.floats(1, 3), max_size=12))
def test_debris_does_not_set_the_size(nuclei, debris):
    assert 9 <= typical_width(np.array(nuclei + debris)) <= 12


@pytest.mark.parametrize("stretch", [0.5, 1, 2])
def test_elongation_follows_the_stated_voxel_size(stretch):
    voxel_size = (2.0 * stretch, 0.832, 0.832)
    _, evidence, _ = segment_with_evidence(ArrayVolume(lattice(20)), voxel_size, find_model(), None)
    assert evidence.elongation == pytest.approx(stretch, rel=0.15)
