"""Real EmbryoScope movies. No weights were trained on them, but the simulator was made with them in view."""

import shutil

import pandas as pd
import pytest

from benchmarks.zygote_real import MOVIES, single_frames, stills_row
from morula.images import open_planes
from morula.zygote import measure
from morula.zygote.network import load_segmenter
from morula.zygote.well import well_diameter_px


@pytest.mark.parametrize("name", MOVIES)
def test_the_events_are_the_labelled_ones_and_the_sizes_are_usual(data, tmp_path, name):
    done = measure(data / name, tmp_path / "out", pixel_size=0.572)
    embryo = done.embryos.iloc[0]
    assert embryo["pn_count"] == 2
    assert embryo["pn_appearance_t"] == pytest.approx(MOVIES[name].appearance, abs=3)
    assert embryo["pn_fading_t"] == pytest.approx(MOVIES[name].fading, abs=2)
    assert embryo["cleavage_t"] == pytest.approx(MOVIES[name].cleavage, abs=1)
    assert embryo["cm_size_um2"] == pytest.approx(9678, abs=1245)
    assert set(done.frames["flag"]) == {"", "cleaved"}
    if name.endswith("AA83-7"):
        assert embryo["zp_thickness_um"] == pytest.approx(16.6, abs=3.2)
        assert done.verdict == "good"


def test_pronuclei_are_rightly_present_or_absent_in_single_frames(data):
    segment = load_segmenter()
    right = [each for name, truth in MOVIES.items() for each in single_frames(segment, data / name, truth).values()]
    assert len(right) == 221 and sum(right) >= 206


@pytest.mark.usefixtures("data")
def test_the_outlines_of_stills_are_their_authors():
    scores = stills_row(load_segmenter())
    assert scores["cytoplasm IoU"] > 0.96 and scores["zona IoU"] > 0.76


def test_the_well_gives_the_pixel_size(data):
    assert 250 / well_diameter_px(open_planes(data / "zygote" / "AA83-7")[0]) == pytest.approx(0.572, rel=0.04)


def test_a_folder_of_the_first_release_is_measured_again_with_its_checked_mask(data, tmp_path):
    for name in ("zygote", "zygote_frames"):
        shutil.copytree(data / "stored_v1" / name, tmp_path / name, copy_function=shutil.copyfile)
    for path in tmp_path.rglob("*"):
        path.chmod(0o755)
    before, done = pd.read_csv(tmp_path / "zygote" / "frames.csv"), measure(tmp_path / "zygote")
    checked = before["corrected"]
    assert checked.any() and done.frames["corrected"].tolist() == checked.tolist()
    assert done.frames["cm_size_um2"][checked].tolist() == pytest.approx(before["cm_size_um2"][checked].tolist(), abs=1)
    assert done.frames["cm_size_um2"].tolist() == pytest.approx(before["cm_size_um2"].tolist(), rel=0.03)
