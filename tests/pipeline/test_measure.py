import shutil
from dataclasses import replace

import numpy as np
import pytest

import morula
from morula import MorulaError
from morula.images import Labels, write_labels
from morula.images.tiff import TiffFrame, write_tiff
from morula.results import writing
from tests.movies import SMALL, command, write_movie

SHIFT = (6, -9)
OFFSET = replace(SMALL, signal_shift_um=(0, SHIFT[0] * 0.832, SHIFT[1] * 0.832))


@pytest.fixture(scope="module")
def tracked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("measure")
    write_movie(folder, range(5), microscope=OFFSET)
    (folder / "signal" / "f1.tif").unlink()
    morula.run(folder / "images", folder / "out", labels=folder / "truth", interval=15)
    return folder


@pytest.fixture
def folder(tracked, tmp_path):
    return shutil.copytree(tracked, tmp_path / "copy")


def measure(folder, **options):
    steps = []
    summary = morula.measure_nuclei(folder / "out", progress=lambda *step: steps.append(step), **options)
    work = {task: total for task, _, total in steps}
    return morula.open_results(folder / "out").nuclei(), " ".join(summary.notes), work


def true_means(folder, t, shift):
    labels = morula.open_results(folder / "out").labels.read(t).read()
    signal = np.roll(TiffFrame(folder / "signal" / f"f{t}.tif").read(), np.negative(shift), (1, 2))
    return [signal[labels == label].mean() for label in np.unique(labels)[1:]]


def test_signals_pair_by_frame_number_and_are_aligned(folder):
    nuclei, notes, _ = measure(folder, signals={"Cdx2": folder / "signal"})
    assert "shift of 6 pixels in y and -9 in x was applied" in notes
    assert nuclei.groupby("t")["Cdx2_mean"].count().tolist() == [8, 0, 8, 8, 8]
    np.testing.assert_allclose(nuclei.query("t == 2")["Cdx2_mean"], true_means(folder, 2, SHIFT), rtol=1e-6)
    measured = nuclei.dropna(subset="Cdx2_mean")
    np.testing.assert_allclose(measured["Cdx2_mean"] - measured["Cdx2_net"], SMALL.background, atol=0.5)
    np.testing.assert_allclose(measured["Cdx2_ratio"], measured["Cdx2_net"] / measured["histone_net"], rtol=1e-5)


@pytest.mark.parametrize(("setting", "shift"), [("off", (0, 0)), ("Cdx2=-2, 3", (-2, 3))])
def test_the_shift_can_be_set_or_turned_off_and_is_remembered(folder, setting, shift):
    measure(folder, signals={"Cdx2": folder / "signal"}, camera_shift=setting)
    nuclei, _, work = measure(folder)
    np.testing.assert_allclose(nuclei.query("t == 0")["Cdx2_mean"], true_means(folder, 0, shift), rtol=1e-6)
    assert not work


def changed_signal(folder, change):
    for path in (folder / "signal").iterdir():
        write_tiff(folder / "changed" / path.name, change(TiffFrame(path).read()), SMALL.voxel_size)
    return folder / "changed"


def test_a_mirrored_camera_is_found_or_set(folder):
    mirrored = changed_signal(folder, lambda voxels: voxels[:, :, ::-1].copy())
    signals = {"Cdx2": folder / "signal", "found": mirrored, "set": mirrored}
    nuclei, notes, _ = measure(folder, signals=signals, camera_shift="set=6, -9, Mirror-X")
    assert "found: a mirror in x with a camera shift of 6 pixels in y and -9 in x was applied" in notes
    assert nuclei["found_mean"].equals(nuclei["Cdx2_mean"]) and nuclei["set_mean"].equals(nuclei["Cdx2_mean"])


def test_saturated_nuclei_are_named(folder):
    twelve_bits = changed_signal(folder, lambda voxels: np.minimum(voxels * 27, 4095))
    nuclei, notes, _ = measure(folder, signals={"Cdx2": folder / "signal", "bright": twelve_bits})
    assert "Cdx2_saturated" not in nuclei and "Cdx2 is saturated" not in notes
    shares = nuclei["bright_saturated"].dropna()
    assert f"bright is saturated in {(shares > 0).sum()} of 40 nuclei, first in frame 0" in notes
    assert shares.corr(nuclei["Cdx2_mean"]) > 0.9


def test_after_a_correction_only_that_frame_is_measured(folder):
    before, _, _ = measure(folder, signals={"Cdx2": folder / "signal"})
    with writing(folder / "out") as results:
        voxels = results.labels.read(3).read()
        voxels[:, :, ::2][voxels[:, :, ::2] == 1] = 0
        results.labels.write_corrected(3, Labels.from_array(voxels), results.voxel_size)
    after, _, work = measure(folder)
    assert work["Measuring Cdx2"] == 1
    assert "Aligning Cdx2" not in work
    for column in ("volume_um3", "aspect_ratio", "Cdx2_total"):
        assert after.loc[(after[column] - before[column]).abs() > 0, ["t", "label"]].to_numpy().tolist() == [[3, 1]]


def test_measurements_outlast_their_movie_and_can_be_dropped(folder):
    before, _, _ = measure(folder, signals={"Cdx2": folder / "signal"})
    shutil.rmtree(folder / "signal")
    after, notes, _ = measure(folder)
    assert after.equals(before)
    assert "cannot be reached" in notes
    assert not measure(folder, forget=["Cdx2"])[0].columns.str.contains("Cdx2").any()


def test_volumes_are_averaged_where_a_second_model_has_labels(folder):
    labels = morula.open_results(folder / "out").labels.read(4).read()
    labels[:, :, ::4] = 0
    write_labels(folder / "out" / "second" / "t00004.tif", Labels.from_array(labels), SMALL.voxel_size)
    nuclei = measure(folder)[0].dropna(subset="volume_averaged_um3")
    assert set(nuclei["t"]) == {4}
    np.testing.assert_allclose(nuclei["volume_averaged_um3"] / nuclei["volume_um3"], 0.875, atol=0.02)


def test_a_signal_that_does_not_fit_is_refused_and_changes_nothing(folder):
    before = (folder / "out" / "nuclei.csv").read_text()
    for name, t, shape, message in (
        ("late", 50, SMALL.shape, "pair by frame number"),
        ("small", 0, (5, 9, 9), "same grid"),
    ):
        write_tiff(folder / name / f"f{t}.tif", np.ones(shape, np.uint16), SMALL.voxel_size)
        with pytest.raises(MorulaError, match=message):
            measure(folder, signals={name: folder / name})
    for options, message in (({"camera_shift": "1.5"}, "whole pixels"), ({"camera_shift": "Sox2=1,1"}, "no signal")):
        with pytest.raises(MorulaError, match=message):
            measure(folder, **options)
    assert (folder / "out" / "nuclei.csv").read_text() == before
    assert not morula.open_results(folder / "out").manifest.signals


def test_the_command(folder):
    done = command("measure", folder / "out", "--signal", f"=SUM(A1)={folder / 'signal'}")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    done = command("measure", folder / "out", "--signal", f"@Oct4={folder / 'signal'}", "--camera-shift", "-2,3")
    assert "-2 pixels in y and 3 in x" in done.stdout
    assert ",'@Oct4_mean," in (folder / "out" / "nuclei.csv").read_text()
