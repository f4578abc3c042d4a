from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from morula.lineage import POSITION
from morula.simulate import Microscope, lineage_in_frame, render, simulate_embryo
from morula.simulate.microscope import wide_blur
from morula.simulate.scenes import random_scene
from tests.simulate.given_shapes import render_labels

SCOPE = Microscope(shape=(48, 116, 116))
EMBRYO = simulate_embryo(seed=2, frames=2, start_cells=12)


@pytest.mark.parametrize("scope", [SCOPE, Microscope((90, 170, 150), (1.1, 0.6, 0.7))])
def test_the_labels_are_the_lineages_nuclei(scope):
    labels = render(EMBRYO, 1, scope).labels.read()
    truth = lineage_in_frame(EMBRYO, scope).nuclei.query("t == 1")
    centres = np.array(ndimage.center_of_mass(labels > 0, labels, truth["label"])) * scope.voxel_size
    assert np.abs(centres - truth[POSITION]).max(axis=None) < 1.2
    volumes = np.bincount(labels.ravel())[truth["label"]] * np.prod(scope.voxel_size)
    assert volumes == pytest.approx(truth["volume_um3"].to_numpy(), rel=0.25)


def test_the_camera_gives_the_stated_levels_and_new_noise_in_each_frame():
    first, again, second = (render(EMBRYO, t, SCOPE) for t in (0, 0, 1))
    assert np.array_equal(first.image, again.image)
    corner = np.s_[:8, :20, :20]
    assert first.image[corner].mean() == pytest.approx(SCOPE.background, abs=1)
    assert (first.image[corner] - second.image[corner].astype(float)).std() == pytest.approx(3.4 * 2**0.5, rel=0.15)
    assert 0.5 < (np.median(first.image[first.labels.read() > 0]) - SCOPE.background) / SCOPE.brightness < 1.2


def test_the_second_camera_is_shifted():
    def centre(shift):
        signal = render(EMBRYO, 0, replace(SCOPE, signal_shift_um=shift, signal_brightness=2000)).signal
        return np.array(ndimage.center_of_mass(signal * (signal > 300))) * SCOPE.voxel_size

    assert centre((2, -3, 4)) - centre((0, 0, 0)) == pytest.approx([2, -3, 4], abs=0.5)


def test_an_embryo_larger_than_the_field_is_cut_off():
    rendering = render(EMBRYO, 0, Microscope(shape=(3, 70, 9)))
    assert rendering.image.shape == rendering.signal.shape == rendering.labels.read().shape == (3, 70, 9)


def test_any_labels_can_be_imaged():
    labels = np.zeros((12, 40, 30), np.uint16)
    labels[3:9, 10:25, 8:20] = 700
    image = render_labels(labels, Microscope())
    assert image[labels > 0].mean() > image[labels == 0].mean() + 15


def test_the_wide_blur_is_a_gaussian():
    voxels = np.random.default_rng(0).random((20, 40, 30), np.float32)
    exact = ndimage.gaussian_filter(voxels, (2, 6, 4), mode="constant")
    assert wide_blur(voxels, np.array([2.0, 6, 4])) == pytest.approx(exact, abs=0.02)


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_a_scene_covers_its_extent_and_its_labels_follow_any_grid(seed):
    scene = random_scene((50, 50, 50), (2, 0.832, 0.832), 5.0, np.random.default_rng(seed))
    assert np.isfinite(scene.image).all()
    assert (np.multiply(scene.image.shape, scene.voxel_size) >= 50).all()
    fine = scene.labels(scene.image.shape, (1, 1, 1))[1::3, 1::3, 1::3]
    assert (scene.labels(fine.shape, (3, 3, 3)) == fine).mean() > 0.999
