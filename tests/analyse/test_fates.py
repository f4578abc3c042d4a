import numpy as np
import pandas as pd
import pytest

from morula.analyse.analysis import analyse
from morula.analyse.embryo import Embryo
from morula.analyse.inheritance import carried_back
from morula.images import read_labels
from morula.images.tiff import TiffFrame
from morula.lineage import POSITION, Lineage
from morula.measure.geometry import describe_nuclei
from morula.measure.shape import SHAPE, describe_shapes
from tests.analyse.cases import cells, lineage, simulated


@pytest.mark.parametrize("seed", [1, 2])
def test_fates_are_right_at_64_cells_in_a_squashed_and_noisy_embryo(seed):
    truth = simulated(seed).nuclei
    noise = np.random.default_rng(0).normal(0, 1.5, (len(truth), 3))
    nuclei = truth.assign(**dict(zip(POSITION, (truth[POSITION].to_numpy() * (0.85, 1, 1.15) + noise).T, strict=True)))
    found = analyse([Embryo("e", Lineage(nuclei), 15)]).nuclei.query("stage >= 32")
    assert (found["fate"] == truth["fate"][found.index]).mean() >= 0.95


def test_an_inner_cell_mass_that_the_cavity_has_pressed_flat():
    truth = simulated().nuclei.query("t == 129 and status == 'ok'").assign(parent_t=None, parent_label=None)
    inner = (truth["fate"] == "ICM").to_numpy()
    places = (truth[POSITION] - truth.loc[~inner, POSITION].mean()).to_numpy()
    radii = np.linalg.norm(places, axis=1)
    pressed = np.where(inner, radii + 0.65 * (np.median(radii[~inner]) - radii), radii)
    truth[POSITION] = places * (pressed / radii)[:, None]
    assert (cells(Lineage(truth))["fate"].to_numpy() == truth["fate"]).mean() >= 0.95


@pytest.mark.parametrize("name", ["a374", "a375"])
def test_a_real_expanded_blastocyst_has_a_usual_share_of_inner_cells_on_one_side(data, name):
    size = (2, 0.208, 0.208)
    nuclei = describe_nuclei(read_labels(TiffFrame(data / "blastocyst_labels" / f"{name}.tif")), size)
    nuclei[SHAPE] = describe_shapes(nuclei, size)
    inner = (cells(Lineage(nuclei.assign(t=0, parent_t=None, parent_label=None)))["fate"] == "ICM").to_numpy()
    assert 0.2 < inner.mean() < 0.4
    places = (nuclei[POSITION] - (nuclei[POSITION].max() + nuclei[POSITION].min()) / 2).to_numpy()[inner]
    assert (places @ places.mean(axis=0) > 0).all()


def test_a_morula_and_a_flat_sheet_have_no_fates():
    assert cells(simulated(frames=30))["fate"].isna().all()
    assert cells(Lineage(simulated().nuclei.assign(z_um=0.0)))["fate"].isna().all()


def test_verdicts_are_carried_back_with_the_weakest_confidence():
    tree = pd.DataFrame({"mother_track": [0, 1, 1, 2, 2]}, [1, 2, 3, 4, 5])
    found = carried_back(tree, pd.Series({3: 0.3, 4: 0.99, 5: 0.8}), "ICM", "TE")
    assert found["verdict"].tolist() == ["mixed", "ICM", "TE", "ICM", "ICM"]
    np.testing.assert_allclose(found["confidence"], [0.7, 0.8, 0.7, 0.99, 0.8])
    assert found["share"].tolist() == [0.5, 1, 0, 1, 1]


def test_a_fate_set_by_hand_holds_for_the_descendants_and_is_carried_back():
    table = cells(lineage((2, (2, 2, 2), (2, 2, 2))), overrides={(3, 2): "ICM", (2, 3): "TE", (5, 7): "exclude"})
    assert table["fate"].fillna("").tolist() == ["mixed", "ICM", "TE", "ICM", "ICM", "TE", ""]
    assert table["fate_source"][:3].tolist() == ["descendants", "manual", "manual"]
    assert table["excluded"].tolist() == [False] * 6 + [True]


def test_a_fate_set_by_hand_wins_over_position():
    tip = cells(simulated()).query("fate == 'TE'").iloc[-1]
    table = cells(simulated(), overrides={(tip["last_t"], tip["last_label"]): "ICM"})
    assert table.loc[tip.name, ["fate", "fate_confidence"]].tolist() == ["ICM", 1]
    assert table["fate"][tip["mother_track"]] == "mixed"
