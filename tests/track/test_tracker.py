from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.tracking_speed import jostling
from morula.errors import MorulaError
from morula.lineage import Pin
from morula.track import Tracker, check_pin, track
from morula.track.pins import Decisions
from tests import embryos
from tests.embryos import at, links, steady, tumbling
from tests.lineages import link_set

DAMAGE = {
    "missed": lambda nuclei: embryos.missed(nuclei, [5], 2),
    "split": lambda nuclei: embryos.split(nuclei, [5], 2),
    "daughter missed": lambda nuclei: nuclei[~at(nuclei, 6, 103)],
    "empty frame": lambda nuclei: nuclei[nuclei.t != 3],
    "empty first frame": lambda nuclei: nuclei[nuclei.t != 0],
    "one nucleus left": lambda nuclei: nuclei[(nuclei.t != 3) | (nuclei.label == 1)],
    "nothing left": lambda nuclei: nuclei[:0],
}


@cache
def tracked():
    nuclei = tumbling(embryos.two_divisions_at_once())
    return nuclei, track(nuclei)


@pytest.mark.parametrize("name", DAMAGE)
def test_repairing_the_labels_repairs_the_lineage(name):
    nuclei, _ = tracked()
    damaged = DAMAGE[name](nuclei)
    after = Tracker(damaged, track(damaged)).update(nuclei)
    assert links(after.lineage.nuclei) == links(nuclei)
    assert after.review.empty and set(after.lineage.nuclei.status) == {"ok"}


@pytest.mark.parametrize("name", DAMAGE)
def test_undoing_an_edit(name):
    nuclei, tracking = tracked()
    tracker = Tracker(nuclei, tracking)
    assert links(tracker.update(DAMAGE[name](nuclei)).lineage.nuclei) != links(nuclei) or name == "split"
    assert links(tracker.update(nuclei).lineage.nuclei) == links(nuclei)


