import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from morula.analyse.analysis import analyse
from morula.analyse.bimodality import split_modes
from morula.analyse.comparisons import compare
from morula.analyse.embryo import MeasuredEmbryo
from morula.analyse.spans import Spans
from morula.lineage import Lineage
from tests.analyse.blastocysts import shell
from tests.analyse.cases import lineage, simulated, stack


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
    analysis = analyse([MeasuredEmbryo("dim", simulated(1), 15), MeasuredEmbryo("bright", bright, 15)])
    late = analysis.cells.query("stage >= 32")
    assert analysis.splits[0].stage == 32
    assert ((late["Cdx2_class"] == "positive") == (late["fate"] == "TE")).mean() >= 0.95
    assert "mixed" in set(analysis.cells.query("stage == 8")["Cdx2_class"])
    np.testing.assert_allclose(analysis.embryos["Cdx2-_share"], analysis.embryos["icm_share"], atol=0.05)


def test_it_says_so_when_there_are_not_two_modes():
    even = with_signal(simulated(), lambda values: np.random.default_rng(0).normal(50, 5, len(values)))
    analysis = analyse([MeasuredEmbryo("e", even, 15)])
    assert "does not have two modes" in analysis.notes[0]
    assert analysis.cells["Cdx2_class"].isna().all()


