"""`run` on a movie in which one nucleus all but vanishes in a frame, and another wholly."""

import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage

import morula
from morula.images.tiff import TiffFrame, write_tiff
from morula.results.labels import LabelStore
from tests.correct.flawed import iou, label_bytes
from tests.movies import SMALL, modified, skip_report, tables, write_movie

FRAMES = 7
FAINT, ABSENT = (2, 3), (4, 6)


@pytest.fixture(autouse=True)
def _no_report(monkeypatch):
    skip_report(monkeypatch)


def truth_of(folder, nucleus):
    return TiffFrame(folder / "truth" / f"f{nucleus[0]}.tif").read() == nucleus[1]


def dim(folder, nucleus, share):
    path, rng = folder / "images" / f"f{nucleus[0]}.tif", np.random.default_rng(0)
    image, near = TiffFrame(path).read().astype(float), ndimage.binary_dilation(truth_of(folder, nucleus), iterations=4)
    light = share * (image[near] - SMALL.background)
    image[near] = rng.normal(SMALL.background + light, SMALL.read_noise)
    write_tiff(path, image.round().astype(np.uint16), SMALL.voxel_size)


@pytest.fixture(scope="module")
def mended_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mended")
    write_movie(folder, range(FRAMES))
    dim(folder, FAINT, 0.25)
    dim(folder, ABSENT, 0)
    with pytest.MonkeyPatch.context() as monkeypatch:
        skip_report(monkeypatch)
        morula.run(folder / "images", folder / "out", interval=15, signals={"Cdx2": folder / "signal"})
    return folder


@pytest.fixture
def movie(mended_once, tmp_path):
    return shutil.copytree(mended_once, tmp_path / "movie")


def run(folder, out="out", **options):
    morula.run(folder / "images", folder / out, interval=15, signals={"Cdx2": folder / "signal"}, **options)
    return pd.read_csv(folder / out / "nuclei.csv")


def outcome(out):
    return tables(out), label_bytes(out)


def test_a_missed_nucleus_comes_back_marked_and_a_guessed_one_is_not_measured(mended_once):
    results = morula.open_results(mended_once / "out")
    nuclei = results.nuclei()
    assert nuclei.groupby("track").size().tolist() == [FRAMES] * 8
    assert pd.read_csv(results.path / "review.csv").empty
    (guessed,) = nuclei[nuclei["mended"] == "guessed"].itertuples()
    assert guessed.t == ABSENT[0]
    assert iou(results.labels.read(guessed.t).read() == guessed.label, truth_of(mended_once, ABSENT)) > 0.5
    assert nuclei.filter(like="Cdx2").isna().all(axis=1).tolist() == (nuclei["mended"] == "guessed").tolist()
    labels, true = results.labels.read(FAINT[0]).read(), truth_of(mended_once, FAINT)
    assert iou(labels == np.median(labels[true]), true) > 0.6


def test_switching_it_off_gives_the_networks_labels_back_and_on_the_mended_ones(movie):
    mended = outcome(movie / "out")
    morula.segment_movie(movie / "images", movie / "segmented")
    assert run(movie, mend=False)["mended"].isna().all()
    assert label_bytes(movie / "out") == label_bytes(movie / "segmented") != mended[1]
    assert run(movie)["mended"].isna().all()
    run(movie, mend=True)
    assert outcome(movie / "out") == mended


def test_added_frames_give_the_result_of_one_run(movie):
    later = [movie / kind / f"f{t}.tif" for kind in ("images", "signal") for t in range(ABSENT[0] + 1, FRAMES)]
    for path in later:
        path.rename(movie / f"{path.parent.name}-{path.name}")
    run(movie, "growing")
    for path in later:
        (movie / f"{path.parent.name}-{path.name}").rename(path)
    run(movie, "growing")
    assert outcome(movie / "growing") == outcome(movie / "out")


@pytest.mark.parametrize("lost", [".morula", "unmended", "labels"])
def test_what_is_deleted_comes_back_the_same(movie, lost):
    before = outcome(movie / "out")
    shutil.rmtree(movie / "out" / lost)
    run(movie)
    assert outcome(movie / "out") == before


def test_a_run_that_stops_while_it_saves_a_mended_frame_resumes(movie, monkeypatch):
    before = outcome(movie / "out")
    run(movie, mend=False)

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(LabelStore, "write_origin", stop)
        run(movie, mend=True)
    run(movie)
    assert outcome(movie / "out") == before


def test_a_repeated_run_writes_no_label(movie):
    before = modified(movie / "out" / "labels")
    run(movie)
    assert modified(movie / "out" / "labels") == before


def test_a_frame_that_a_person_edited_stays_as_it_is(movie):
    nuclei = morula.open_results(movie / "out").nuclei()
    guessed = tuple(nuclei.loc[nuclei["mended"] == "guessed", ["t", "label"]].iloc[0])
    with morula.correcting(movie / "out") as session:
        session.delete(*guessed)
    name = f"t{guessed[0]:05d}.tif"
    edited = label_bytes(movie / "out")[name]
    for mend in False, True:
        assert (run(movie, mend=mend)["t"] == guessed[0]).sum() == 7
        assert label_bytes(movie / "out")[name] == edited
    with morula.correcting(movie / "out") as session:
        session.undo()
    assert run(movie).set_index(["t", "label"]).loc[guessed, "mended"] == "guessed"


def test_supplied_labels_are_not_mended(movie):
    morula.segment_movie(movie / "images", movie / "segmented")
    nuclei = run(movie, "own", labels=movie / "segmented" / "labels")
    assert nuclei["mended"].isna().all()
    assert label_bytes(movie / "own") == label_bytes(movie / "segmented")
    with pytest.raises(morula.MorulaError, match="`mend=` has no use"):
        run(movie, "own", mend=True)
