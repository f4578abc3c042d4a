import os

import pytest

import morula
from morula.lineage import KEY, PARENT, Lineage
from morula.lineage.names import with_names
from morula.pipeline.fates import read_fates
from morula.tables import write_table
from tests.analyse.cases import simulated
from tests.movies import renumber, write_movie
from tests.report.browser import CHROMIUM, browser_page

pytestmark = pytest.mark.skipif(not CHROMIUM and os.environ.get("CI") != "true", reason="no chromium on PATH")
NAME = "</script><img src=x onerror=alert(1)>$β$"


@pytest.fixture(scope="module")
def browser():
    with browser_page() as opened:
        yield opened


@pytest.fixture
def page(browser):
    page, faults = browser
    faults.clear()
    yield page
    assert not faults


def report_on(folder, nuclei, **options):
    write_table(folder / "embryo.csv", nuclei)
    return morula.write_report(folder / "embryo.csv", folder / "out", **options).as_uri()


def picture(page, name):
    return page.locator(f"#{name}-canvas").evaluate("canvas => canvas.toDataURL()")


def click_a_cell(page):
    for y in range(100, 300, 12):
        page.click("#tree-canvas", position={"x": 400, "y": y})
        if page.inner_text("#details h3") != "Click a cell":
            return page.inner_text("#details h3")
    raise AssertionError("no cell could be clicked")


def test_zoom_recolour_click_and_slide(page, tmp_path):
    page.goto(report_on(tmp_path, simulated().nuclei.rename(columns={"Cdx2_mean": f"{NAME}_mean"}), interval=15))
    assert page.evaluate("[...document.querySelectorAll('figure img')].every(image => image.naturalWidth > 0)")
    whole = picture(page, "tree")
    page.hover("#tree-canvas")
    page.keyboard.down("Control")
    page.mouse.wheel(0, -300)
    page.keyboard.up("Control")
    page.wait_for_selector("#tree-canvas:not([data-zoom='1.00'])")
    page.click("#zoom-in")
    assert picture(page, "tree") != whole
    page.click("#zoom-reset")
    assert picture(page, "tree") == whole

    names, seen = page.locator("#colouring option").all_text_contents(), set()
    assert {"Fate", "Cycle length (h)", "Nuclear volume (µm³)", f"{NAME} mean (counts)", f"{NAME} class"} <= set(names)
    for name in names:
        page.select_option("#colouring", label=name)
        seen.add(picture(page, "tree"))
    assert len(seen) == len(names)

    chosen = click_a_cell(page)
    assert f"{NAME} mean (counts)" in page.locator("#traces h4").all_text_contents()
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#details h3") != chosen

    before = picture(page, "embryo")
    page.fill("#time", "0")
    assert page.inner_text("#now") == "8 cells at 0.00 h, frame 0"
    first = picture(page, "embryo")
    page.drag_and_drop("#embryo-canvas", "#details")
    assert len({before, first, picture(page, "embryo")}) == 3


def test_a_fate_is_set_by_hand_in_a_tree_without_positions(page, tmp_path):
    page.goto(report_on(tmp_path, simulated(frames=30).nuclei[[*KEY, *PARENT]]))
    assert page.is_hidden("#space")
    name = click_a_cell(page)
    page.click("#set-fate button:text('ICM')")
    with page.expect_download() as download:
        page.click("#save-fates")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    ((nucleus, fate),) = read_fates(tmp_path / "embryo.csv", simulated(frames=30))[0].overrides.items()
    named = with_names(Lineage(simulated(frames=30).nuclei[[*KEY, *PARENT]]))
    assert (named.set_index(KEY)["name"][nucleus], fate) == (name, "ICM")


