import json
import shutil

import numpy as np
import pandas as pd
import pytest
import tifffile

import morula
from morula.errors import MorulaError
from morula.images import Labels, open_movie, read_labels
from morula.lineage.formats import read_lineage
from tests.lineages import link_set
from tests.movies import command


@pytest.fixture(scope="module")
def real(data, tmp_path_factory):
    """Four frames of an embryo that turns by up to 180 degrees."""
    results = tmp_path_factory.mktemp("real") / "results"
    morula.track_nuclei(data / "mouse_8cell/labels/*_0000[6-9]*", results, voxel_size=(2, 0.208, 0.208))
    return results


@pytest.mark.parametrize("format", ["ctc", "geff", "trackmate", "mastodon", "blastospim"])
def test_each_export_has_the_authors_links(data, real, tmp_path, format):
    written = morula.export_results(real, tmp_path / "é x", format=format)
    truth = read_lineage(data / "mouse_8cell/CombinedGraph_6_20_graph.json")
    assert written.links == 24
    if format == "ctc":
        scores = morula.evaluate_results(written.path, real).tables["lineage_scores"]
        assert scores.loc[0, ["links_right", "links_predicted"]].tolist() == [24, 24]
    else:
        assert link_set(read_lineage(written.path)) == {link for link in link_set(truth) if link[1][0] <= 9}


def test_ctc_masks_have_the_names_of_the_results(real, tmp_path):
    for _ in range(2):
        morula.export_results(real, tmp_path / "ctc", format="ctc")
    names = pd.read_csv(tmp_path / "ctc/names.csv", index_col="track")["name"]
    results = morula.open_results(real)
    labels, mask = results.labels.read(9).read(), tifffile.imread(tmp_path / "ctc/mask003.tif")
    shown = {label: names[track] for label, track in set(zip(labels[mask > 0], mask[mask > 0], strict=True))}
    assert shown == results.nuclei().query("t == 9").set_index("label")["name"].to_dict()


def test_the_transforms_agree_with_the_authors(data, real, tmp_path):
    morula.export_results(real, tmp_path / "a.json", format="blastospim-transforms")
    ours, theirs = (
        json.loads(path.read_text()) for path in (tmp_path / "a.json", data / "mouse_8cell/test_transforms.json")
    )
    assert list(map(bool, ours)) == [False] * 5 + [True] * 3 + [False]
    for entry, expected in zip(ours[5:8], theirs[5:8], strict=True):
        for name, tolerance in ("Rotation", 0.06), ("Translation", 1), ("Centroids1", 1), ("Centroids2", 1):
            np.testing.assert_allclose(entry[name], expected[name], atol=tolerance)


def test_registered_nuclei_stay_in_place_and_keep_their_volume(real, tmp_path):
    morula.export_results(real, tmp_path / "still", format="registered")
    movie, lineage = open_movie(tmp_path / "still"), morula.open_results(real).lineage()
    frames = [read_labels(frame) for frame in movie.frames.values()]
    centres = np.concatenate([labels.centres()[1] for labels in frames]) * movie.voxel_size
    assert np.median(np.linalg.norm(centres[8:] - centres[lineage.parents[8:]], axis=1)) < 3
    volume = sum(np.count_nonzero(labels.voxels) for labels in frames) * np.prod(movie.voxel_size)
    assert volume == pytest.approx(lineage.nuclei["volume_um3"].sum(), rel=0.02)


@pytest.mark.parametrize("place", ["nuclei.csv", "nuclei", "labels/a.csv"])
def test_the_results_are_never_overwritten(real, place):
    with pytest.raises(MorulaError, match="Name another place"):
        morula.export_results(real, real / place, format="mastodon")


def test_labels_that_changed_after_tracking_are_refused(real, tmp_path):
    results = morula.open_results(shutil.copytree(real, tmp_path / "copy"))
    results.labels.write_corrected(8, Labels.empty(results.manifest.shape), results.voxel_size)
    with pytest.raises(MorulaError, match="changed since"):
        morula.export_results(results.path, tmp_path / "ctc", format="ctc")
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]


def test_cells_only(real, tmp_path):
    results = morula.open_results(shutil.copytree(real, tmp_path / "copy"))
    nuclei = results.nuclei()
    results.write_nuclei(nuclei.assign(status=np.where(nuclei["track"] == 1, "polar_body", "ok")))
    run = command("export", results.path, "--format", "blastospim", "-o", tmp_path / "a.json", "--cells-only")
    assert "28 nuclei and 21 links" in run.stdout
    assert len(link_set(read_lineage(tmp_path / "a.json"))) == 21


@pytest.mark.parametrize("stated", [(2, 1, 1), (1, 0.5, 0.5), None])
def test_trackmate_is_given_only_a_movie_that_would_place_the_spots_rightly(tmp_path, stated):
    voxels = np.zeros((2, 6, 20, 20), np.uint16)
    voxels[:, 1:4, 2:8, 2:8], voxels[:, 1:4, 12:18, 12:18] = 1, 2
    calibration = {"spacing": stated[0], "unit": "um"} if stated else {}
    resolution = (1 / stated[1],) * 2 if stated else None
    movie = tmp_path / "movie.tif"
    tifffile.imwrite(movie, voxels, imagej=True, resolution=resolution, metadata={"axes": "TZYX", **calibration})
    results = morula.run(movie, tmp_path / "out", labels=movie, voxel_size=(2, 1, 1)).folder
    written = morula.export_results(results, tmp_path / "a.xml", format="trackmate").path
    assert ("movie.tif" in written.read_text()) == (stated == (2, 1, 1))
