"""Polar bodies as real images have them: beside a mitosis, with a halo, lost for a while, or not very small."""

import numpy as np
import pandas as pd

from morula.lineage import POSITION
from morula.track import accepting, fixing, track
from tests import embryos
from tests.embryos import at, dividing, links, steady, with_speck

EDGE = (0, 0, 55)


def cell_labels(tracking):
    return set(tracking.lineage.nuclei.label[tracking.lineage.is_cell])


def test_a_speck_that_shows_beside_a_mitosis_is_no_daughter():
    nuclei = steady(frames=24, jitter=0.3)
    place = nuclei.loc[at(nuclei, 6, 3), POSITION].to_numpy()[0]
    nuclei.loc[at(nuclei, range(6, 24), 3), "x_um"] += 9
    nuclei.loc[at(nuclei, 6, 3), "volume_um3"] *= 0.4
    nuclei = with_speck(nuclei, place - (0, 0, 11), range(6, 24))
    nuclei.loc[at(nuclei, 6, 300), "volume_um3"] = 550
    tracking = track(nuclei)
    assert cell_labels(tracking) == set(range(1, 13))
    assert not (tracking.lineage.child_counts == 2).any()


def test_a_small_daughter_of_a_short_movie_is_one():
    nuclei = dividing(steady(frames=24, jitter=0.3), 6, 3)
    nuclei.loc[nuclei.label.isin([3, 103]) & (nuclei.t >= 6), "volume_um3"] *= 0.6
    assert links(track(nuclei).lineage.nuclei) == links(nuclei)


def test_a_halo_is_no_cell():
    nuclei = with_speck(with_speck(steady(frames=24), EDGE), np.add(EDGE, (0, 11, 0)), range(5, 24), label=301)
    nuclei.loc[nuclei.label == 301, "volume_um3"] = 900
    tracking = track(nuclei)
    assert cell_labels(tracking) == set(range(1, 13))
    assert sorted(tracking.review.kind) == ["debris", "polar_body"]


def test_a_polar_body_that_is_found_again_among_smaller_nuclei():
    nuclei = steady(frames=40, jitter=0.3)
    nuclei["volume_um3"] *= 0.12 ** (nuclei.t / 39)
    found = track(with_speck(nuclei, EDGE, [*range(20), *range(28, 40)])).lineage.nuclei
    assert set(found.status[found.label == 300]) == {"polar_body"}


def test_what_sits_out_two_rounds_is_no_cell_or_a_doubt():
    nuclei = embryos.simulated(seed=1, frames=90, polar_bodies=1)
    body = nuclei.groupby("t").volume_um3.idxmin()
    first = nuclei.volume_um3[nuclei.t == 0].median()
    nuclei.loc[body, "volume_um3"] = 0.36 * first
    assert (track(nuclei).lineage.nuclei.status == "polar_body").sum() == 90

    positions = nuclei.drop(columns="volume_um3")
    tracking = track(positions)
    (doubt,) = tracking.review[tracking.review.kind == "idle"].to_dict("records")
    assert (doubt["t"], doubt["label"]) == (0, nuclei.label[body[0]])
    for pins, bodies in (fixing(doubt), 90), (accepting(pd.Series(doubt), tracking.lineage), 0):
        answered = track(positions, pins=pins)
        assert (answered.lineage.nuclei.status == "polar_body").sum() == bodies
        assert "idle" not in set(answered.review.kind)


def test_the_sparse_wall_of_real_blastocysts_is_no_debris(data):
    nuclei = pd.read_csv(data / "mouse_fates.csv")
    embryos = [embryo for _, embryo in nuclei.groupby("embryo") if len(embryo) > 100][::3]
    status = pd.concat(track(embryo.assign(t=0, volume_um3=500.0)).lineage.nuclei["status"] for embryo in embryos)
    assert len(status) > 2000
    assert (status == "debris").mean() < 0.001