def test_the_page_alone_shows_the_movie_and_the_doubts(page, tmp_path):
    write_movie(tmp_path, range(2))
    morula.track_nuclei(tmp_path / "truth", tmp_path / "out")
    (tmp_path / "out" / "review.csv").write_text(
        "t,label,doubt,reason\n1,3,0.4,Two links fit.\n1,0,0.3,One is missing.\n"
    )
    page.goto(morula.write_report(tmp_path / "out").rename(tmp_path / "alone.html").as_uri())
    assert "One is missing." in page.inner_text("table")
    plain = picture(page, "tree")
    page.select_option("#colouring", label="Doubt")
    assert picture(page, "tree") != plain
    page.click("#show-image")
    assert page.locator("#movie").evaluate("async image => (await image.decode(), image.naturalWidth)") == 400


def test_fates_saved_from_an_older_page_find_their_cells(page, tmp_path):
    write_movie(tmp_path, range(2))
    out = tmp_path / "out"
    morula.track_nuclei(tmp_path / "truth", out)
    (out / "fates.csv").write_text("t,label,fate\n1,2,TE\n")
    page.goto(morula.write_report(out, movie=False).as_uri())
    before = morula.open_results(out).nuclei()
    name = click_a_cell(page)
    page.click("#set-fate button:text('ICM')")
    with page.expect_download() as download:
        page.click("#save-fates")
    renumber(tmp_path / "truth")
    morula.track_nuclei(tmp_path / "truth", out)
    download.value.save_as(out / "fates.csv")
    clicked = before.loc[before["name"] == name, "label"].iloc[0]
    found, _ = read_fates(out, morula.open_results(out).lineage())
    assert found.overrides == {(1, 9 - 2): "TE", (0, 9 - clicked): "ICM"}


def save(page, path):
    with page.expect_download() as download:
        page.click("#save-fates")
    download.value.save_as(path)


def test_a_fate_that_was_deleted_from_the_file_does_not_come_back(page, tmp_path):
    nuclei = simulated(frames=30).nuclei[[*KEY, *PARENT]]
    page.goto(report_on(tmp_path, nuclei))
    click_a_cell(page)
    page.click("#set-fate button:text('TE')")
    save(page, tmp_path / "embryo.fates.csv")
    page.goto(report_on(tmp_path, nuclei))
    (tmp_path / "embryo.fates.csv").unlink()
    page.goto(report_on(tmp_path, nuclei))
    assert page.is_hidden("#save")


def test_fates_show_at_once_outlast_a_reload_and_can_be_taken_back(page, tmp_path):
    truth = simulated(frames=30)
    (tmp_path / "embryo.fates.csv").write_text('t,label,fate,why\n999,1,TE,"=1+1, a slip"\n')
    page.goto(report_on(tmp_path, truth.nuclei[[*KEY, *PARENT]]))
    chosen = click_a_cell(page)
    plain = picture(page, "tree")
    page.click("#set-fate button:text('TE')")
    first = picture(page, "tree")
    assert first != plain
    assert "TE (set by hand)" in page.inner_text("#details")
    page.click("#set-fate button:text('exclude')")
    assert picture(page, "tree") != first
    page.click("#undo-fate")
    assert picture(page, "tree") == first
    save(page, tmp_path / "embryo.fates.csv")

    page.reload()
    click_a_cell(page)
    assert picture(page, "tree") == first
    page.keyboard.press("ArrowDown")
    page.click("#set-fate button:text('exclude')")
    save(page, tmp_path / "embryo.fates (1).csv")
    saved = read_fates(tmp_path / "embryo.csv", truth)[0]
    assert list(saved.overrides.values()) == ["TE", "exclude"]
    assert saved.rows["why"].dropna().tolist() == ["=1+1, a slip"]

    page.goto(report_on(tmp_path, truth.nuclei[[*KEY, *PARENT]]))
    assert page.is_hidden("#save")
    assert "excluded." in (tmp_path / "out" / "figures" / "tree.svg").read_text()
    click_a_cell(page)
    for _ in range(16):
        page.keyboard.press("ArrowUp")
    for _ in range(16):
        if chosen != page.inner_text("#details h3"):
            page.keyboard.press("ArrowDown")
    page.click("#clear-fate")
    save(page, tmp_path / "embryo.fates (2).csv")
    assert list(read_fates(tmp_path / "embryo.csv", truth)[0].overrides.values()) == ["exclude"]
