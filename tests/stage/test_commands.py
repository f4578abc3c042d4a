import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import morula.stage
from morula.cli import app
from morula.errors import MorulaError
from morula.images import open_planes, write_planes
from morula.stage.annotations import read_annotations, save_annotations
from morula.stage.layout import find_movies
from morula.stage.plate import read_plate, well_in
from morula.stage.timeline import Interval
from tests.faults.kills import each_restored, kill_moments
from tests.images.nd2_files import write_nd2
from tests.marks import keras_warnings
from tests.report.browser import CHROMIUM, browser_page
from tests.stage.fields import EGGS, field
from tests.stage.toys import motion_model

pytestmark = keras_warnings
SIZE = (39, 22)
CONDITION = "=<b>salt</b>"


@pytest.fixture(scope="module")
def plate(tmp_path_factory):
    """Both eggs of the first well live, one of the second dies at frame 15, and the third well is empty."""
    folder, two = tmp_path_factory.mktemp("plate"), EGGS[[0, 5]]
    fields = [field("no rim", two), field("plain", two, deaths=[15]), field("plain", [])]
    write_nd2(folder / "plate 1.nd2", np.stack(fields, axis=1), ["B3_0001", "WellB04", "C12"])
    (folder / "plate.csv").write_text(f"Well;Condition\nb03;control\nB4;{CONDITION}\n")
    motion_model(folder / "model")
    return folder


@pytest.fixture(scope="module")
def result(plate):
    options = {"model": plate / "model", "embryo_size": SIZE, "plate": plate / "plate.csv"}
    return morula.stage.run(plate / "plate 1.nd2", plate / "out", **options)


def test_the_real_field_has_ten_embryos(data, tmp_path):
    crops = morula.stage.crop(data / "zebrafish" / "frames", tmp_path, pixel_size=13, embryo_size=(1250, 1250))
    boxes = pd.read_csv(data / "zebrafish" / "phenotypes.csv").groupby("id").first()
    assert len(crops.embryos) == len(find_movies(tmp_path)) == 10
    for y, x in zip((boxes["tly"] + boxes["bry"]) / 8, (boxes["tlx"] + boxes["brx"]) / 8, strict=True):
        assert np.hypot(crops.embryos["y_px"] - y, crops.embryos["x_px"] - x).min() < 8


def test_a_plate_in_one_call(result):
    outcomes = result.outcomes
    assert outcomes["well"].tolist() == ["B03", "B03", "B04", "B04"]
    assert outcomes["outcome"].tolist() == ["alive", "alive", "dead", "alive"]
    assert outcomes["dead_t"][2] == pytest.approx(16, abs=2)
    assert outcomes["dead_min"][2] == 5 * outcomes["dead_t"][2]
    conditions = pd.read_csv(result.folder / "conditions.csv").query("outcome == 'dead'")
    assert conditions[["condition", "count", "embryos"]].to_numpy().tolist() == [
        ["control", 0, 2],
        [f"'{CONDITION}", 1, 2],
    ]
    assert len(pd.read_csv(result.folder / "frames.csv")) == 4 * 30
    movies = find_movies(result.folder)
    assert set(read_annotations(result.folder / "predicted_annotations.csv").intervals) == set(movies)
    assert open_planes(next(iter(movies.values()))).pixel_size == (0.65, 0.65)
    assert len(list(result.folder.glob("filmstrips/*.png"))) == 2


@pytest.mark.skipif(not CHROMIUM, reason="no Chromium")
def test_the_report_opens(result):
    with browser_page() as (page, faults):
        page.goto(result.report.as_uri())
        assert page.locator("figure img").count() == 5
        assert CONDITION in page.inner_text("main")
    assert not faults


def test_cropped_embryos_keep_their_wells_and_conditions(result, plate, tmp_path):
    again = morula.stage.run(result.folder, tmp_path, model=plate / "model")
    pd.testing.assert_frame_equal(again.outcomes, result.outcomes)


def test_an_empty_field_gives_an_empty_table_and_a_message(plate, tmp_path):
    write_planes(movie := tmp_path / "empty.tif", field("plain", []), 30, pixel_size=(1, 1))
    for command in (["crop"], ["run", "--model", str(plate / "model")]):
        done = CliRunner().invoke(app, ["stage", *command, str(movie), "-o", str(tmp_path / "out")])
        assert done.exit_code == 0 and "Found 0 embryos" in done.output
    assert pd.read_csv(tmp_path / "out" / "embryos.csv").empty and pd.read_csv(tmp_path / "out" / "outcomes.csv").empty


def test_a_dataset_keeps_its_name_and_labels_when_a_namesake_is_added_and_both_move(tmp_path):
    def movie(day, egg):
        write_planes(tmp_path / "in" / day / "plate.tif", field("plain", EGGS[[egg]])[:6], 6, pixel_size=(0.65, 0.65))

    movie("monday", 0)
    morula.stage.crop(tmp_path / "in", out := tmp_path / "out", embryo_size=SIZE)
    (embryo,) = find_movies(out)
    save_annotations(out / "annotations.csv", {embryo: [Interval("alive", 0, 5)]})
    movie("friday", 5)
    for folder in ("in", "moved"):
        crops = morula.stage.crop((tmp_path / "in").rename(tmp_path / folder), out)
        assert [each.dataset for each in crops.fields] == ["friday_plate", "plate"] and embryo in find_movies(out)


