import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morula.errors import MorulaError
from morula.lineage import POSITION
from morula.register.transforms import registered_positions
from morula.track import track
from tests import embryos
from tests.embryos import at, links, steady, tumbling

NAMED = {
    "steady": steady,
    "tumbling": lambda: tumbling(steady()),
    "two divisions at once": embryos.two_divisions_at_once,
    "dividing while tumbling": lambda: tumbling(embryos.two_divisions_at_once()),
    "empty frame": embryos.empty_frame,
    "missed for three frames": lambda: embryos.missed(steady(), [4, 5, 6], 2),
    "one frame": lambda: steady(frames=1),
    "one cell": lambda: steady(cells=1),
    "two cells": lambda: steady(cells=2),
    "every fifth frame": lambda: steady().eval("t = 5 * t\ntrue_t = 5 * true_t"),
}


@pytest.mark.parametrize("volumes", [True, False])
@pytest.mark.parametrize("name", NAMED)
def test_named_embryos(name, volumes):
    nuclei = NAMED[name]()
    assert links(track(nuclei if volumes else nuclei.drop(columns="volume_um3")).lineage.nuclei) == links(nuclei)


def test_no_nuclei():
    tracking = track(steady()[:0])
    assert tracking.lineage.nuclei.empty and tracking.transforms.empty and tracking.review.empty


@pytest.mark.parametrize("left", [1, 2])
def test_a_frame_with_few_nuclei_breaks_no_track(left):
    nuclei = tumbling(steady())
    found = track(nuclei[(nuclei.t != 5) | (nuclei.label <= left)]).lineage.nuclei
    assert (found[found.t != 5].groupby("label").track.nunique() == 1).all()


def test_a_frame_of_junk_does_not_turn_the_rest():
    nuclei = tumbling(steady(cells=20))
    nuclei.loc[nuclei.t == 5, POSITION] = np.random.default_rng(0).uniform(-40, 40, (20, 3))
    tracking = track(nuclei)
    found = tracking.lineage.nuclei
    place = pd.DataFrame(registered_positions(found, tracking.transforms), index=tracking.lineage.index)
    assert np.linalg.norm(place.loc[6] - place.loc[4], axis=1).max() < 5
    assert tracking.review.query("kind == 'turn'").t.tolist() == [5]


def test_a_collapsing_blastocyst():
    nuclei = steady(cells=30)
    nuclei.loc[nuclei.t >= 6, POSITION] *= [0.6, 0.75, 0.9]
    assert links(track(nuclei).lineage.nuclei) == links(nuclei)


def test_a_developing_embryo():
    nuclei = embryos.simulated(seed=1, frames=80, tumbling=0.3)
    tracking = track(nuclei)
    assert links(tracking.lineage.nuclei) == links(nuclei)
    assert tracking.lineage.nuclei.query("status == 'polar_body'").t.tolist() == list(range(80))


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_labels_and_row_order_do_not_matter(seed):
    rng = np.random.default_rng(seed)
    nuclei = embryos.split(tumbling(steady(frames=6, jitter=4, seed=seed)), [3], 1).drop(columns="volume_um3")
    shuffled = nuclei.assign(label=rng.permutation(len(nuclei)) + 1).sample(frac=1, random_state=seed)

    def by_place(tracking):
        table = tracking.lineage.nuclei.assign(parent_x=lambda table: table.x_um.to_numpy()[tracking.lineage.parents])
        table = table.assign(parent_x=table.parent_x.where(table.parent_t.notna()))
        return table.sort_values("x_um", ignore_index=True)[["parent_x", "link_probability", "status"]]

    pd.testing.assert_frame_equal(by_place(track(nuclei)), by_place(track(shuffled)))


@given(st.lists(st.tuples(st.integers(0, 5), *[st.sampled_from([0, 1, 10, 25, 400])] * 4), max_size=40))
def test_any_table_gives_a_lineage(rows):
    nuclei = pd.DataFrame(rows, columns=["t", *POSITION, "volume_um3"]).assign(label=np.arange(len(rows)) + 1)
    found = track(nuclei).lineage.nuclei
    assert len(found) == len(rows)
    assert found.link_probability.between(0, 1).equals(found.parent_t.notna())


def test_bad_tables_are_refused():
    nuclei = steady()
    with pytest.raises(MorulaError, match="Nucleus 3 of frame 2 is listed twice"):
        track(pd.concat([nuclei, nuclei[at(nuclei, 2, 3)]]))
    with pytest.raises(MorulaError, match="Nucleus 3 of frame 2 has no position"):
        track(nuclei.assign(z_um=nuclei.z_um.mask(at(nuclei, 2, 3))))


def test_the_real_tumbling_embryo(data):
    case = data / "tracking/posfai8/posfai8"
    truth = pd.read_csv(case / "truth.csv").assign(parent_t=lambda table: table.t - 1)
    assert links(track(pd.read_csv(case / "detections.csv")).lineage.nuclei) == links(truth)


def test_real_division_waves(data):
    curated = pd.read_csv(data / "mouse_division_waves/curated_counts.csv").set_index("t").divisions_ending_here
    found = []
    for name in "8_to_16", "16_to_32":
        lineage = track(pd.read_csv(data / f"mouse_division_waves/{name}.csv")).lineage
        found += (lineage.nuclei.t[lineage.child_counts == 2] + 1).tolist()
    right = np.minimum(pd.Series(found).value_counts().reindex(curated.index, fill_value=0), curated).sum()
    assert right >= 22 and len(found) - right <= 1


@pytest.mark.parametrize(("name", "frame"), [("21Jan19_Ablations_EI2", 25), ("21Jan19_Ablations_EI5", 44)])
def test_a_few_real_cells_keep_their_links_through_a_collapse(data, name, frame):
    case = data / "tracking/icm" / name
    nuclei = pd.read_csv(case / "detections.csv").merge(pd.read_csv(case / "truth.csv")).sort_values(["t", "label"])
    founders = nuclei.label[nuclei.t == (first := nuclei.t.min())].to_numpy()
    kept = {(first, label) for label in np.random.default_rng(8).permutation(founders)[:8]}
    for t, label, parent in nuclei[["t", "label", "parent_label"]].to_numpy():
        kept |= {(t, label)} if (t - 1, parent) in kept else set()
    nuclei = nuclei[nuclei.set_index(["t", "label"]).index.isin(kept)]
    found = links(track(nuclei[["t", "label", "z_um", "y_um", "x_um"]]).lineage.nuclei)
    true = links(nuclei[nuclei.t == frame].assign(parent_t=frame - 1))
    assert {child: found.get(child) for child in true} == true
