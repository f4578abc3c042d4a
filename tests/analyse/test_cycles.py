import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from morula.analyse.analysis import analyse
from morula.analyse.censored import quantile, scores
from morula.analyse.embryo import MeasuredEmbryo
from morula.lineage import Lineage
from morula.lineage.formats import read_lineage
from tests.analyse.cases import cells, lineage, simulated

trees = st.recursive(st.integers(1, 9), lambda tree: st.tuples(st.integers(1, 9), tree, tree), max_leaves=6)


def complete_lives(tree, is_root=True):
    if isinstance(tree, int):
        return []
    return [tree[0]] * (not is_root) + complete_lives(tree[1], False) + complete_lives(tree[2], False)


@given(st.lists(trees, min_size=1, max_size=3), st.integers(0, 50))
def test_cycles_are_exact_and_only_complete_ones_count(forest, start):
    table = cells(lineage(*forest, start=start), interval=7)
    assert sorted(table["cycle_min"].dropna()) == sorted(7 * life for tree in forest for life in complete_lives(tree))
    daughters = table.dropna(subset="mother_track")
    assert (daughters["stage"] == 2 * daughters["mother_track"].map(table["stage"])).all()


def test_without_an_interval_cycles_are_in_frames():
    table = cells(lineage((2, (5, 1, 1), 6)), interval=None)
    assert table["cycle_frames"].dropna().tolist() == [5]
    assert table["cycle_min"].isna().all()


def test_a_daughter_that_was_missed_at_first_is_born_with_her_sister():
    nuclei = lineage((2, (5, 1, 1), (5, 1, 1))).nuclei
    nuclei.loc[(nuclei["t"] == 3) & (nuclei["label"] == 3), ["parent_t", "parent_label"]] = 1, 1
    missed = Lineage(nuclei[(nuclei["t"] != 2) | (nuclei["label"] != 3)])
    assert cells(missed)["cycle_frames"].dropna().tolist() == [5, 5]


@pytest.mark.parametrize("start", [0, 12, 14, 16, 55, 58])
def test_stages_are_right_wherever_the_movie_starts(start):
    nuclei = simulated().nuclei.query("t >= @start").copy()
    nuclei.loc[nuclei["t"] == start, ["parent_t", "parent_label"]] = None
    found = analyse([MeasuredEmbryo("e", Lineage(nuclei), 15)]).nuclei
    assert (found["stage"] == 2 ** found["generation"]).all()


def test_stages_survive_an_unmarked_polar_body_and_a_broken_link():
    nuclei = simulated().nuclei.drop(columns="status")
    nuclei.loc[nuclei.query("t == 30 and generation > 0").index[0], ["parent_t", "parent_label"]] = None
    analysis = analyse([MeasuredEmbryo("e", Lineage(nuclei), 15)])
    found = analysis.nuclei.query("generation > 0")
    assert (found["stage"] == 2 ** found["generation"]).all()
    assert analysis.cells[["appears", "lost"]].sum().tolist() == [1, 1]
    assert analysis.nuclei.query("generation == 0")["fate"].isna().all()


def test_the_stage_of_a_partial_embryo_can_be_given():
    assert cells(lineage((2, 1, 1)), start_stage=32)["stage"].tolist() == [32, 64, 64]


def test_peak_volumes_follow_the_papers_definition():
    rise = np.arange(1.0, 21)
    spiked = np.where(rise == 8, 100, rise)
    table = cells(lineage(([*(10 * spiked), 50], ([*(8 * rise), 40], 1, 1), ([*(6 * rise), 30], 1, 1))))
    mother = table.loc[1]
    assert mother[["peak_t", "peak_volume_um3"]].tolist() == [19, 170]
    assert mother["daughters_sum_ratio"] == pytest.approx(1.4)
    assert mother["daughters_asymmetry"] == pytest.approx(0.2)
    assert mother["growth_um3_per_min"] == pytest.approx(10 / 15)


def test_a_cell_that_is_still_growing_has_no_peak():
    table = cells(lineage(([*range(1, 11)], [*range(1, 11)], ([*range(1, 11)], 1, 1))))
    assert table["peak_volume_um3"].notna().tolist() == [True, False, True, False, False]
    assert table["daughters_sum_ratio"].isna().all()


def test_real_trees_without_positions_have_mouse_cycles(data):
    for path in (data / "mouse_trees").iterdir():
        table = cells(read_lineage(path)).query("complete")
        hours = table.groupby("stage")["cycle_min"].median() / 60
        assert (table["stage"] == 16).sum() == 16
        assert 9 < hours[16] < hours[32] < 16


def test_the_cells_of_a_single_stack_are_not_shared_out_between_two_stages():
    table = cells(lineage(*[1] * 50))
    assert set(table["stage"]) == {64}
    assert table["stage_estimated"].all()


def test_cycles_that_the_movie_cuts_short_still_show_a_slow_group():
    def embryo(name, lives):
        daughters = [(life, 50 - life, 50 - life) if life < 50 else 50 for life in lives]
        return MeasuredEmbryo(name, lineage(*((2, *daughters[at : at + 2]) for at in range(0, 16, 2))), 15, name[0])

    usual = [embryo(f"a{n}", [*range(38 + n, 46 + n)] * 2) for n in range(4)]
    slow = [embryo(f"b{n}", [40, 42, 44, 46] + [70] * 12) for n in range(4)]
    test = analyse(usual + slow).comparisons.query("measure == 'cycle_min'").iloc[0]
    assert test[["stage", "cells_second", "median_first"]].tolist() == [16, 64, 43 * 15]
    assert np.isnan(test["median_second"])
    assert test["p_embryos"] == pytest.approx(2 / 70)


@given(st.lists(st.tuples(st.integers(1, 9), st.booleans()), min_size=2, max_size=12))
def test_unfinished_values_follow_kaplan_meier_and_gehan(pairs):
    values = pd.DataFrame(pairs, columns=["value", "exact"])
    surely_less = np.array([[done and (a < b or (a == b and not over)) for b, over in pairs] for a, done in pairs])
    assert scores(values).tolist() == (surely_less.sum(axis=0) - surely_less.sum(axis=1)).tolist()
    if not values["exact"].all():
        curve = stats.ecdf(stats.CensoredData.right_censored(values["value"], ~values["exact"])).sf
        expected = curve.quantiles[curve.probabilities <= 0.5 + 1e-9]
        np.testing.assert_equal(quantile(values, 0.5), expected[0] if len(expected) else np.nan)


def test_a_longer_movie_does_not_give_its_group_more_cells():
    short = Lineage(simulated().nuclei.query("t < 80"))
    rows = analyse([MeasuredEmbryo("a", short, 15, "a"), MeasuredEmbryo("b", simulated(), 15, "b")]).embryos
    assert rows[["cells_last", "cells_same_time"]].to_numpy().tolist() == [[32, 32], [64, 32]]
