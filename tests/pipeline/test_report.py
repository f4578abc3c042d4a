import re
import shutil

import numpy as np
import pytest
from PIL import Image

import morula
from morula import MorulaError
from morula.images.tiff import write_tiff
from morula.tables import read_table
from tests.movies import SMALL, modified, write_movie


@pytest.fixture(scope="module")
def movie(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    write_movie(folder, range(3))
    morula.run(folder / "images", folder / "out", labels=folder / "truth", signals={"Cdx2": folder / "signal"})
    return folder


def charts(folder):
    return {path.stem for path in (folder / "figures").glob("*.svg")}


def test_each_figure_is_saved_with_editable_text_beside_its_table(movie):
    figures = movie / "out" / "figures"
    assert charts(movie / "out") >= {"quality", "outlines", "tree", "embryo", "tree-Cdx2", "signal-Cdx2"}
    for name in charts(movie / "out"):
        assert "</text>" in (figures / f"{name}.svg").read_text()
        pdf = (figures / f"{name}.pdf").read_bytes()
        assert b"/FontFile2" in pdf
        assert b"/Type3" not in pdf
        assert (figures / f"{name}.csv").read_text().count("\n") > 1
    assert read_table(figures / "quality.csv", ["frame", "cells"])["cells"].tolist() == [8, 8, 8]
    with Image.open(movie / "out" / "overlay.gif") as overlay:
        assert overlay.n_frames == 3


def test_it_is_redone_only_when_something_changes(movie, tmp_path):
    out = shutil.copytree(movie / "out", tmp_path / "out")
    (out / "figures" / "mine.svg").write_text("")
    before = modified(out)
    morula.write_report(out)
    assert modified(out) == before

    (out / "fates.csv").write_text("T;Label;Fate\n0;1;icm\n0;99;TE\n")
    morula.measure_nuclei(out, forget=["Cdx2"])
    page = morula.write_report(out, interval=10).read_text()
    assert "label 99 of frame 0, which is not in the lineage" in page
    assert "10 minutes apart" in page
    assert read_table(out / "analysis" / "cells.csv", ["fate"])["fate"].dropna().tolist() == ["ICM"]
    assert charts(out) == charts(movie / "out") - {"tree-Cdx2", "signal-Cdx2"} | {"mine"}


def test_pooling_measures_folders_that_were_only_tracked(movie, tmp_path):
    morula.track_nuclei(movie / "truth", tmp_path / "labels only")
    done = morula.analyse_embryos([movie / "out", tmp_path / "labels only"], tmp_path / "pooled")
    counts = done.table().groupby("embryo")[["aspect_ratio", "Cdx2_level"]].count()
    assert counts.to_dict("split")["data"] == [[8, 0], [8, 8]]


def test_one_frame_of_labels_without_an_image(movie, tmp_path):
    morula.track_nuclei(movie / "truth" / "f1.tif", tmp_path)
    assert "1 frame" in morula.write_report(tmp_path).read_text()
    assert charts(tmp_path) == {"outlines", "tree", "embryo", "position", "neighbours", "shapes"}


@pytest.mark.parametrize("rows", ["0,1,0,0,0", "0,1,0,0,0\n1,1,0,0,1\n3,1,0,1,1"])
def test_a_table_of_positions(tmp_path, rows):
    (tmp_path / "nuclei.txt").write_text(f"t,label,z_um,y_um,x_um\n{rows}\n")
    morula.track_nuclei(tmp_path / "nuclei.txt", tmp_path / "out")
    assert morula.write_report(tmp_path / "out").exists()
    assert "outlines" not in charts(tmp_path / "out")


def test_no_nuclei(tmp_path):
    for t in range(2):
        write_tiff(tmp_path / "labels" / f"{t}.tif", np.zeros((5, 20, 20), np.uint16), SMALL.voxel_size)
    morula.run(tmp_path / "labels", tmp_path / "out", labels=tmp_path / "labels", signals={"a": tmp_path / "labels"})
    assert "No cells were found" in morula.write_report(tmp_path / "out").read_text()


def test_a_wrong_fate_is_named(movie, tmp_path):
    out = shutil.copytree(movie / "out", tmp_path / "out")
    (out / "fates.csv").write_text("t,label,fate\n0,1,epiblast\n")
    with pytest.raises(MorulaError, match=re.escape("fates.csv: 'epiblast' is no fate")):
        morula.write_report(out)
