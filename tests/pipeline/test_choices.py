"""A position, frames, a crop and axes in a run, and labels from other tools."""

import numpy as np
import pandas as pd
import pytest
import tifffile

import morula
from morula.correct import correcting
from morula.errors import MorulaError
from tests.images import microscopes
from tests.movies import command, skip_report

CALIBRATION = {"voxel_size": (2, 1, 1), "interval": 15}
LABELS = np.zeros((4, 12, 40, 60), np.uint16)
for label, (z, y, x) in enumerate([(1, 4, 4), (1, 24, 24), (1, 4, 44), (6, 24, 4), (6, 4, 24), (6, 24, 44)], 1):
    LABELS[:, z : z + 4, y : y + 9, x : x + 9] = label
IMAGE = (100 + 100 * LABELS).astype(np.uint16)


def saved(path, voxels):
    tifffile.imwrite(path, voxels, metadata={"axes": "TZYX"} if voxels.ndim == 4 else {})
    return path


def test_labels_and_signals_follow_the_choices_which_stay_until_taken_back(tmp_path, monkeypatch):
    skip_report(monkeypatch)
    movie, out = saved(tmp_path / "movie.tif", IMAGE.reshape(-1, 40, 60)), tmp_path / "out"
    others = {"labels": saved(tmp_path / "labels.tif", LABELS), "signals": {"Cdx2": movie}}
    found = morula.run(movie, out, axes="TZ12", frames=range(1, 4), crop="x=20-", **others, **CALIBRATION)
    assert (found.frames, found.nuclei, found.axes, found.voxel_size_um) == (3, 12, "T=4 Z=12 Y=40 X=60", (2, 1, 1))
    assert morula.run(movie, out).input_line == found.input_line
    for crop, labels, left in ("x=20-", {2, 3, 5, 6}, 8), ("none", {1, 2, 3, 4, 5, 6}, 8), ("x=40-", {3, 6}, 8):
        morula.run(movie, out, frames="all", crop=crop)
        nuclei = morula.open_results(out).nuclei()
        assert (set(nuclei["t"]), set(nuclei["label"]), nuclei["x_um"].min()) == ({0, 1, 2, 3}, labels, left)
        assert nuclei["Cdx2_mean"].tolist() == nuclei["histone_mean"].tolist() == list(100 + 100 * nuclei["label"])


def test_a_folder_keeps_its_position_and_once_corrected_its_crop(tmp_path):
    path, out = microscopes.czi(tmp_path, LABELS[:, None], LABELS[:, None, :, ::-1]), tmp_path / "out"
    morula.track_nuclei(path, out, position=2, **CALIBRATION)
    with pytest.raises(MorulaError, match=r"another input.*position 2"):
        morula.track_nuclei(path, out, position=1)
    results = morula.open_results(out)
    tifffile.imwrite(results.labels.path(1), LABELS[1] * (LABELS[1] != 3))
    with pytest.raises(MorulaError, match="`crop=` cannot change"):
        morula.track_nuclei(path, out, crop="x=20-")
    assert morula.open_results(out).manifest == results.manifest


def test_fates_that_were_set_by_hand_keep_the_crop_however_it_is_written(tmp_path):
    path, out = saved(tmp_path / "a.tif", LABELS), tmp_path / "out"
    morula.track_nuclei(path, out, crop="x=2-", **CALIBRATION)
    (out / "fates.csv").write_text("t,label,fate\n0,1,ICM\n")
    with pytest.raises(MorulaError, match="`crop=` cannot change"):  # Nucleus 5 would come to lie in its place.
        morula.track_nuclei(path, out, crop="x=22-")
    assert morula.track_nuclei(path, out, crop=np.s_[:, :, 2:60]).nuclei == 24


def test_corrections_outlast_a_choice_of_frames(tmp_path):
    path, out = saved(tmp_path / "a.tif", LABELS), tmp_path / "out"
    morula.track_nuclei(path, out, **CALIBRATION)
    with correcting(out) as session:
        session.delete(0, 6)
        session.unlink((1, 2))
        session.spurious((3, 1))
        session.tag((0, 3), "injected")
    before = morula.open_results(out).nuclei().drop(columns="link_probability")
    assert morula.track_nuclei(path, out, frames="1-2").nuclei == 12
    morula.track_nuclei(path, out, frames="all")
    pd.testing.assert_frame_equal(morula.open_results(out).nuclei()[before.columns], before)


def test_deeper_stacks_leave_a_corrected_folder_as_it_was(tmp_path):
    (movie := tmp_path / "in").mkdir()
    for t in 0, 1:
        saved(movie / f"t{t}.tif", LABELS[t, :11])
    morula.track_nuclei(movie, out := tmp_path / "out", **CALIBRATION)
    results = morula.open_results(out)
    tifffile.imwrite(results.labels.path(1), (LABELS[1] * (LABELS[1] != 3))[:11])
    saved(movie / "t2.tif", LABELS[2])
    with pytest.raises(MorulaError, match="`frames="):
        morula.track_nuclei(movie, out)
    assert morula.open_results(out).manifest == results.manifest
    assert morula.track_nuclei(movie, out, frames="0-1").nuclei == 11


def test_a_folder_stays_with_its_embryo_when_the_crop_moves(tmp_path):
    field = np.zeros((4, 12, 40, 460), np.uint16)
    field[..., 200:260], field[..., 400:] = LABELS, np.where(LABELS % 6, LABELS + 10, 0)
    path, out = saved(tmp_path / "a.tif", field), tmp_path / "out"
    for crop in None, "x=200-", "none":
        morula.track_nuclei(path, out, crop=crop, **CALIBRATION)
        assert morula.open_results(out).nuclei().query("status != 'other_embryo'")["label"].max() == 6


