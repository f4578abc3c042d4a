import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from morula.analyse.analysis import analyse
from morula.analyse.comparisons import compare
from morula.analyse.embryo import Embryo
from morula.analyse.signals import split_modes
from morula.lineage import Lineage
from tests.analyse.cases import simulated


def with_signal(lineage, change):
    return Lineage(lineage.nuclei.assign(Cdx2_mean=change(lineage.nuclei["Cdx2_mean"])))


@given(st.integers(0, 1000), st.integers(8, 24), st.floats(1e-3, 1e3))
def test_two_modes_are_split_at_the_minimum_of_scipys_density(seed, low, scale):
    rng = np.random.default_rng(seed)
    values = scale * np.r_[rng.normal(0.2, 0.05, low), rng.normal(1.4, 0.1, 32 - low)]
    density, threshold = split_modes(values)
    np.testing.assert_allclose(density["density"], stats.gaussian_kde(values)(density["scaled"]), atol=1e-9)
    assert (values < threshold).sum() == low


def test_one_mode_is_seldom_split():
    rng = np.random.default_rng(0)
    assert np.mean([split_modes(rng.lognormal(0, 0.3, 62))[1] is not None for _ in range(100)]) <= 0.05
    assert split_modes(np.r_[rng.normal(1, 0.1, 40), 5])[1] is None
    assert split_modes(np.ones(40))[1] is None


def test_embryos_of_unlike_brightness_are_pooled_after_scaling():
    bright = with_signal(simulated(2), lambda values: 20 * values)
    analysis = analyse([Embryo("dim", simulated(1), 15), Embryo("bright", bright, 15)])
    late = analysis.cells.query("stage >= 32")
    assert analysis.splits[0].stage == 32
    assert ((late["Cdx2_class"] == "positive") == (late["fate"] == "TE")).mean() >= 0.95
    assert "mixed" in set(analysis.cells.query("stage == 8")["Cdx2_class"])
    np.testing.assert_allclose(analysis.embryos["Cdx2-_share"], analysis.embryos["icm_share"], atol=0.05)


def test_it_says_so_when_there_are_not_two_modes():
    even = with_signal(simulated(), lambda values: np.random.default_rng(0).normal(50, 5, len(values)))
    analysis = analyse([Embryo("e", even, 15)])
    assert "does not have two modes" in analysis.notes[0]
    assert analysis.cells["Cdx2_class"].isna().all()


def test_comparisons_are_rank_sum_tests_with_their_numbers():
    groups = {"a": "wild", "b": "wild", "c": "mutant", "d": "mutant"}
    embryos = [
        Embryo(name, simulated(1 + place % 2), 15 + place, group) for place, (name, group) in enumerate(groups.items())
    ]
    analysis = analyse(embryos)
    tests = analysis.comparisons.set_index(["measure", "by", "stage"]).sort_index()
    cycles = analysis.cells.query("stage == 32 and complete")
    inner, outer = (cycles.loc[cycles["fate"] == fate, "cycle_min"] for fate in ("ICM", "TE"))
    test = tests.loc["cycle_min", "fate", 32]
    assert test["p_cells"] == pytest.approx(stats.mannwhitneyu(inner, outer).pvalue)
    assert test[["cells_first", "cells_second", "embryos_first"]].tolist() == [len(inner), len(outer), 4]
    assert test["p_embryos"] == pytest.approx(2 / 2**4)
    assert tests.loc["cycle_min", "group", 16]["p_embryos"] == pytest.approx(1 / 3)
    assert ("Cdx2_level", "Cdx2_class") not in tests.index


def test_three_embryos_against_three_are_never_significant_even_with_ties():
    embryos = pd.DataFrame({"group": list("aaabbb"), "cells_last": [64, 64, 64, 32, 32, 32]})
    tests = compare(pd.DataFrame({"excluded": [False]}), embryos, [], "cycle_min")
    assert tests["p_embryos"].tolist() == pytest.approx([2 / 20])


def test_an_embryo_whose_run_failed_has_no_fates_or_classes_and_changes_no_test():
    sound = [Embryo(name, simulated(1 + place % 2), 15, name[0]) for place, name in enumerate(["a1", "a2", "b1", "b2"])]
    failed = Embryo("b3", with_signal(simulated(), np.square), 30, "b", failed=True)
    alone, beside = analyse(sound), analyse([*sound, failed])
    assert beside.cells.query("embryo == 'b3'")[["fate", "Cdx2_class"]].isna().all(axis=None)
    assert beside.splits[0].threshold == alone.splits[0].threshold
    pd.testing.assert_frame_equal(beside.comparisons, alone.comparisons)
    assert "b3 failed" in beside.notes[0]
