"""A results folder that is reused, moved or first given the wrong thing. The movies are balls, written by tifffile."""

import shutil

import numpy as np
import pytest
import tifffile

import morula
from morula import MorulaError
from tests.movies import skip_report

VOXEL = (2, 1, 1)
CENTRES = [(10, 12, 14), (12, 30, 16), (20, 18, 34), (22, 36, 38)]


def balls(radius=5):
    labels = np.zeros((16, 48, 56), np.uint16)
    grid = np.ogrid[:16, :48, :56]
    for label, centre in enumerate(CENTRES, 1):
        labels[sum((at * um - mid) ** 2 for at, um, mid in zip(grid, VOXEL, centre, strict=True)) <= radius**2] = label
    return labels


def image(level):
    return (np.where(balls(), level, 0) + np.random.default_rng(level).poisson(20, balls().shape)).astype(np.uint16)


def save(path, voxels, axes="ZYX", spacing=VOXEL[0], **more):
    path.parent.mkdir(parents=True, exist_ok=True)
    metadata = {"axes": axes, "spacing": spacing, "unit": "um", "tunit": "min", **more}
    tifffile.imwrite(path, voxels, imagej=True, resolution=(1, 1), metadata=metadata)
    return path


def frames(folder, voxels, numbers=(1, 2, 3), **options):
    for t in numbers:
        save(folder / f"t{t}.tif", voxels, **options)
    return folder


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`morula.run` on given labels, without the report."""
    skip_report(monkeypatch)
    labels = frames(tmp_path / "labels", balls())
    return lambda movie, **options: morula.run(movie, tmp_path / "out", labels=labels, **options)


def mean(folder, column):
    return morula.open_results(folder).nuclei()[column].mean()


def test_calibration_follows_the_files_unless_it_was_given(tmp_path):
    def track(spacing, **options):
        labels = frames(tmp_path / "labels", balls(), spacing=spacing, finterval=5 * spacing)
        notes = morula.track_nuclei(labels, tmp_path / "out", **options).notes
        manifest = morula.open_results(tmp_path / "out").manifest
        return manifest.voxel_size_um[0], manifest.interval_min, sum("The files state" in note for note in notes)

    assert track(2) == (2, 10, 0)
    assert track(3) == (3, 15, 0)
    assert track(3, voxel_size=(4, 1, 1), interval=7) == (4, 7, 2)
    assert track(2) == (4, 7, 2)
    morula.track_nuclei(tmp_path / "out", interval=8)
    assert morula.open_results(tmp_path / "out").manifest.interval_min == 8


def test_the_brightness_of_given_labels_follows_the_channel_and_the_files(tmp_path, run):
    movie = frames(tmp_path / "movie", np.stack([image(100), image(200)], axis=1), axes="ZCYX")
    for channel in (1, 2):
        run(movie, channel=channel)
        assert mean(tmp_path / "out", "histone_net") == pytest.approx(100 * channel, abs=1)
    run(frames(movie, np.stack([image(100), image(300)], axis=1), axes="ZCYX"))
    assert mean(tmp_path / "out", "histone_net") == pytest.approx(300, abs=1)


def test_the_brightness_is_filled_in_when_the_movie_is_back(tmp_path, run):
    run(movie := frames(tmp_path / "movie", image(100)))
    movie.rename(tmp_path / "away")
    save(tmp_path / "out" / "labels" / "t00002.tif", balls(4))
    morula.measure_nuclei(tmp_path / "out")
    (tmp_path / "away").rename(movie)
    morula.measure_nuclei(tmp_path / "out")
    assert morula.open_results(tmp_path / "out").nuclei()["histone_net"].notna().all()


def test_a_folder_beside_another_embryo_does_not_measure_it(tmp_path, run):
    run(frames(tmp_path / "movie", image(100)), signals={"Cdx2": frames(tmp_path / "signal", image(300))})
    frames(tmp_path / "other" / "signal", image(50))
    shutil.move(tmp_path / "out", tmp_path / "other")
    shutil.rmtree(tmp_path / "signal")
    assert "cannot be reached" in " ".join(morula.measure_nuclei(tmp_path / "other" / "out").notes)
    assert mean(tmp_path / "other" / "out", "Cdx2_net") == pytest.approx(300, abs=1)


def test_what_was_refused_is_not_kept_for_the_next_run(tmp_path, run):
    movie = frames(tmp_path / "movie", image(100))
    for name, signal, message in [
        ("Cdx2", frames(tmp_path / "two", np.stack([image(1)] * 2, axis=1), axes="ZCYX"), "two#CHANNEL"),
        ("histone", movie, "cannot be named"),
        ("Cdx2", frames(tmp_path / "late", image(1), (7, 8)), "frames 7 to 8"),
        ("Cdx2", frames(tmp_path / "small", image(1)[:5]), "shape"),
        ("Cdx2", save(tmp_path / "whole.tif", np.stack([image(1)] * 3), "TZYX"), "count from 0"),
    ]:
        with pytest.raises(MorulaError, match=message):
            run(movie, signals={name: signal})
    assert run(movie).tracks == 4

    camera = frames(tmp_path / "camera", np.tile(image(100), (1, 3, 3)))
    with pytest.raises(MorulaError, match="not a label image"):
        morula.track_nuclei(camera, tmp_path / "second")
    assert morula.track_nuclei(tmp_path / "labels", tmp_path / "second").tracks == 4
    with pytest.raises(MorulaError, match="not a label image"):
        morula.track_nuclei(camera, tmp_path / "third")
    assert not (tmp_path / "third" / "morula.json").exists()


def test_one_file_that_was_imaged_less_often_is_not_paired_by_position(tmp_path, run):
    rare = save(tmp_path / "rare.tif", np.stack([image(1)] * 2), "TZYX", finterval=30)
    with pytest.raises(MorulaError, match="every 30 minutes"):
        run(frames(tmp_path / "movie", image(100), finterval=15), signals={"Cdx2": rare})


def test_labels_that_were_edited_elsewhere_are_not_exported_or_measured_stale(tmp_path):
    out = tmp_path / "out"
    morula.track_nuclei(frames(tmp_path / "labels", balls()), out)
    before = mean(out, "volume_um3")
    save(out / "labels" / "t00002.tif", balls(4))
    with pytest.raises(MorulaError, match="changed since it was tracked"):
        morula.export_results(out, tmp_path / "spots.csv", format="mastodon")
    results = morula.open_results(out)
    del results.manifest.stages["track"]
    results.save()
    morula.measure_nuclei(out)
    assert mean(out, "volume_um3") < before


def test_a_table_that_lost_a_row_is_named_and_can_be_made_again(tmp_path):
    out = tmp_path / "out"
    morula.track_nuclei(frames(tmp_path / "labels", balls()), out)
    morula.open_results(out).nuclei()[1:].to_csv(out / "nuclei.csv", index=False)
    with pytest.raises(MorulaError, match=r"nuclei\.csv was changed in another program"):
        morula.track_nuclei(out)
    (out / "nuclei.csv").unlink()
    assert morula.track_nuclei(out).tracks == 4


def test_a_report_says_how_numbers_in_steps_were_timed_and_goes_with_its_interval_or_signals(tmp_path):
    out, numbers = tmp_path / "out", (0, 5, 10)
    morula.track_nuclei(frames(tmp_path / "labels", balls(), numbers), out, interval=15)
    assert "75 minutes apart" in " ".join(morula.analyse_embryos(out).notes)
    morula.measure_nuclei(out, signals={"Cdx2": frames(tmp_path / "signal", image(100), numbers)})
    assert not (out / "report.html").exists()
    (out / "report.html").touch()
    morula.track_nuclei(out, interval=3)
    assert not (out / "report.html").exists()


def test_a_thresholded_mask_is_not_one_nucleus(tmp_path):
    with pytest.raises(MorulaError, match="is a mask"):
        morula.track_nuclei(frames(tmp_path / "mask", np.uint8(255) * (balls() > 0)), tmp_path / "out")
    assert morula.track_nuclei(frames(tmp_path / "one", np.uint8(255) * (balls() == 1)), tmp_path / "out").tracks == 1


def test_placeholders_are_no_calibration_and_a_swapped_one_is_pointed_out(tmp_path):
    ones = dict.fromkeys(["PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ", "TimeIncrement"], 1.0)
    tifffile.imwrite(path := tmp_path / "movie.ome.tif", np.stack([balls()] * 2), metadata={"axes": "TZYX", **ones})
    assert (morula.open_movie(path).voxel_size, morula.open_movie(path).interval) == (None, None)
    assert "looks like X Y Z" in " ".join(morula.track_nuclei(path, tmp_path / "out", voxel_size=(1, 1, 2)).notes)


def test_a_movie_whose_first_frame_is_damaged_can_move(tmp_path, run):
    movie, labels = frames(tmp_path / "movie", image(100)), frames(tmp_path / "given", balls(), (2, 3))
    tifffile.imwrite(first := movie / "t1.tif", image(100), compression="zlib", metadata={"axes": "ZYX"})
    with tifffile.TiffFile(first) as tiff, first.open("r+b") as file:
        for page in tiff.pages:
            file.seek(page.dataoffsets[0])
            file.write(bytes(8))
    morula.run(movie, tmp_path / "out", labels=labels, voxel_size=VOXEL)
    moved = movie.rename(tmp_path / "moved")
    morula.run(moved, tmp_path / "out", labels=labels)
    assert morula.open_results(tmp_path / "out").manifest.movie.path == str(moved)