def test_a_signal_follows_other_axes(tmp_path, monkeypatch):
    skip_report(monkeypatch)
    movie, labels = saved(tmp_path / "a.tif", IMAGE.reshape(-1, 40, 60)), tmp_path / "labels"
    labels.mkdir()
    for t, frame in enumerate(LABELS):
        saved(labels / f"t{t}.tif", frame)
    morula.run(movie, out := tmp_path / "out", axes="Z12T4", labels=labels, signals={"a": movie}, **CALIBRATION)
    morula.run(movie, out, axes="TZ12")
    nuclei = morula.open_results(out).nuclei()
    assert len(nuclei) == 24 and nuclei["a_mean"].tolist() == list(100 + 100 * nuclei["label"])


def test_a_plain_stack_of_frames_times_planes_is_refused_until_its_axes_are_stated(tmp_path):
    moving = np.array([np.roll(frame, t, 2) for t, frame in enumerate(LABELS)])
    labels = saved(tmp_path / "b.tif", np.concatenate([each + 6 * t * (each > 0) for t, each in enumerate(moving)]))
    noisy = np.random.default_rng(0).poisson(100 + 30 * moving).astype(np.uint16)
    for run, path in (morula.run, saved(tmp_path / "a.tif", np.concatenate(noisy))), (morula.track_nuclei, labels):
        with pytest.raises(MorulaError, match="`axes='TZ12'`"):
            run(path, tmp_path / "out", voxel_size=(3, 1, 1))
    assert morula.track_nuclei(labels, tmp_path / "out", axes="ZYX", voxel_size=(3, 1, 1)).frames == 1
    assert "`axes='TZ12'`" in " ".join(morula.track_nuclei(labels, tmp_path / "thin", **CALIBRATION).notes)


def test_the_command_line_and_a_settings_file_take_the_choices(tmp_path):
    microscopes.czi(tmp_path, LABELS[:, None] * 0, LABELS[:, None])
    done = command("track", "a.czi", "-o", "out", "--position", 2, "--frames", "1-2", "--crop", "x=20-", cwd=tmp_path)
    assert done.stdout.splitlines()[:2] == [
        "Read with axes T=4 Z=12 Y=40 X=60; voxels of 2 x 0.5 x 0.25 um (z, y, x); a frame every 15 min; "
        "position 2; frames 1-2; crop x=20-.",
        "Found 8 nuclei in 2 frames.",
    ]
    text = "[embryos.a]\nmovie = 'a.czi'\nlabels = 'a.czi'\nposition = 2\nframes = '1-2'\ncrop = 'x=20-'"
    (tmp_path / "all.toml").write_text(text)
    assert morula.run_many(tmp_path / "all.toml", tmp_path / "many").finished["a"].nuclei == 8


def test_frames_do_not_hide_a_signal_that_is_numbered_otherwise(tmp_path):
    (tmp_path / "signal").mkdir()
    for t, frame in enumerate(IMAGE, 1):
        saved(tmp_path / "signal" / f"t{t}.tif", frame)
    movie, signals = saved(tmp_path / "movie.tif", IMAGE), {"Cdx2": tmp_path / "signal"}
    with pytest.raises(MorulaError, match="count from 0"):
        morula.run(movie, tmp_path / "out", frames="1-2", signals=signals, **CALIBRATION)


def test_a_lone_signal_goes_with_a_stack_or_with_the_frame_of_its_number(tmp_path, monkeypatch):
    skip_report(monkeypatch)
    for name, part, signal, frames in ("stack", 0, "Cdx2.tif", {0}), ("movie", slice(None), "img2.tif", {2}):
        movie, labels = saved(tmp_path / f"{name}.tif", IMAGE[part]), saved(tmp_path / f"{name}_l.tif", LABELS[part])
        morula.run(
            movie, tmp_path / name, labels=labels, signals={"a": saved(tmp_path / signal, IMAGE[0])}, **CALIBRATION
        )
        assert set(morula.open_results(tmp_path / name).nuclei().dropna(subset="a_mean")["t"]) == frames


@pytest.mark.parametrize(
    "voxels", [LABELS + 1, np.where(LABELS, LABELS, 65535), LABELS + 2**15, np.pad(LABELS + 1, [(0, 0)] + [(1, 1)] * 3)]
)
def test_a_background_with_a_number_is_no_nucleus(tmp_path, voxels):
    assert morula.track_nuclei(saved(tmp_path / "a.tif", voxels), tmp_path / "out", **CALIBRATION).nuclei == 24


@pytest.mark.parametrize(
    ("voxels", "cause"),
    [
        ((LABELS > 0).astype(np.uint8) + 1, "is a mask"),
        (np.where(LABELS, LABELS % 2 + 2, 1), "holds classes"),
        (np.where(LABELS, (LABELS - 1) % 3 + 1, 0), "slice by slice"),
        (np.where(LABELS, LABELS + 6 * np.arange(12, dtype=np.uint16)[:, None, None], 0), "slice by slice"),
    ],
)
def test_numbers_that_are_not_the_nuclei_are_refused(tmp_path, voxels, cause):
    with pytest.raises(MorulaError, match=cause):
        morula.track_nuclei(saved(tmp_path / "a.tif", voxels), tmp_path / "out", **CALIBRATION)
