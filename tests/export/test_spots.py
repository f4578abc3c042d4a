"""What TrackMate and Mastodon get: the right frames and places, with signals and fates."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import tifffile

import morula
from morula.correct.foreign_edits import read_edited
from morula.errors import MorulaError
from morula.lineage import POSITION
from morula.lineage.formats import open_lineage
from tests.lineages import link_set
from tests.movies import modified, skip_report, write_movie

FRAMES = [3, 4, 6, 7]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spots")
    with pytest.MonkeyPatch.context() as patch:
        skip_report(patch)
        signals = {"Rex1, é": folder / "signal"}
        morula.run(write_movie(folder, FRAMES), folder / "out", labels=folder / "truth", signals=signals, interval=15)
    (folder / "out/fates.csv").write_text("t,label,fate\n3,1,ICM\n3,2,TE\n")
    return folder / "out"


def spots_in(path):
    return pd.DataFrame([spot.attrib for spot in ElementTree.parse(path).iter("Spot")]).set_index("name").astype(float)


@pytest.mark.parametrize("most_bytes", [2**30, 200_000])
def test_each_spot_lies_on_a_nucleus_of_the_image_that_is_named(results, tmp_path, monkeypatch, most_bytes):
    monkeypatch.setattr("morula.export.view.MAX_VIEW_BYTES", most_bytes)
    path = morula.export_results(results, tmp_path / "a.xml", format="trackmate").path
    image = tmp_path / ElementTree.parse(path).find("Settings/ImageData").get("filename")
    voxels, spots = tifffile.imread(image), spots_in(path)
    places = spots[[f"POSITION_{axis}" for axis in "ZYX"]].to_numpy() / morula.open_movie(image).voxel_size
    under = voxels[spots["FRAME"].astype(int), *places.round().astype(int).T]
    assert len(voxels) == len(FRAMES) and voxels.nbytes <= most_bytes
    assert np.median(under) > np.percentile(voxels, 97)


def test_the_image_is_written_once_and_replaces_no_other(results, tmp_path):
    morula.export_results(results, tmp_path / "a.xml", format="trackmate")
    first = modified(tmp_path)["a.view.tif"]
    morula.export_results(results, tmp_path / "a.xml", format="trackmate")
    assert modified(tmp_path)["a.view.tif"] == first
    (tmp_path / "b.view.tif").write_text("mine")
    with pytest.raises(MorulaError, match="not an earlier export"):
        morula.export_results(results, tmp_path / "b.xml", format="trackmate")
    path = morula.export_results(results, tmp_path / "b.xml", format="trackmate", image=False).path
    assert ElementTree.parse(path).find("Settings/ImageData").get("filename") == "no image"


@pytest.mark.parametrize("format", ["trackmate", "mastodon", "geff"])
def test_the_frame_numbers_come_back(results, tmp_path, format):
    found = open_lineage(morula.export_results(results, tmp_path / "a", format=format).path)
    assert link_set(found.lineage) == link_set(morula.open_results(results).lineage())
    assert found.interval == (None if format == "mastodon" else 15)


def test_trackmate_gets_signals_and_fates(results, tmp_path):
    spots = spots_in(morula.export_results(results, tmp_path / "a.xml", format="trackmate").path)
    np.testing.assert_allclose(spots["MORULA_REX1____MEAN"], morula.open_results(results).nuclei()["Rex1, é_mean"])
    assert spots.loc[["003_001 C1", "003_002 C2"], "MORULA_FATE"].tolist() == [1, 2]
    assert spots["MORULA_FATE"].count() == 2 * len(FRAMES)


def test_the_exports_name_cells_as_the_table_does(results, tmp_path):
    names = morula.open_results(results).nuclei()["name"].tolist()
    xml, csv = (morula.export_results(results, tmp_path, format=each).path for each in ("trackmate", "mastodon"))
    assert [name.split()[1] for name in spots_in(xml).index] == names
    assert [name.split()[1] for name in pd.read_csv(csv)["Name"]] == names


def test_mastodons_dialog_would_choose_the_right_columns(results, tmp_path):
    path = morula.export_results(results, tmp_path / "a.csv", format="mastodon").path
    table = pd.read_csv(path, quoting=3, encoding="ascii")

    def last(start):
        return table[[name for name in table if name.lower().startswith(start)][-1]]

    assert sorted(set(table["Frame"])) == [0, 1, 2, 3]
    assert [last(start).name for start in ("id", "mother", "name", "r")] == ["ID", "Mother ID", "Name", "Radius"]
    assert last("tag").tolist()[:3] == ["ICM", "TE", "ok"]
    assert table["Signal Rex1____mean"].notna().all()


@pytest.mark.parametrize("format", ["trackmate", "mastodon"])
def test_a_part_of_a_movie_is_exported_where_it_lies_in_the_whole(results, tmp_path, monkeypatch, format):
    skip_report(monkeypatch)
    movie, part = results.parent, tmp_path / "part"
    morula.run(movie / "images", part, labels=movie / "truth", frames="6-7", crop="z=1-,y=3-,x=2-")
    paths = [
        morula.export_results(each, tmp_path / f"{each.name}_spots", format=format, image=False).path
        for each in (results, part)
    ]
    columns = ["FRAME", "POSITION_X", "POSITION_Y", "POSITION_Z"] if format == "trackmate" else ["Frame", *"XYZ"]
    whole, some = (spots_in(path) if format == "trackmate" else pd.read_csv(path, index_col="Name") for path in paths)
    # A cell's name, after its frame and label, depends on the frame that its lineage starts in.
    whole, some = (spots.rename(lambda name: name.split()[0]) for spots in (whole, some))
    np.testing.assert_allclose(some[columns], whole.loc[some.index, columns], atol=0.01)

    for path in paths[1], morula.export_results(part, tmp_path / "on its image", format="trackmate").path:
        folder = morula.open_results(part)
        back = read_edited(folder, folder.lineage(), path).lineage.nuclei
        np.testing.assert_allclose(back[["t", *POSITION]], folder.nuclei()[["t", *POSITION]], atol=0.01)
