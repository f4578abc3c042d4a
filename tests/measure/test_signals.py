from functools import cache

import numpy as np
import pytest
import tifffile

import morula
from morula.images import ArrayVolume, Labels, open_movie, read_labels
from morula.measure.camera_mirror import MIRRORS, Mirrored
from morula.measure.camera_shift import agree_on_shift, estimate_shift, frames_to_try
from morula.measure.signals import measure_signal
from tests.measure.cases import VOXEL, camera, cytoplasm, eight_balls

balls = cache(eight_balls)


def estimate(light, shift):
    return estimate_shift(Labels.from_array(balls()), ArrayVolume(camera(light, shift)), VOXEL)


def test_means_are_right_and_the_background_is_not_the_cytoplasm():
    levels = np.arange(9) * 10.0
    light = np.where(balls(), levels[balls()], 25 * cytoplasm(balls()))
    label, mean, total, net, saturated = measure_signal(
        Labels.from_array(balls()), ArrayVolume(camera(light, (7, -30))), (7, -30), VOXEL
    ).T
    assert label.tolist() == list(range(1, 9))
    assert not saturated.any()
    np.testing.assert_allclose(mean, 118 + levels[1:], rtol=0.002)
    np.testing.assert_allclose(net, levels[1:], rtol=0.02)
    np.testing.assert_allclose(total, mean * np.bincount(balls().ravel())[1:])


