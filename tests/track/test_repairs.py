import numpy as np
import pandas as pd
import pytest

from morula.errors import MorulaError
from morula.lineage import POSITION
from morula.track import Tracker, accepting, fixing, track
from tests import embryos
from tests.embryos import at, links, steady, tumbling


def statuses(tracking):
    unusual = tracking.lineage.nuclei.query("status != 'ok'")
    return dict(zip(zip(unusual.t, unusual.label, strict=True), unusual.status, strict=True))


def test_a_clean_movie_needs_no_review():
    tracking = track(tumbling(embryos.two_divisions_at_once()))
    assert tracking.review.empty
    assert tracking.lineage.nuclei.link_probability.min() > 0.98


def test_a_missed_nucleus_is_offered_where_it_was():
    whole = tumbling(steady())
    tracking = track(embryos.missed(whole, [5], 2))
    assert statuses(tracking) == {(6, 2): "after_gap"}
    [row] = tracking.review.to_dict("records")
    assert (row["t"], row["fix"], row["other_t"], row["other_label"]) == (5, "add", 4, 2)
    assert np.linalg.norm(whole.loc[at(whole, 5, 2), POSITION] - [row[axis] for axis in POSITION]) < 3


@pytest.mark.parametrize("frames", [[5], [4, 5, 6]])
def test_a_split_nucleus_is_no_division(frames):
    nuclei = embryos.split(steady(), frames, 3)
    tracking = track(nuclei)
    assert links(tracking.lineage.nuclei) == links(nuclei)
    assert statuses(tracking) == {(t, 203): "split" for t in frames}
    fixes = tracking.review.query("fix == 'merge'")[["t", "label", "other_label"]]
    assert fixes.to_numpy().tolist() == [[t, 203, 3] for t in frames]


@pytest.mark.parametrize("frames", [[5], [4, 5, 6]])
def test_a_merged_pair_keeps_both_tracks(frames):
    tracking = track(embryos.merged_pair(frames))
    found = tracking.lineage.nuclei
    assert (found[~at(found, frames, 1)].groupby("label").track.nunique() == 1).all()
    assert [key for key, status in statuses(tracking).items() if status == "merged"] == [(t, 1) for t in frames]
    assert tracking.review.query("fix == 'split'").t.tolist() == frames


def test_polar_bodies_and_debris_are_not_cells():
    nuclei = embryos.with_speck(tumbling(embryos.with_speck(steady(), (0, 0, 50))), (0, 200, 0), label=301)
    lineage = track(nuclei).lineage
    assert set(lineage.nuclei.query("label == 300").status) == {"polar_body"}
    assert set(lineage.nuclei.label[lineage.is_cell]) == set(range(1, 13))
    assert links(lineage.nuclei[lineage.is_cell]) == links(steady())


def test_a_polar_body_stays_one_when_the_nuclei_have_become_small():
    nuclei = steady(frames=20)
    nuclei["volume_um3"] *= 0.2 ** (nuclei.t / 19)
    lineage = track(embryos.with_speck(nuclei, (0, 0, 50))).lineage
    assert set(lineage.nuclei.label[lineage.is_cell]) == set(range(1, 13))


def test_a_cell_that_shrinks_away_has_died():
    nuclei = steady()
    nuclei.loc[at(nuclei, [4, 5], 2), "volume_um3"] *= [0.6, 0.35]
    tracking = track(nuclei[~at(nuclei, range(6, 12), 2)])
    assert statuses(tracking) == {(5, 2): "death"}
    assert tracking.review.kind.tolist() == ["end"]


def test_a_neighbouring_embryo_is_set_aside():
    ours, neighbour = embryos.simulated(seed=1, frames=20, start_cells=16), embryos.simulated(seed=2, frames=20)
    neighbour = neighbour.assign(x_um=neighbour.x_um + 95, label=neighbour.label + 100)
    neighbour["true_label"] += 100 * (neighbour.true_label > 0)
    for embryo, wanted in (None, ours), (2, neighbour):
        tracking = track(pd.concat([ours, neighbour]), embryo=embryo)
        assert links(tracking.lineage.nuclei) == links(wanted)
        assert (tracking.lineage.nuclei.status != "other_embryo").sum() == len(wanted)
        assert f"Embryo {embryo or 1} was tracked" in tracking.notes[0]
    with pytest.raises(MorulaError, match="no embryo 2"):
        track(ours, embryo=2)


@pytest.fixture(scope="module")
def messy():
    nuclei = embryos.split(embryos.missed(embryos.merged_pair(), [3], 4), [8], 5)
    nuclei = embryos.with_speck(embryos.with_speck(nuclei, (0, 0, 50)), (0, 200, 0), [2, 3], label=301)
    nuclei = nuclei[~at(nuclei, range(7, 12), 6) & ~at(nuclei, range(6), 7)].copy()
    nuclei[POSITION] += np.random.default_rng(1).normal(0, 3, (len(nuclei), 3)) * (nuclei.t > 8).to_numpy()[:, None]
    return nuclei, track(nuclei)


def test_review_is_ordered_and_explained(messy):
    review = messy[1].review
    assert review.doubt.is_monotonic_decreasing
    assert review.reason.str.fullmatch(r"[A-Z].*\.").all()
    assert {"start", "end", "gap", "merged", "split", "polar_body"} <= set(review.kind)


def test_accepting_a_row_removes_it_and_changes_no_link(messy):
    nuclei, tracking = messy
    for row in tracking.review.query("kind != 'debris'").to_dict("records"):
        after = Tracker(nuclei, tracking).update(nuclei, accepting(row, tracking.lineage))
        assert after.review.query(f"t == {row['t']} and label == {row['label']} and kind == '{row['kind']}'").empty
        assert links(after.lineage.nuclei) == links(tracking.lineage.nuclei)


def test_a_fix_makes_the_runner_up_link():
    nuclei = steady(jitter=4.5).drop(columns="volume_um3")
    tracking = track(nuclei)
    rows = tracking.review.query("fix == 'link'").to_dict("records")
    assert rows
    for row in rows[:5]:
        after = Tracker(nuclei, tracking).update(nuclei, fixing(row))
        assert links(after.lineage.nuclei)[row["t"], row["label"]] == (row["other_t"], row["other_label"])


def test_a_plate_that_falls_apart_twice_divides_once():
    nuclei = embryos.split(embryos.dividing(steady(), 7, 3), [4, 6], 3)
    tracking = track(nuclei)
    assert links(tracking.lineage.nuclei) == links(nuclei)
    assert statuses(tracking) == {(4, 203): "split", (6, 203): "split"}


def test_a_missed_mother_still_has_her_daughters():
    nuclei = embryos.dividing(steady(), 7, 3)
    found = links(track(nuclei[~at(nuclei, 6, 3)]).lineage.nuclei)
    assert found[7, 3] == found[7, 103] == (5, 3)


def test_the_expected_number_of_wrong_links_is_about_right():
    nuclei = steady(cells=30, frames=20, jitter=5.5).drop(columns="volume_um3")
    found = track(nuclei).lineage.nuclei.dropna(subset="parent_label")
    wrong = found.parent_label != found.label
    assert wrong.sum() >= 10
    assert 0.5 < (1 - found.link_probability).sum() / wrong.sum() < 2
