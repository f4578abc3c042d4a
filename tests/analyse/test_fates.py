from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from scipy.special import expit

from morula.analyse.analysis import analyse
from morula.analyse.embryo import MeasuredEmbryo
from morula.analyse.fate_odds import inner_log_odds
from morula.analyse.inheritance import carried_back
from morula.images import read_labels
from morula.images.tiff import TiffFrame
from morula.lineage import POSITION, Lineage
from morula.measure.geometry import describe_nuclei
from morula.measure.shape import SHAPE, describe_shapes
from tests.analyse.blastocysts import hatching, shell, simulated_blastocysts, stained, with_polar_body
from tests.analyse.cases import cells, lineage, simulated, stack


@pytest.mark.parametrize("seed", [1, 2])
def test_fates_are_right_at_64_cells_in_a_squashed_and_noisy_embryo(seed):
    truth = simulated(seed).nuclei
    noise = np.random.default_rng(0).normal(0, 1.5, (len(truth), 3))
    nuclei = truth.assign(**dict(zip(POSITION, (truth[POSITION].to_numpy() * (0.85, 1, 1.15) + noise).T, strict=True)))
    found = analyse([MeasuredEmbryo("e", Lineage(nuclei), 15)]).nuclei.query("stage >= 32")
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
    assert found["share"].tolist() == [2 / 3, 1, 0, 1, 1]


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


@cache
def blastocyst():
    """Simulated, with 64 cells; of a seed that the rule was not fitted to."""
    return [each for each in simulated_blastocysts(7) if len(each.points) == 64][-1]


@pytest.mark.parametrize("depth", [1, 0.5])
def test_stained_blastocysts_get_their_fates_with_an_honest_confidence(data, depth):
    embryos = stained(data / "mouse_fates.csv")
    odds = np.concatenate([inner_log_odds(each.points * (depth, 1, 1)) for each in embryos])
    wrong, confidence = (odds > 0) != np.concatenate([each.inner for each in embryos]), expit(np.abs(odds))
    assert wrong.mean() <= 0.066  # The README's 6.5% is of fits that leave the scored litters out.
    assert (confidence >= 0.9).mean() >= 0.7
    assert wrong[confidence >= 0.9].mean() <= 0.025
    assert confidence.mean() == pytest.approx(1 - wrong.mean(), abs=0.03)


def test_no_stained_blastocyst_is_refused_as_a_mouse_embryo(data):
    assert not any(MeasuredEmbryo("e", stack(each.points), None).no_mouse for each in stained(data / "mouse_fates.csv"))


@settings(max_examples=15)
@given(st.integers(0, 1000), st.floats(0.5, 2))
def test_the_odds_do_not_depend_on_pose_size_or_the_order_of_rows(seed, size):
    points, order = blastocyst().points, np.random.default_rng(seed).permutation(64)
    moved = size * Rotation.random(rng=seed).apply(points)[order] + 100
    np.testing.assert_allclose(inner_log_odds(moved), inner_log_odds(points)[order], atol=1e-6)


def test_a_polar_body_that_is_counted_as_a_cell_turns_no_outer_cell_inner():
    rng = np.random.default_rng(0)
    for _ in range(40):
        embryo = with_polar_body(blastocyst(), rng)
        assert not (inner_log_odds(embryo.points) > 0)[~embryo.inner].any()


def test_the_neck_of_a_hatching_blastocyst_is_not_inner_cell_mass():
    rng = np.random.default_rng(0)
    embryos = [hatching(blastocyst(), rng) for _ in range(20)]
    odds = np.concatenate([inner_log_odds(each.points) for each in embryos])
    wrong = (odds > 0) != np.concatenate([each.inner for each in embryos])
    assert wrong.mean() <= 0.03
    assert wrong[expit(np.abs(odds)) >= 0.9].mean() <= 0.005


def test_a_vesicle_of_trophectoderm_has_a_share_of_zero():
    points = shell(60, 45) + np.random.default_rng(0).normal(0, 1.5, (60, 3))
    assert analyse([MeasuredEmbryo("e", stack(points), None)]).embryos.loc[0, ["icm_cells", "icm_share"]].tolist() == [
        0,
        0,
    ]


def test_one_last_cell_does_not_give_its_ancestors_a_fate():
    table = cells(lineage((2, (2, 2, 2), (2, 2, 2))), overrides={(5, 4): "ICM"})
    assert table["fate"].dropna().to_dict() == {4: "ICM"}
    assert table["icm_share"].count() == 1


def test_excluding_a_daughter_leaves_her_mother_unknown():
    family = lineage((2, 2, 2))
    assert cells(family, overrides={(3, 2): "TE", (3, 3): "ICM"})["fate"][1] == "mixed"
    assert cells(family, overrides={(3, 2): "TE", (3, 3): "exclude"})["fate"].dropna().to_dict() == {2: "TE"}


def test_a_mother_keeps_the_fate_that_she_was_given():
    table = cells(lineage((2, (2, 2, 2), 4)), overrides={(0, 1): "ICM", (5, 4): "TE"})
    assert table["fate"].tolist() == ["ICM", "mixed", "ICM", "TE", "ICM"]
    assert table["fate_source"].tolist() == ["manual", "descendants", "manual", "manual", "manual"]


@given(st.recursive(st.just(1), lambda tree: st.tuples(st.just(1), tree, tree), max_leaves=10), st.data())
def test_a_founder_is_what_all_her_last_descendants_are(tree, draws):
    table = cells(lineage(tree))
    tips = table.index[table["division_t"].isna()]
    said = draws.draw(st.lists(st.sampled_from([0.0, 1.0, np.nan]), min_size=len(tips), max_size=len(tips)))
    founder = (
        carried_back(table.fillna({"mother_track": 0}), pd.Series(said, tips), "ICM", "TE")
        .astype(object)
        .fillna("?")
        .iloc[0]
    )
    assert founder["share"] == ("?" if np.isnan(said).any() else sum(said) / len(said))
    pure = "?" if np.isnan(said).any() else "ICM" if said[0] else "TE"
    assert founder["verdict"] == ("mixed" if 0 in said and 1 in said else pure)


def test_a_share_is_not_given_for_a_few_cells_set_by_hand():
    analysis = analyse([MeasuredEmbryo("e", lineage(*[2] * 8), 15, overrides={(0, 1): "ICM"})])
    assert analysis.embryos.loc[0, ["icm_cells", "unknown_fates"]].tolist() == [1, 7]
    assert analysis.embryos["icm_share"].isna().all()