@cache
def nuclei_in_cytoplasm():
    """A ball of cytoplasm at 25 counts, with nuclei at 60."""
    z, y, x = np.ogrid[:36, :200, :200]
    radius = np.sqrt(((z - 17.5) * VOXEL[0] / VOXEL[1]) ** 2 + (y - 100) ** 2 + (x - 100) ** 2)
    nuclei = (y % 20 < 10) & (x % 20 < 10) & (radius < 75)
    return (nuclei * (1 + y // 20 * 10 + x // 20)).astype(np.uint16), camera(np.where(nuclei, 60, 25 * (radius < 90)))


@pytest.mark.parametrize("crop", [np.s_[:, :, :], np.s_[:, 100:, :], np.s_[:, 100:, 100:], np.s_[:, 60:130, :110]])
def test_the_background_is_not_read_in_corners_that_are_cropped_into_the_embryo(crop):
    labels, image = (each[crop] for each in nuclei_in_cytoplasm())
    net = measure_signal(Labels.from_array(labels), ArrayVolume(image), (0, 0), VOXEL)[:, 3]
    assert np.median(net) == pytest.approx(60, abs=0.5)


def test_a_note_says_when_no_corner_is_outside_the_embryo(tmp_path):
    for name, stack in zip(("labels", "Yap"), nuclei_in_cytoplasm(), strict=True):
        tifffile.imwrite(tmp_path / f"{name}.tif", stack[:, 60:130, 60:130], imagej=True, metadata={"axes": "ZYX"})
    morula.track_nuclei(tmp_path / "labels.tif", tmp_path / "out", voxel_size=VOXEL)
    notes = morula.measure_nuclei(tmp_path / "out", signals={"Yap": tmp_path / "Yap.tif"}, camera_shift="off").notes
    assert any("Yap_net is above the level between them" in note for note in notes)


def test_a_nucleus_that_the_other_camera_hardly_sees_is_empty():
    voxels = np.zeros((1, 4, 20), np.uint16)
    voxels[:, 1:3, :4], voxels[:, 1:3, 4:8] = 1, 2
    signal = ArrayVolume(np.full(voxels.shape, 5))
    np.testing.assert_array_equal(measure_signal(Labels.from_array(voxels), signal, (0, -5), VOXEL)[:, 1], [np.nan, 5])
    assert np.isnan(measure_signal(Labels.from_array(voxels), signal, (50, 0), VOXEL)[:, 1:]).all()
    assert measure_signal(Labels.empty(voxels.shape), signal, (0, 0), VOXEL).shape == (0, 5)


@pytest.mark.parametrize("shift", [(0, 0), (1, -3), (100, -100), (-57, 83)])
def test_the_shift_is_found_in_a_dim_signal_of_half_the_nuclei(shift):
    np.testing.assert_allclose(estimate(4.0 * (balls() > 4), shift), shift, atol=0.5)


@pytest.mark.parametrize("kind", ["absent", "everywhere", "cytoplasm", "speck"])
def test_a_signal_that_is_not_in_the_nuclei_gives_no_shift(kind):
    light = {
        "absent": lambda: np.zeros(balls().shape),
        "everywhere": lambda: cytoplasm(balls()),
        "cytoplasm": lambda: cytoplasm(balls()) & (balls() == 0),
        "speck": lambda: balls() == 1,
    }[kind]()
    assert estimate(60.0 * light, (20, 20)) is None


@pytest.mark.parametrize("axes", MIRRORS.values())
def test_a_mirrored_image_gives_no_shift_until_it_is_mirrored_back(axes):
    labels, image = Labels.from_array(balls(2)), ArrayVolume(np.flip(camera(60.0 * (balls(2) > 0), (5, -8)), axes))
    assert estimate_shift(labels, image, VOXEL) is None
    np.testing.assert_allclose(estimate_shift(labels, Mirrored(image, axes), VOXEL), (5, -8), atol=0.5)


def test_several_frames_must_agree():
    here, there = np.array([10.2, -3.9]), np.array([50.0, 0.0])
    assert agree_on_shift([here, None, there, here, here, there], VOXEL).shift == (10, -4)
    assert agree_on_shift([here, here], VOXEL).shift == (10, -4)
    for estimates in ([], [here], [here, there], [here, None, None, here], [there, here] * 2):
        assert agree_on_shift(estimates, VOXEL).shift is None


@pytest.mark.parametrize(("lit", "net"), [(range(1, 9), 60), ([1], 0)])
def test_a_single_frame_is_aligned_but_not_by_a_speck(tmp_path, lit, net):
    stacks = {"labels": balls(), "signal": camera(60.0 * np.isin(balls(), lit), (20, -32))}
    for name, stack in stacks.items():
        tifffile.imwrite(tmp_path / f"{name}.tif", stack[:, ::2, ::2], imagej=True, metadata={"axes": "ZYX"})
    morula.track_nuclei(tmp_path / "labels.tif", out := tmp_path / "out", voxel_size=(2, 0.832, 0.832))
    morula.measure_nuclei(out, signals={"Cdx2": tmp_path / "signal.tif"})
    results = morula.open_results(out)
    assert results.step("measure").settings["applied_shift_yx_px"] == {"Cdx2": [10, -16] if net else [0, 0]}
    assert results.nuclei()["Cdx2_net"].median() == pytest.approx(net, abs=1)


def test_the_frames_tried_are_spread_and_start_late():
    tried = frames_to_try(list(range(200)))
    assert tried[0] == 199
    assert np.diff(sorted(tried)).max() < 30
    assert sorted(frames_to_try([3, 4, 9])) == [3, 4, 9]


def test_the_shift_is_found_in_real_dim_images_with_generous_labels(data):
    size, shift = (2, 0.832, 0.832), (9, -6)
    images, labels = (open_movie(data / "mouse_dim" / name).frames for name in ("images", "labels"))
    moved = {t: ArrayVolume(np.roll(frame.read(), shift, (1, 2))) for t, frame in images.items()}
    found = agree_on_shift((estimate_shift(read_labels(labels[t]), moved[t], size) for t in images), size)
    np.testing.assert_allclose(found.shift, shift, atol=1)


def test_one_very_bright_cell_does_not_hide_the_shift():
    levels = np.array([0, 3000, *[100] * 7], float)
    np.testing.assert_allclose(estimate(levels[balls()], (12, -7)), (12, -7), atol=1)
