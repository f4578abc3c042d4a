"""The whole command, with the bundled model on simulated movies."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from scipy import ndimage

from benchmarks.zygote_cases import simulate_movie
from morula.errors import MorulaError
from morula.masks.folder import holding_masks, open_masks
from morula.zygote import classes, embryos, measure, measuring
from morula.zygote.parameters import PARAMETERS
from tests.faults.disks import count_writes, full_disk
from tests.faults.kills import each_restored, kill_moments, restore, some_of
from tests.faults.writes import contents, differing
from tests.images.videos import write_video
from tests.report.browser import CHROMIUM, browser_page

PIXEL_UM, FRAMES = 0.572, 20
APPEARS, FADES, CLEAVES = 5, 16, 19  # frame numbers, which begin at 1


def save_frames(folder, images):
    folder.mkdir(parents=True)
    for number, image in enumerate(images, start=1):
        Image.fromarray(image).save(folder / f"D2020.01.01_S0001_I1_WELL1_RUN{number}.png")
    return folder


@pytest.fixture(scope="module")
def scenes():
    return simulate_movie(8, FRAMES)


@pytest.fixture(scope="module")
def first_run(scenes, tmp_path_factory):
    root = tmp_path_factory.mktemp("zygote")
    movie = save_frames(root / "a <b> & c", [scene.image for scene in scenes])
    return measure(movie, root / "out", pixel_size=PIXEL_UM, interval=10, start=600)


@pytest.fixture
def moved(first_run, tmp_path):
    """The results, copied along with their movie."""
    return shutil.copytree(first_run.folder.parent, tmp_path / "copy") / "out"


@pytest.fixture
def stack(scenes, tmp_path):
    tifffile.imwrite(tmp_path / "short.tif", np.array([scene.image for scene in scenes[10:12]]))
    return tmp_path / "short.tif"


def test_a_movie_gives_its_events_and_every_parameter(first_run, scenes):
    frames, embryo = pd.read_csv(first_run.folder / "frames.csv").set_index("t"), first_run.embryos.iloc[0]
    assert embryo[["pn_count", "pn_fading_t", "cleavage_t"]].tolist() == [2, FADES, CLEAVES]
    assert embryo["pn_appearance_t"] == pytest.approx(APPEARS, abs=1)
    assert embryo["pn_fading_min"] == 600 + 10 * (FADES - 1)
    assert frames.loc[12, list(PARAMETERS)].notna().all()
    assert frames.loc[CLEAVES:, ["pn_count", *PARAMETERS]].isna().all(axis=None)
    assert frames.loc[12, "cm_size_um2"] == pytest.approx(scenes[11].mask("cytoplasm").sum() * PIXEL_UM**2, rel=0.03)


def test_corrections_are_measured_and_outlast_new_outlines(moved, first_run):
    with holding_masks(moved) as masks:
        mask = masks.read(12)
        masks.correct(12, np.where(classes.is_pronucleus(mask), classes.CYTOPLASM, mask), "erase", "No pronuclei")
        masks.correct(2, np.zeros_like(mask), "erase", "Left out")
        masks.correct(CLEAVES, mask, "paint", "One cell after all")
    for options in ({}, {"pixel_size": 0.58}):
        frames = measure(moved, **options).frames.set_index("t")
        assert frames.index[frames["corrected"]].tolist() == [2, 12, CLEAVES]
        assert frames.loc[[2, CLEAVES, FRAMES], "flag"].tolist() == ["erased", "", "cleaved"]
        assert frames.loc[12, "pn_count"] == 0
        assert frames.loc[1, "time_min"] == 600
    before = first_run.frames.set_index("t").loc[12, "cm_size_um2"]
    assert frames.loc[12, "cm_size_um2"] == pytest.approx(before * (0.58 / PIXEL_UM) ** 2)


def test_a_finished_movie_is_not_outlined_again_and_an_unfinished_one_is(moved, monkeypatch):
    table = measure(moved).frames
    open_masks(moved).drop_computed(9)
    pd.testing.assert_frame_equal(measure(moved).frames, table)
    monkeypatch.delattr(embryos, "detect_in_movie")
    pd.testing.assert_frame_equal(measure(moved).frames, table)


def test_bad_frames_are_flagged_and_cost_no_others(scenes, tmp_path):
    images = [scene.image for scene in scenes[8:15]]
    images[1], images[3] = ndimage.gaussian_filter(images[1], 4), np.zeros_like(images[3])
    movie = save_frames(tmp_path / "movie", images)
    next(movie.glob("*RUN6.png")).write_bytes(b"damaged")
    frames = measure(movie, tmp_path / "out", pixel_size=PIXEL_UM).frames
    assert frames["flag"].tolist() == ["", "blurred", "", "empty", "", "unreadable", ""]
    assert frames["pn_count"].dropna().tolist() == [2] * 4


def test_frames_long_after_the_cleavage_are_flagged_unseen(scenes, tmp_path, monkeypatch):
    monkeypatch.setattr(embryos, "SHOWN_AFTER_CLEAVAGE", 2)
    images = [scenes[16].image] * 2 + [scenes[-1].image] * 12 + [np.zeros_like(scenes[0].image)] * 3
    done = measure(save_frames(tmp_path / "movie", images), tmp_path / "out", pixel_size=PIXEL_UM)
    assert done.frames["flag"].tolist() == [""] * 2 + ["cleaved"] * 15
    assert not open_masks(done.folder).missing()


def test_one_drawn_frame_overrules_a_cleavage_until_it_is_dropped(scenes, tmp_path):
    images = [scenes[16].image] + [scenes[-1].image] * 3 + [scenes[16].image] * 2 + [scenes[-1].image]
    out = measure(save_frames(tmp_path / "movie", images), tmp_path / "out", pixel_size=PIXEL_UM).folder
    with holding_masks(out) as masks:
        masks.correct(6, masks.read(1), "paint", "One cell")
    done = measure(out)
    assert done.embryos["cleavage_t"][0] == 7
    assert done.frames["cm_size_um2"][4] == pytest.approx(done.frames["cm_size_um2"][0], rel=0.01)
    with holding_masks(out) as masks:
        masks.correct(6, np.zeros_like(masks.read(1)), "erase", "Not so")
    assert measure(out).embryos["cleavage_t"][0] == 2


@pytest.mark.parametrize("grey", [2, 60])
def test_a_frame_of_noise_holds_no_zygote(tmp_path, grey):
    noise = np.random.default_rng(0).poisson(grey, (2, 500, 500)).astype(np.uint8)
    done = measure(save_frames(tmp_path / "dark", noise), tmp_path / "out", pixel_size=PIXEL_UM)
    assert done.frames["flag"].tolist() == ["empty"] * 2


@pytest.mark.parametrize("times", [1 / 3, 1 / 2, 2, 3])
def test_a_pixel_size_that_no_zygote_fits_is_refused(stack, tmp_path, times):
    with pytest.raises(MorulaError, match=r"Give the true `pixel_size=`, which seems to be near 0\.[56]"):
        measure(stack, tmp_path / "out", pixel_size=PIXEL_UM * times)
    assert not (tmp_path / "out").exists()


def test_an_empty_well_gives_tables_and_fails(tmp_path):
    done = measure(
        save_frames(tmp_path / "well", [np.full((300, 300), 90, np.uint8)] * 2), tmp_path / "out", pixel_size=1
    )
    assert done.frames["flag"].tolist() == ["empty"] * 2
    assert done.lines()[-1].startswith("Verdict: failed. No zygote was found")
    assert "Verdict: failed" in done.report.read_text("utf-8")


def test_pronuclei_outside_the_middle_plane_are_found_in_the_others(tmp_path):
    for focus in (-35, 0, 35):
        scene = simulate_movie(8, 2, heights_um=(-35, 35), focus_um=focus)[1]
        save_frames(tmp_path / "movie" / f"F{focus}", [scene.image] * (2 if focus > 0 else 3))
    alone = measure(tmp_path / "movie" / "F0", tmp_path / "alone", pixel_size=PIXEL_UM)
    done = measure(tmp_path / "movie", tmp_path / "out", pixel_size=PIXEL_UM)
    assert (alone.embryos["pn_count"][0], done.embryos["pn_count"][0]) == (0, 2)
    pd.testing.assert_series_equal(done.frames["cm_size_um2"], alone.frames["cm_size_um2"])
    again = measure(tmp_path / "out", pixel_size=0.58)
    assert again.embryos["pn_count"][0] == 2 and "in 3 focal planes" in again.notes[0]


def test_a_cohort_goes_on_past_a_faulty_movie(scenes, tmp_path):
    for number in range(3):
        save_frames(tmp_path / "movies" / f"e{number}", [scenes[10 + number].image] * 2)
    (tmp_path / "movies" / "broken.tif").write_bytes(b"II*\0 damaged")
    done = measure(tmp_path / "movies", tmp_path / "out", pixel_size=PIXEL_UM)
    assert done.embryos["embryo"].tolist() == ["e0", "e1", "e2"]
    assert list(done.failed) == ["broken"]
    assert 0 < pd.read_csv(tmp_path / "out" / "cohort.csv")["shapiro_p"][0] <= 1
    pd.testing.assert_frame_equal(measure(tmp_path / "out").frames, done.frames)
    measure(tmp_path / "out" / "e1", start=300)
    assert measure(tmp_path / "out", interval=10).frames["time_min"].tolist() == [0, 10, 300, 310, 0, 10]
    with pytest.raises(MorulaError, match="several embryos"):
        measure(tmp_path / "movies" / "e0", tmp_path / "out", pixel_size=PIXEL_UM)


@pytest.mark.parametrize("wells", [["WELL1"], ["WELL1", "WELL2"]])
def test_another_slides_wells_do_not_replace_the_results_of_their_namesakes(scenes, tmp_path, wells):
    for at, slide in enumerate("ab"):
        for well in wells:
            save_frames(tmp_path / slide / well, [scenes[10 + at].image] * 2)
    out = measure(tmp_path / "a", tmp_path / "out", pixel_size=PIXEL_UM).folder
    before = contents(out)
    with pytest.raises(MorulaError, match="holds the masks of another movie"):
        measure(tmp_path / "b", out, pixel_size=PIXEL_UM)
    assert contents(out) == before


def test_two_movies_with_a_blank_middle_frame_are_told_apart(scenes, tmp_path):
    for at, slide in enumerate("ab"):
        image = scenes[10 + at].image
        save_frames(tmp_path / slide / "WELL1", [image, image * 0, image])
    out = measure(tmp_path / "a", tmp_path / "out", pixel_size=PIXEL_UM).folder
    with pytest.raises(MorulaError, match="holds the masks of another movie"):
        measure(tmp_path / "b", out, pixel_size=PIXEL_UM)


def test_a_cohort_that_numbered_its_namesakes_keeps_their_folders_and_corrections(scenes, tmp_path):
    days = [save_frames(tmp_path / "old" / day / "WELL1", [scenes[10 + at].image] * 2) for at, day in enumerate("ab")]
    for day, name in zip(days, ("WELL1", "WELL1-2"), strict=True):
        measure(day, tmp_path / "out" / name, pixel_size=PIXEL_UM)
    with holding_masks(tmp_path / "out" / "WELL1-2") as masks:
        masks.correct(1, masks.read(1), "confirm", "Right")
    moved = (tmp_path / "old").rename(tmp_path / "new")
    frames = measure([moved / "b", moved / "a"], tmp_path / "out", pixel_size=PIXEL_UM).frames
    assert frames["embryo"].unique().tolist() == ["WELL1-2", "WELL1"]
    assert frames["corrected"].tolist() == [True, False, False, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give `pixel_size=`"),
        ({"pixel_size": 0}, "`pixel_size=0` is not"),
        ({"pixel_size": float("nan")}, "`pixel_size=nan` is not"),
        ({"pixel_size": 572}, "Check the pixel size"),
        ({"pixel_size": 0.5, "well_diameter": 250}, "Give one of them"),
        ({"pixel_size": 0.5, "interval": -1}, "`interval=-1` is not"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(stack, tmp_path, options, message):
    with pytest.raises(MorulaError, match=message):
        measure(stack, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_users_table_is_not_overwritten(stack, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "embryos.csv").write_text("mine")
    with pytest.raises(MorulaError, match=r"embryos\.csv was not written"):
        measure(stack, tmp_path / "out", pixel_size=PIXEL_UM)
    assert (tmp_path / "out" / "embryos.csv").read_text() == "mine"


def test_a_video_gives_what_a_tiff_gives(stack, tmp_path):
    write_video(tmp_path / "video.avi", tifffile.imread(stack))
    frames = measure([stack, tmp_path / "video.avi"], tmp_path / "out", pixel_size=PIXEL_UM).frames.set_index("embryo")
    pd.testing.assert_frame_equal(*(frames.loc[name].reset_index(drop=True) for name in ("short", "video")))


def test_a_run_resumes_after_a_kill_or_a_full_disk(stack, tmp_path, monkeypatch):
    def run():
        return measure(stack, out, pixel_size=PIXEL_UM)

    out, segmenter = tmp_path / "out", measuring.load_segmenter()
    monkeypatch.setattr(measuring, "load_segmenter", lambda _: segmenter)
    monkeypatch.setattr(embryos, "WRITERS", 1)  # A snapshot must not race with a write.
    unbroken, moments = kill_moments(out, run)
    for name in each_restored(out, moments, most=5):
        run()
        assert not differing(contents(out), unbroken), name
    restore(out, {})
    for after in some_of(range(1, count_writes(out, run)), 3):
        restore(out, {})
        with full_disk(out, after), pytest.raises(MorulaError, match="free space"):
            run()


def test_the_command_imports_nothing_slow(stack, tmp_path):
    arguments = ["zygote", "measure", stack, "-o", tmp_path / "out", "--well-diameter", "250"]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "morula", *arguments], capture_output=True, text=True
    )
    assert "pronuclei: 2" in done.stdout
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "pandas" in imported
    assert not imported & {"tensorflow", "matplotlib", "statsmodels", "numba", "scipy.stats"}


@pytest.mark.skipif(not CHROMIUM, reason="no Chromium")
def test_the_report_follows_its_slider_offline(first_run):
    pink = """() => document.getElementById("zygote-picture").getContext("2d").getImageData(0, 0, 1000, 1000)
        .data.some((red, at, all) => at % 4 == 0 && red == 0xf5 && all[at + 1] == 0x8a)"""
    with browser_page() as (page, faults):
        page.goto(first_run.report.as_uri())
        page.wait_for_function(pink)
        assert "For research use only" in page.inner_text("header")
        page.focus("#zygote-time")
        page.keyboard.press("End")
        page.wait_for_function(f"() => !({pink})()")
        assert page.inner_text("#zygote-now").startswith(f"Frame {FRAMES},")
        assert "cleavage" in page.inner_text("#zygote-flag")
        page.locator("#zygote-curves svg").first.click(position={"x": 1, "y": 40})
        assert page.inner_text("#zygote-now").startswith("Frame 1,")
        curves = page.inner_text("#zygote-curves")
        assert "thickest quarter" in curves and "Pronuclei fade" in curves and "Not measured" in curves
        assert "_" not in curves
    assert not faults
