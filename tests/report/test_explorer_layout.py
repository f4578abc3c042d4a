"""Finding one's way in the explorer: doubts, relatives, keys, small windows, and what each mark means."""

import os

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

import morula
from morula.report.embryo.doubts import LISTED, doubt_table
from morula.report.embryo.terms import CLONE_COLOURS
from morula.tables import write_table
from tests.analyse.cases import simulated
from tests.movies import write_movie
from tests.report.browser import CHROMIUM, browser_page, picture_of

pytestmark = pytest.mark.skipif(not CHROMIUM and os.environ.get("CI") != "true", reason="no chromium on PATH")
LAPTOP = {"width": 1366, "height": 657}


@pytest.fixture(scope="module")
def browser():
    with browser_page() as opened:
        yield opened


@pytest.fixture(scope="module")
def dirty(tmp_path_factory):
    """An embryo with missed and false nuclei."""
    folder, random = tmp_path_factory.mktemp("dirty"), np.random.default_rng(0)
    nuclei = simulated().nuclei[["t", "label", "z_um", "y_um", "x_um", "volume_um3"]]
    false = nuclei.sample(12, random_state=1).assign(label=np.arange(12) + 5000, x_um=lambda rows: rows["x_um"] + 25)
    write_table(folder / "nuclei.csv", pd.concat([nuclei[random.random(len(nuclei)) > 0.01], false]))
    morula.track_nuclei(folder / "nuclei.csv", folder / "out", interval=15)
    morula.write_report(folder / "out")
    return morula.open_results(folder / "out")


@pytest.fixture
def page(browser, dirty):
    page, faults = browser
    faults.clear()
    page.set_viewport_size(LAPTOP)
    page.goto((dirty.path / "report.html").as_uri())
    page.locator("#explorer").evaluate("explorer => explorer.scrollIntoView()")
    yield page
    assert not faults


def chosen(page):
    return page.inner_text("#details h3")


def find(page, name):
    page.click("#find")
    page.keyboard.press("Control+a")
    page.keyboard.type(name)
    page.keyboard.press("Enter")


def name(results, track):
    """As `nuclei.csv` has it."""
    return results.nuclei().groupby("track")["name"].first()[track]


def middle_track(results):
    tracks = results.lineage().tracks
    return tracks.index[tracks["divides"] & (tracks["parent_track"] > 0)][0]


def test_every_doubt_is_marked_and_its_row_leads_to_its_cell(page, dirty):
    review, tracks = dirty.review(), dirty.lineage().nuclei.set_index(["t", "label"])["track"]
    assert {"gap", "split"} <= set(review["kind"])
    marks = page.evaluate("""() => {
      const pen = CanvasRenderingContext2D.prototype, calls = [];
      const arc = pen.arc;
      pen.arc = function (x, y, ...rest) {
        if (this.canvas.id === "tree-canvas") calls.push([x, y]);
        arc.call(this, x, y, ...rest);
      };
      document.getElementById("zoom-reset").click();
      return calls;
    }""")
    box = page.locator("#tree-canvas").bounding_box()
    assert len(marks) == len(review)
    assert all(0 < x < box["width"] and 0 < y < box["height"] for x, y in marks)

    gap = int((review["kind"] == "gap").argmax())
    page.click(f"tr:has(a[href='#doubt-{gap}']) td:last-child")
    assert review["reason"][gap] in page.inner_text("#details")
    assert chosen(page) == name(dirty, tracks[review["other_t"][gap], review["other_label"][gap]])
    assert 0 <= page.locator("#tree-canvas").bounding_box()["y"] < LAPTOP["height"] / 2
    page.keyboard.press("Escape")
    for number, reason in enumerate(review["reason"], 1):
        page.keyboard.press("n")
        assert f"Doubt {number} of {len(review)}, frame {review['t'][number - 1]}: {reason}" in page.inner_text(
            "#details"
        )
    page.keyboard.press("Escape")
    page.click("#tree-canvas", position=dict(zip("xy", marks[gap], strict=True)))
    assert review["reason"][gap] in page.inner_text("#details")


@pytest.mark.parametrize("divisions", [5, LISTED + 5])
def test_a_table_that_is_cut_short_says_so_and_keeps_every_division(divisions):
    kinds = ["gap"] * 2 * LISTED + ["division"] * divisions
    review = pd.DataFrame({"t": 1, "label": 2, "doubt": 0.3, "kind": kinds, "reason": kinds})
    table = doubt_table(review, linked=True)
    assert (table.rows["Why"] == "division").sum() == divisions
    assert f"cut short: {len(review) - len(table.rows)} of {len(review)}" in table.caption
    assert table.links[-1] == f"doubt-{len(review) - 1}"
    assert "cut short" not in doubt_table(review[:LISTED], linked=True).caption


