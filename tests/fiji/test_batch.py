"""A user's macro on every frame of many movies."""

import shutil

import numpy as np
import pandas as pd
import pytest

import morula
from morula import MorulaError, fiji

MACRO = """
setSlice(20); getStatistics(area, mean);
setResult("mean", 0, mean); setResult("title", 0, getTitle()); setResult("open", 0, nImages);
getVoxelSize(x, y, z, unit); setResult("z_um", 0, z);
selectImage("labels"); Stack.getStatistics(count, mean, least, highest); setResult("highest", 0, highest);
File.saveString("é", getArgument() + ".txt");
"""


@pytest.fixture(scope="module")
def results(embryo_folder, tmp_path_factory):
    signals = {"Cdx2": embryo_folder / "signal"}
    return morula.run(embryo_folder / "images", tmp_path_factory.mktemp("batch") / "é 1", signals=signals).folder


@pytest.fixture
def macro(tmp_path):
    def write(text):
        (tmp_path / "my macro.ijm").write_text(text)
        return tmp_path / "my macro.ijm"

    return write


def test_each_frame_comes_with_its_labels_and_signals(in_either, results, macro):
    rows = in_either(fiji.run_macro, results, macro(MACRO))
    means = [frame.read()[19].mean() for frame in morula.open_results(results).movie().frames.values()]
    np.testing.assert_allclose(rows.pop("mean"), means)
    assert rows.to_dict("records") == [
        {"t": t, "title": "image", "open": 3, "z_um": 2, "highest": 8} for t in (1, 2, 3)
    ]
    assert (results / "macro/t00002.txt").exists()


def test_fijis_commands_work(in_fiji, results, macro):
    text = """setBatchMode(true); selectImage("Cdx2"); run("Z Project...", "projection=[Max Intensity]");
        run("Set Measurements...", "min display"); run("Measure"); saveAs("PNG", getArgument()); setBatchMode(false);"""
    rows = in_fiji(fiji.run_macro, results, macro(text))
    signal = morula.open_movie(morula.open_results(results).manifest.signals["Cdx2"].path)
    assert rows["Max"].tolist() == [frame.read().max() for frame in signal.frames.values()]
    assert set(rows["Label"]) == {"MAX_Cdx2"} and (results / "macro/t00003.png").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [("x = 1;\nprint(y);", "Undefined variable.*line 2"), ('run("Open KLB...", "open=none");', "does not exist")],
)
def test_a_fault_in_the_macro_is_named(in_either, results, macro, text, message):
    with pytest.raises(MorulaError, match=f"frame 1 .*{message}"):
        in_either(fiji.run_macro, results, macro(text))


def test_plain_imagej_says_that_it_lacks_commands(in_plain, results, macro):
    with pytest.raises(MorulaError, match=r"Measure.*but Fiji has"):
        in_plain(fiji.run_macro, results, macro('run("Measure");'))


def test_a_movie_that_fails_does_not_stop_the_others(in_plain, embryo_folder, macro, tmp_path):
    (tmp_path / "empty").mkdir()
    movies = [tmp_path / "empty", shutil.copytree(embryo_folder / "images", tmp_path / "embryo é")]
    batch = in_plain(fiji.run_batch, movies, tmp_path / "out", macro(MACRO))
    assert (batch.finished, list(batch.failed)) == (("embryo é",), ["empty"])
    rows = pd.read_csv(tmp_path / "out/macro.csv")
    assert rows[["embryo", "t", "open"]].to_numpy().tolist() == [["embryo é", t, 2] for t in (1, 2, 3)]
    assert (tmp_path / "out/embryo é/report.html").exists()