def test_no_edit_changes_nothing():
    nuclei = steady(jitter=4.5)
    before = track(nuclei)
    after = Tracker(nuclei, before).update(nuclei.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(after.lineage.nuclei, before.lineage.nuclei)
    pd.testing.assert_frame_equal(after.review, before.review)
    pd.testing.assert_frame_equal(after.transforms, before.transforms)


def test_an_edit_leaves_other_links_alone():
    nuclei = steady(cells=20, frames=30, jitter=3)
    before = track(nuclei)
    after = Tracker(nuclei, before).update(nuclei, [Pin("spurious", ((15, 1),))])
    changed = links(before.lineage.nuclei).items() ^ links(after.lineage.nuclei).items()
    assert {child for child, _ in changed} == {(15, 1), (16, 1)}
    far = "t < 13 or t > 17"
    pd.testing.assert_frame_equal(after.lineage.nuclei.query(far), before.lineage.nuclei.query(far))


def test_one_link_settles_a_turn_that_symmetry_leaves_open():
    ring = pd.DataFrame({"label": [1, 2, 3, 4], "z_um": 0.0, "y_um": [20.0, 0, -20, 0], "x_um": [0.0, 30, 0, -30]})
    nuclei = pd.concat([ring.assign(t=t) for t in range(4)])
    pins = [Pin("link", ((1, 1), (2, 3))), Pin("link", ((1, 2), (2, 4)))]
    found = links(Tracker(nuclei, track(nuclei)).update(nuclei, pins).lineage.nuclei)
    assert found[2, 1] == (1, 3) and found[2, 2] == (1, 4) and found[3, 1] == (2, 1)


def test_a_mother_alone_is_given_daughters():
    nuclei = embryos.dividing(steady(), 6, 3, axis=(0, 0, 0.2))
    nuclei = nuclei[~at(nuclei, range(7, 12), 103)]
    assert (6, 103) not in links(track(nuclei).lineage.nuclei)
    assert links(track(nuclei, pins=[Pin("division", ((5, 3),))]).lineage.nuclei) == links(nuclei)


def test_the_later_of_two_pins_wins():
    nuclei, _ = tracked()
    link, false = Pin("link", ((2, 1), (3, 2))), Pin("spurious", ((3, 2),))
    assert links(track(nuclei, pins=[false, link]).lineage.nuclei)[3, 2] == (2, 1)
    assert (3, 2) not in links(track(nuclei, pins=[link, false]).lineage.nuclei)


def test_a_pin_on_a_vanished_nucleus_is_skipped_and_named():
    nuclei, _ = tracked()
    pin = Pin("link", ((2, 1), (3, 77)))
    tracking = track(nuclei, pins=[pin])
    assert links(tracking.lineage.nuclei) == links(nuclei)
    assert "frame 3 has no nucleus 77" in tracking.notes[0]
    with pytest.raises(MorulaError, match="frame 3 has no nucleus 77"):
        check_pin(pin, nuclei)
    with pytest.raises(MorulaError, match="later frame"):
        check_pin(Pin("link", ((3, 1), (3, 2))), nuclei)
    with pytest.raises(MorulaError, match="no frame follows"):
        check_pin(Pin("division", ((11, 1),)), nuclei)


def test_the_latest_word_on_a_track_s_nature_stands():
    nuclei, tracking = tracked()
    polar, cell = Pin("polar_body", ((3, 1),)), Pin("cell", ((5, 1),))
    for pins, status in ([polar, cell], "ok"), ([polar, cell, polar], "polar_body"):
        assert set(Tracker(nuclei, tracking).update(nuclei, pins).lineage.nuclei.query("label == 1").status) == {status}


nucleus = st.tuples(st.sampled_from([0, 4, 5, 6, 11]), st.integers(2, 4))
pins = st.one_of(
    st.builds(Pin, st.sampled_from(["division", "death", "spurious", "polar_body", "cell"]), st.tuples(nucleus)),
    st.builds(Pin, st.sampled_from(["link", "unlink"]), st.tuples(nucleus, nucleus).map(sorted).map(tuple)),
    st.builds(Pin, st.just("division"), st.tuples(nucleus, nucleus, nucleus).map(sorted).map(tuple)),
)


@given(st.lists(pins, min_size=1, max_size=10), st.booleans())
def test_any_pins_are_kept(pins, afresh):
    nuclei, tracking = tracked()
    if afresh:
        lineage = track(nuclei, pins=pins).lineage
    else:
        tracker = Tracker(nuclei, tracking)
        tracker.update(nuclei, pins[: len(pins) // 2])
        lineage = tracker.update(nuclei, pins).lineage
    found, status = links(lineage.nuclei), lineage.nuclei.set_index(["t", "label"]).status
    decisions = Decisions.of(pins, set(lineage.index))
    assert decisions.parent.items() <= found.items()
    assert not any(found.get(child) == parent for parent, child in decisions.unlinked)
    assert not any(end == "death" and key in found.values() for key, end in decisions.ending.items())
    for key, nature in decisions.nature.items():
        assert (status[key] == "spurious") == (nature == "spurious")
        assert nature != "spurious" or key not in [*found, *found.values()]


def test_edits_in_a_crowd_are_followed_as_a_whole_tracking_would():
    nuclei = jostling(8, 200)
    tracker, chosen = Tracker(nuclei, track(nuclei)), nuclei.index[(nuclei["t"] == 4) & (nuclei["label"] % 90 == 1)]
    for table in nuclei.drop(chosen), nuclei:
        assert link_set(tracker.update(table).lineage) == link_set(track(table).lineage)


def test_taking_back_a_link_in_a_crowd_takes_back_the_turn_that_it_forced():
    """Half a turn makes this cloud look nearly the same, and two wrong links choose it."""
    half = jostling(1, 360).query("x_um > 5").head(60).assign(label=np.arange(60) + 1)
    other = half.assign(label=half["label"] + 60, x_um=-half["x_um"], y_um=-half["y_um"])
    nuclei = pd.concat([part.assign(t=t) for t in range(4) for part in (half, other)], ignore_index=True)
    nuclei[["x_um", "y_um", "z_um"]] += np.random.default_rng(0).normal(0, 0.7, (len(nuclei), 3))
    tracker = Tracker(nuclei, before := track(nuclei))
    pins = [Pin("link", ((1, label), (2, label + 60))) for label in (20, 40)]
    assert tracker.update(nuclei, pins).transforms["turn_deg"].max() > 170
    assert link_set(tracker.update(nuclei).lineage) == link_set(before.lineage)