def test_a_cell_is_found_by_name_and_links_to_its_relatives(page, dirty):
    tracks, track = dirty.lineage().tracks, middle_track(dirty)
    mother = tracks["parent_track"][track]
    (sister,) = tracks.index[tracks["parent_track"] == mother].drop(track)
    find(page, "no such cell")
    assert page.inner_text("#not-found") == "No cell has this name."
    relatives = [mother, sister, *tracks.index[tracks["parent_track"] == track]]
    for place, (relative, typed) in enumerate(zip(relatives, [str, str.lower, str.upper, " {} ".format], strict=True)):
        find(page, typed(name(dirty, track)))
        assert chosen(page) == name(dirty, track)
        page.locator("#relatives a").nth(place).click()
        assert chosen(page) == name(dirty, relative)


@pytest.mark.parametrize(
    "clicked",
    ["#zoom-in", "#time", "#relatives dt", "#set-fate button", "#keys", "#traces canvas", "#colouring", "nav b"],
)
def test_the_keys_work_after_any_click(page, dirty, clicked):
    find(page, name(dirty, track := middle_track(dirty)))
    page.locator(clicked).first.click()
    if clicked == "#colouring":
        page.select_option(clicked, label="Doubt")
    page.keyboard.press("ArrowLeft")
    assert chosen(page) == name(dirty, dirty.lineage().tracks["parent_track"][track])
    assert "mother" in page.inner_text("#keys")
    page.evaluate("localStorage.clear()")


def test_all_parts_fit_a_laptop_together_and_do_not_move(page, dirty):
    before = page.locator("#tree-canvas").bounding_box()
    find(page, name(dirty, middle_track(dirty)))
    assert page.locator("#tree-canvas").bounding_box() == before
    menu = page.locator("nav").bounding_box()["height"]
    for part in ("#colouring", "#tree-canvas", "#embryo-canvas", "#details", "#set-fate", "#traces", "#keys"):
        box = page.locator(part).bounding_box()
        assert menu <= box["y"] <= box["y"] + box["height"] <= LAPTOP["height"], part
    assert before["height"] > 300
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_on_a_tablet_the_facts_stay_beside_the_tree(page, dirty):
    page.set_viewport_size({"width": 768, "height": 1024})
    find(page, name(dirty, middle_track(dirty)))
    tree, facts = (page.locator(part).bounding_box() for part in ("#tree-canvas", "#details"))
    assert tree["x"] + tree["width"] <= facts["x"] and abs(tree["y"] - facts["y"]) < 20
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("picture", ["#tree-canvas", "#embryo-canvas", "#traces canvas"])
def test_the_page_scrolls_over_every_picture(page, dirty, picture):
    find(page, name(dirty, middle_track(dirty)))
    page.click("#zoom-in")
    touch = page.context.new_cdp_session(page)
    for way in ("wheel", "touch"):
        for step in (-60, 60):
            box, top = page.locator(picture).first.bounding_box(), page.evaluate("scrollY")
            x, y = box["x"] + box["width"] / 2, box["y"] + 10
            if way == "wheel":
                page.mouse.move(x, y)
                page.mouse.wheel(0, step)
            else:
                touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})
                for share in (0.3, 0.6, 1):
                    moved = [{"x": x, "y": y - share * step}]
                    touch.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": moved})
                touch.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
            page.wait_for_function(f"(scrollY - {top}) / {step} > 0.3")
    assert page.get_attribute("#tree-canvas", "data-zoom") == "2.00"


def test_every_colour_and_line_has_a_key(page, dirty):
    page.select_option("#colouring", label="Cycle length (h)")
    assert "not known" in page.inner_text("#legend")
    page.select_option("#colouring", label="Founder cell")
    assert "not known" not in page.inner_text("#legend") and name(dirty, 2) in page.inner_text("#legend")
    assert all(mark in page.inner_text("#marks") for mark in ("chosen", "faded", "frame shown", "missing"))
    find(page, name(dirty, middle_track(dirty)))
    assert all(line in page.inner_text("#trace-key") for line in ("ancestors", "chosen cell", "descendants"))


def test_the_image_rings_the_chosen_cell_s_outline(page, tmp_path):
    write_movie(tmp_path, range(2))
    morula.track_nuclei(tmp_path / "truth", tmp_path / "out")
    page.goto(morula.write_report(tmp_path / "out").as_uri())
    page.click("#show-image")
    assert "outlines, by founder cell" in page.inner_text("#view-key")
    with Image.open(tmp_path / "out" / "overlay.gif") as movie:
        movie.seek(1)
        frame = np.array(movie.convert("RGB")) / 255
    for track in (2, 3, 4):
        find(page, name(morula.open_results(tmp_path / "out"), track))
        address = page.locator("#mark-canvas").evaluate("canvas => canvas.toDataURL()")
        ring = picture_of(address)[..., 3] > 0
        outline = np.abs(frame - to_rgb(CLONE_COLOURS[track - 1])).max(2) < 0.01
        assert np.abs(middle(ring) - middle(outline)).max() < 0.02


def middle(marked):
    """From the picture's middle, in its shorter side."""
    places = np.argwhere(marked)
    return (places.min(0) + places.max(0) - marked.shape) / 2 / min(marked.shape)
