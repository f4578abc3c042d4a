import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula.images import ArrayVolume
from morula.networks.boxes import full_box
from morula.segment import preparation
from morula.segment.levels import find_levels
from morula.segment.model_input import ModelInput
from morula.segment.resampling import resample, resample_labels, steps_between
from tests.segment.balls import VOXEL_SIZE, balls, lattice, photograph

steps = st.tuples(*[st.sampled_from([0.4, 1.0, 1.6, 2.0, 3.3])] * 3)


@given(steps)
def test_resampling_keeps_places(steps):
    ramps = np.indices((20, 21, 22), np.float32)
    for axis, step in enumerate(steps):
        line = np.moveaxis(resample(ramps[axis], steps), axis, 0)[:, 0, 0]
        expected = (np.arange(len(line)) + 0.5) * step - 0.5
        assert np.allclose(line[1:-2], expected[1:-2], atol=1e-4)
        nearest = np.moveaxis(resample_labels(ramps[axis], steps), axis, 0)[:, 0, 0]
        assert np.abs(nearest - expected)[:-1].max() <= 0.5 + 1e-6


@given(steps)
def test_any_box_of_a_frame_read_in_slabs_is_that_of_the_whole_resampled_frame(steps):
    image = photograph(np.zeros((17, 30, 31)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(preparation, "SLAB_VOXELS", 1000)
        frame = preparation.prepare(ArrayVolume(image), (1, 1, 1), ModelInput(voxel_size_um=steps))
    expected = np.pad(frame.percentiles.scale(resample(image, frame.steps)), ((0, 3), (0, 0), (0, 0)), mode="reflect")
    box = (slice(2, len(expected)), slice(1, 7), slice(0, 5))
    assert np.allclose(frame.read(box), expected[box], atol=1e-4)


def test_nearly_whole_steps_are_rounded():
    assert steps_between((2.1, 0.26, 0.55), (2.0, 0.832, 0.832)) == (1, 3, 0.832 / 0.55)


@pytest.mark.parametrize("kind", [np.uint16, np.int32])
def test_blastospim_scaling_shifts_caps_and_takes_the_whole_frames_percentiles(kind):
    image = np.random.default_rng(0).exponential(600, (9, 40, 40)).astype(kind)
    frame = preparation.prepare(ArrayVolume(image), (2, 1, 1), ModelInput(scaling="blastospim"))
    capped = np.minimum(image // 16, 255)
    low, high = np.percentile(capped, [1, 99.8])
    assert image.max() > 4096
    assert np.allclose(frame.read(full_box(image.shape)), (capped - low) / (high - low), atol=1e-6)


def test_levels_do_not_depend_on_how_full_the_frame_is():
    found = [find_levels(lattice(count), VOXEL_SIZE) for count in (1, 8, 75)]
    assert all(abs(levels.background - 118) < 4 for levels in found)
    assert np.ptp([levels.foreground for levels in found]) < 10


def test_levels_ignore_hot_pixels_and_a_very_bright_polar_body():
    image = lattice(8)
    spoilt = image + (3000 * balls(image.shape, [(20, 80, 80)], radius_um=3)).astype(np.uint16)
    spoilt[:, 5::17, 3::13] = 60000
    assert abs(find_levels(spoilt, VOXEL_SIZE).foreground - find_levels(image, VOXEL_SIZE).foreground) < 15


def test_an_empty_frames_noise_is_not_amplified():
    assert find_levels(lattice(0), VOXEL_SIZE).scale(lattice(0), ModelInput(scaling="levels")).std() < 1.2


def test_an_array_in_the_other_byte_order_gives_the_same_input():
    image = np.random.default_rng(0).poisson(100, (9, 40, 40)).astype(np.uint16)
    expects = ModelInput(voxel_size_um=(2, 2, 2), scaling="levels")
    native, swapped = (
        preparation.prepare(ArrayVolume(voxels), (1, 1, 1), expects)
        for voxels in (image, image.astype(image.dtype.newbyteorder()))
    )
    assert np.array_equal(swapped.read(full_box(swapped.shape)), native.read(full_box(native.shape)))
