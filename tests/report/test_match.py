"""From a stained stack's images to the page in which its matches are checked."""

import os

import numpy as np
import pytest
from scipy.spatial import KDTree

import morula
from morula.errors import MorulaError
from morula.images import write_labels
from morula.lineage import POSITION
from morula.pipeline.stained.pictures import match_check
from tests.match.fixation import Fixation
from tests.match.stained import CONFOCAL, fixed, write_filmed, write_stained_stack
from tests.report.browser import CHROMIUM, browser_page, picture_of

NAME = "</script><img src=x onerror=alert(1)>"
STAINED = fixed(1, Fixation(jitter_um=1.2))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_filmed(folder := tmp_path_factory.mktemp("stained"))
    labels = write_stained_stack(folder / "fixed.ome.tif", STAINED)
    write_labels(folder / "fixed-labels.tif", labels, CONFOCAL.voxel_size)
    morula.run(folder / "images", folder / "out", labels=folder / "truth", interval=15)
    return folder


def test_a_stack_is_segmented_matched_and_measured(folder):
    (match,) = morula.match_stained(folder / "out", folder / "fixed.ome.tif").matches
    found = match.table()
    truth = STAINED.iloc[KDTree(STAINED[POSITION] + CONFOCAL.centre_um).query(found[POSITION])[1]]
    assert match.embryo.found >= 0.85 * len(match.embryo.live)
    assert (found["label"].fillna(0).to_numpy() == truth["truth"].fillna(0)).mean() >= 0.9
    assert ((found["Cdx2_positive"] > 0.5).to_numpy() == (truth["Cdx2"] > 40)).mean() >= 0.95
    bright = found[found["Cdx2_positive"] > 0.5]
    fading = {name: np.polyfit(bright["z_um"], np.log(bright[name]), 1)[0] for name in ("Cdx2_mean", "Cdx2_net")}
    assert abs(fading["Cdx2_net"]) < 0.4 / CONFOCAL.fading_um < -fading["Cdx2_mean"]

    planes = match_check(morula.open_results(folder / "out")).planes
    movie, stack = (
        np.array([picture_of(plane)[..., 0] for plane in each]) for each in (planes.movie, planes.stack["Nuclei"])
    )
    assert np.corrcoef(movie.ravel(), stack.ravel())[0, 1] > 0.6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stains": {"Sox2": 3}}, "no channel 3. Choose with `stains={'Sox2': 'CHANNEL'}`"),
        ({"channel": "Hoechst"}, "no channel Hoechst"),
        ({"voxel_size": (0, 1, 1)}, "voxel size"),
    ],
)
def test_a_mistake_about_the_stack_is_named(folder, options, message):
    with pytest.raises(MorulaError, match=message):
        morula.match_stained(folder / "out", folder / "fixed.ome.tif", **options)


@pytest.mark.skipif(not CHROMIUM and os.environ.get("CI") != "true", reason="no chromium on PATH")
def test_a_match_is_checked_changed_and_taken_back_in_the_page(folder):
    out, options = folder / "out", {"labels": folder / "fixed-labels.tif", "stains": {NAME: "Cdx2"}}
    summary = morula.match_stained(out, folder / "fixed.ome.tif", **options)
    before = summary.matches[0].table().set_index("stained_label")

    def picture(name):
        return page.locator(f"#match-{name}").evaluate("canvas => canvas.toDataURL()")

    def redraws(name, action):
        page.wait_for_timeout(300)
        old = picture(name)
        action()
        page.wait_for_function(f"old => document.getElementById('match-{name}').toDataURL() !== old", arg=old)

    def save(name):
        with page.expect_download() as download:
            page.click("#match-save")
        download.value.save_as(out / name)
        page.goto(morula.write_report(out, movie=False).as_uri())
        assert page.is_hidden("#match-unsaved")
        return morula.match_stained(out).matches[0].table().set_index("stained_label")

    with browser_page() as (page, faults):
        page.goto(summary.report.as_uri())
        label = int(page.inner_text("#match-title").split()[-1].strip("?"))
        assert before["probability"][label] == before["probability"].min()
        redraws("stack", lambda: page.select_option("#match-channel", NAME))
        redraws("movie", lambda: page.locator("#match-depth").press("End"))
        other = page.locator("#match-options button[aria-pressed=false]:not([value=none])").first
        wanted = int(other.get_attribute("value"))
        redraws("stack", other.click)
        page.reload()
        assert "1 change is" in page.inner_text("#match-unsaved")
        after = save("match-changes.csv")
        assert after.loc[label, ["label", "probability", "by_hand"]].tolist() == [wanted, 1, True]

        page.select_option("#match-list", label=f"{label}: set by hand")
        page.click("#match-tree")
        names = morula.open_results(out).nuclei().groupby("track")["name"].first()
        assert page.inner_text("#details h3") == names[after["track"][label]]
        assert "Probability of the match" in page.inner_text("#details")
        page.click("#match-clear")
        assert save("match-changes (1).csv").equals(before)
    assert not faults