def test_cropping_again_keeps_labels_and_drops_stale_results(plate, tmp_path):
    write_planes(movie := tmp_path / "007.tif", field("plain", EGGS[:1])[:8], 8, pixel_size=(0.65, 0.65))
    morula.stage.run(movie, out := tmp_path / "out", model=plate / "model", embryo_size=SIZE)
    (embryo,) = find_movies(out)
    save_annotations(out / "annotations.csv", {embryo: [Interval("alive", 0, 7)]})
    morula.stage.crop(movie, out)
    assert (out / "outcomes.csv").exists()
    morula.stage.crop(movie, out, embryo_size=(50, 28))
    assert list(find_movies(out)) == [embryo] and not (out / "outcomes.csv").exists()
    (out / "wells.csv").write_text("my own table")
    with pytest.raises(MorulaError, match=r"wells\.csv was"):
        morula.stage.run(out, out, model=plate / "model")
    (out / "wells.csv").unlink()
    with pytest.raises(MorulaError, match="is labelled"):
        morula.stage.crop(movie, out, embryo_size=(150, 140))
    with pytest.raises(MorulaError, match="holds the embryos"):
        morula.stage.crop(plate / "plate 1.nd2", out)
    with pytest.raises(MorulaError, match="other files"):
        morula.stage.crop(movie, tmp_path)


def test_cropping_again_keeps_a_field_picture_that_was_drawn_on(tmp_path):
    write_planes(movie := tmp_path / "a.tif", field("plain", EGGS[:1])[:6, :120, :120], 6, pixel_size=(1, 1))
    for interval in (1, 2):
        morula.stage.crop(movie, out := tmp_path / "out", interval=interval)
    assert not (out / "earlier").exists()
    picture = out / "a" / "fov0" / "found.png"
    picture.write_bytes(mine := picture.read_bytes() + b"\n")
    assert any(str(out / "earlier") in note for note in morula.stage.crop(movie, out, interval=3).notes)
    assert [path.read_bytes() for path in (out / "earlier").iterdir()] == [mine]
    assert picture.read_bytes() != mine and len(find_movies(out)) == 1


def test_a_killed_crop_resumes(tmp_path):
    write_planes(movie := tmp_path / "a.tif", field("plain", EGGS[:1])[:6, :120, :120], 6, pixel_size=(1, 1))
    out = tmp_path / "out"
    unbroken, moments = kill_moments(out, lambda: morula.stage.crop(movie, out))
    for name in each_restored(out, moments, most=6):
        morula.stage.crop(movie, out)
        assert (out / "embryos.csv").read_bytes() == unbroken["embryos.csv"], name
        assert len(open_planes(*find_movies(out).values())) == 6 and not list(out.rglob(".partial-*"))


def test_a_damaged_movie_does_not_stop_the_others(tmp_path):
    write_planes(tmp_path / "in" / "good.tif", field("plain", EGGS[:1])[:6], 6, pixel_size=(1, 1))
    (tmp_path / "in" / "bad.nd2").write_bytes(b"no image")
    for _ in range(2):
        crops = morula.stage.crop(tmp_path / "in", tmp_path / "in" / "out")
        assert len(crops.embryos) == 1 and "bad/fov0 is left out" in crops.notes[0]


@pytest.mark.parametrize(
    ("options", "words"), [({}, "pixel_size="), ({"pixel_size": 13}, "embryo_size="), ({"pixel_size": 0}, "above 0")]
)
def test_missing_or_absurd_sizes_are_refused(tmp_path, options, words):
    write_planes(tmp_path / "a.tif", np.zeros((6, 50, 50), np.uint8), 6)
    with pytest.raises(MorulaError, match=words):
        morula.stage.crop(tmp_path / "a.tif", tmp_path / "out", **options)


def test_wells_from_names_or_from_a_table(tmp_path):
    names = ["A1", "B03_0002", "WellP24_Point1", "plate_C07_x", "XY01", "N2_heatshock", "#12", "A25"]
    assert [well_in(name) for name in names] == ["A01", "B03", "P24", "C07", "", "", "", ""]
    (path := tmp_path / "plate.csv").write_text("fov_id,well,condition\n0,a1,0.5\n1,A2,\n,A2,2\n,D4,3\n")
    described = [read_plate(path).describe("x", fov, name) for fov, name in enumerate(["#1", "#2", "D04", "#4"])]
    assert described == [("A01", "0.5"), ("A02", "2"), ("D04", "3"), ("", "")]
    path.write_text("well,condition\nA1,Salt\nA2,salt.\n")
    assert read_plate(path).describe("x", 0, "A2") == ("A02", "Salt")
    path.write_text("well,condition\nA1,a\nA01,b\n")
    with pytest.raises(MorulaError, match="two conditions"):
        read_plate(path).describe("x", 0, "A1")