def test_comparisons_are_rank_sum_tests_with_their_numbers():
    groups = {"a": "wild", "b": "wild", "c": "mutant", "d": "mutant"}
    embryos = [
        MeasuredEmbryo(name, simulated(1 + place % 2), 15 + place, group)
        for place, (name, group) in enumerate(groups.items())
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
    cells, stages = pd.DataFrame({"excluded": [False]}), pd.DataFrame(columns=["stage"])
    tests = compare(cells, stages, embryos, Spans(True, True, True, {}), {}, "cycle_min", "stage")
    assert tests["p_embryos"].tolist() == pytest.approx([2 / 20])


def test_an_embryo_whose_run_failed_has_no_fates_or_classes_and_changes_no_test():
    sound = [
        MeasuredEmbryo(name, simulated(1 + place % 2), 15, name[0])
        for place, name in enumerate(["a1", "a2", "b1", "b2"])
    ]
    failed = MeasuredEmbryo("b3", with_signal(simulated(), np.square), 30, "b", failed=True)
    alone, beside = analyse(sound), analyse([*sound, failed])
    assert beside.cells.query("embryo == 'b3'")[["fate", "Cdx2_class"]].isna().all(axis=None)
    assert beside.splits[0].threshold == alone.splits[0].threshold
    pd.testing.assert_frame_equal(beside.comparisons, alone.comparisons)
    assert "b3: Its run failed" in beside.notes[0]


def stained(name, positive, cells=32, bright=100, dim=15, known_background=True, spread=0.15, **columns):
    """One stack, in a group named by its first letters, whose first cells are the bright ones."""
    rng = np.random.default_rng(list(name.encode()))
    net = np.where(np.arange(cells) < positive, bright, dim) * rng.lognormal(0, spread, cells)
    net += rng.normal(0, 0.3, cells)
    columns |= {"Cdx2_mean": net + 100} | ({"Cdx2_net": net} if known_background else {})
    return MeasuredEmbryo(name, stack(shell(cells, 35), **columns), None, name[:2])


def shares(*embryos):
    return analyse(embryos).embryos["Cdx2+_share"].tolist()


@pytest.mark.parametrize("known_background", [True, False])
@pytest.mark.parametrize("left", [0, 2, 15])
def test_knockouts_are_negative_and_stay_in_the_test_between_groups(left, known_background):
    controls = [stained(f"wt{n}", 24, known_background=known_background) for n in range(4)]
    knockouts = [stained(f"ko{n}", 0, dim=left, known_background=known_background) for n in range(4)]
    analysis = analyse(controls + knockouts)
    assert analysis.embryos["Cdx2+_share"].tolist() == [0.75] * 4 + [0] * 4
    by_stage, at_end = analysis.comparisons.query("measure == 'Cdx2+_share'")["p_embryos"]
    assert by_stage == at_end == pytest.approx(2 / 70)


@pytest.mark.parametrize(("known_background", "spread"), [(True, 0.7), (False, 0.4)])
def test_an_embryo_that_is_bright_all_over_is_not_split_by_its_own_spread(known_background, spread):
    controls = [stained(f"wt{n}", 40, 64, known_background=known_background) for n in range(3)]
    ectopic = [stained(f"ec{n}", 64, 64, 300, known_background=known_background, spread=spread) for n in range(3)]
    assert shares(*controls, *ectopic) == pytest.approx([40 / 64] * 3 + [1] * 3, abs=0.02)


def test_one_control_among_many_knockouts_still_gives_the_threshold():
    assert shares(stained("wt", 24), *(stained(f"ko{n}", 0) for n in range(8))) == [0.75] + [0] * 8


def test_a_faint_glow_is_no_signal_even_if_it_has_two_modes():
    assert shares(stained("wt", 24), stained("ko", 24, bright=3, dim=0.5)) == [0.75, 0]
    assert not analyse([stained("ko", 24, bright=3, dim=0.5)]).has("Cdx2_class")


def test_a_level_between_negative_and_positive_is_neither():
    analysis = analyse([stained("wt1", 24), stained("wt2", 24), stained("he", 0, dim=50)])
    assert analysis.cells.query("embryo == 'he'")["Cdx2_class"].isna().all()
    assert np.isnan(analysis.embryos["Cdx2+_share"][2])
    assert "only one kind of cell in he" in analysis.notes[0]


@settings(max_examples=25)
@given(st.integers(0, 32))
def test_a_class_does_not_depend_on_how_many_cells_are_positive(positive):
    assert shares(stained("wt1", 24), stained("wt2", 24), stained("mu", positive, bright=110))[2] == positive / 32


@pytest.mark.parametrize("counts", [[40], [48], [100], [32, 75, 130]])
def test_every_cell_of_a_single_stack_gets_its_class(counts):
    embryos = [stained(f"wt{cells}", cells * 2 // 3, cells) for cells in counts]
    assert shares(*embryos) == [cells * 2 // 3 / cells for cells in counts]
    assert analyse(embryos).cells["Cdx2_class"].notna().all()


def test_deep_cells_are_not_negative_for_their_depth():
    embryo = stained("wt", 64, 64)
    nuclei = embryo.lineage.nuclei
    light, inner = np.exp(-nuclei["z_um"] / 35), np.arange(64) % 4 == 0
    net = nuclei["Cdx2_net"] * light * np.where(inner, 0.15, 1)
    faded = Lineage(nuclei.assign(Cdx2_net=net, Cdx2_mean=net + 100, histone_net=200 * light))
    assert ((analyse([MeasuredEmbryo("e", faded, None)]).cells["Cdx2_class"] == "negative") == inner).all()


@pytest.mark.parametrize("bleached", [1, 0.4])
def test_a_daughter_has_the_class_of_her_own_level(bleached):
    nuclei = lineage(*[(3, 2, 2)] * 32).nuclei
    founder = np.where(nuclei["t"] < 3, nuclei["label"] - 1, (nuclei["label"] - 33) // 2)
    level = np.where((founder < 24) & (nuclei["label"] != 33), 100.0, 15) * np.where(nuclei["t"] < 3, 1, bleached)
    level *= np.random.default_rng(0).lognormal(0, 0.1, len(level))
    table = analyse([MeasuredEmbryo("e", Lineage(nuclei.assign(Cdx2_mean=level)), 15)]).cells.set_index("first_label")
    assert table["Cdx2_class"][[1, 33, 34]].tolist() == ["positive", "negative", "positive"]
    assert (table.query("stage == 64")["Cdx2_class"] == "positive").sum() == 47
    assert set(table["Cdx2_class_source"]) == {"level"}


def test_a_combination_that_an_embryo_lacks_is_zero_and_a_signal_that_it_lacks_is_unknown():
    both = stained("wt", 24, Sox2_mean=np.where(np.arange(32) < 24, 10, 90) + np.arange(32) % 5)
    rows = analyse([both, stained("un", 16)]).embryos
    assert rows.loc[0, ["Sox2- Cdx2+_share", "Sox2+ Cdx2+_share", "Sox2+_share"]].tolist() == [0.75, 0, 0.25]
    assert rows.loc[1, ["Cdx2+_share", "Sox2_unclassed"]].tolist() == [0.5, 32]
    assert rows.loc[1, ["Sox2+ Cdx2+_share", "Sox2+_share"]].isna().all()


def test_a_share_is_left_empty_where_a_quarter_of_the_cells_are_unmeasured():
    nuclei = stained("wt", 24).lineage.nuclei
    nuclei.loc[:7, ["Cdx2_mean", "Cdx2_net"]] = np.nan
    analysis = analyse([MeasuredEmbryo("e", Lineage(nuclei), None)])
    assert analysis.embryos["Cdx2+_share"].isna().all()
    assert "not known for 8 of the last 32 cells" in analysis.notes[0]
