import numpy as np
import pytest

from morula.analyse.analysis import analyse
from morula.analyse.embryo import MeasuredEmbryo
from morula.analyse.stains import MARKERS, icm_chances, judge_stain, telling
from morula.lineage import Lineage
from tests.analyse.blastocysts import shell
from tests.analyse.cases import stack


@pytest.mark.parametrize("positives", [3, 4, 8, 30, 50])
def test_two_kinds_are_split(positives):
    random, truth = np.random.default_rng(0), np.arange(60) < positives
    stain = judge_stain(np.where(truth, 200, 15) * random.lognormal(0, 0.3, 60))
    assert ((stain.log_odds > 0) == truth).all()


@pytest.mark.parametrize("kind", ["empty", "even"])
def test_one_kind_is_seldom_split(kind):
    random = np.random.default_rng(0)
    levels = random.normal(0, 1, (200, 60)) if kind == "empty" else random.lognormal(5, 0.3, (200, 60))
    assert sum(judge_stain(each).threshold is not None for each in levels) <= 2


def test_a_few_specks_do_not_make_every_other_cell_inner():
    levels = np.where(np.arange(60) < 3, 200, 15) * np.random.default_rng(0).lognormal(0, 0.3, 60)
    assert judge_stain(levels, marks=MARKERS["cdx2"]).threshold is None


def test_markers_tell_a_fate_unless_they_disagree_or_are_silent():
    stains = {"cdx2": judge_stain(np.array([9, 0, 9, np.nan]), 5), "sox2": judge_stain(np.array([0, 0, 9, 0.0]), 5)}
    chances = telling(icm_chances(stains, {name: MARKERS[name] for name in stains}, 4))
    assert chances == pytest.approx([0, 1, np.nan, np.nan], abs=0.01, nan_ok=True)


def test_a_pooled_stain_names_the_embryos_without_classes_and_says_that_it_gave_the_fates():
    nuclei = stack(shell(40, 40)).nuclei.assign(Cdx2_mean=1.0)
    split = nuclei.assign(Cdx2_positive=0.99, stain_icm_probability=0.01)
    tables = {"split": split, "even": nuclei.assign(Cdx2_positive=np.nan)}
    remark = analyse([MeasuredEmbryo(name, Lineage(table), None) for name, table in tables.items()]).splits[0].remark
    assert "no two clear kinds of nuclei in even," in remark and "Fates were taken from the stains" in remark
    assert "Fates" not in analyse([MeasuredEmbryo("even", Lineage(tables["even"]), None)]).splits[0].remark


@pytest.mark.parametrize(("neutral", "tested"), [((), set()), (("Nanog",), {"Nanog_level"})])
def test_a_stain_is_not_tested_by_the_fates_that_it_gave(neutral, tested):
    inner = np.arange(40) < 15
    level, chance = np.where(inner, 10.0, 100.0) + np.arange(40), np.where(inner, 0.99, 0.01)
    nuclei = stack(shell(40, 40)).nuclei.assign(Cdx2_mean=level, Cdx2_positive=1 - chance, stain_icm_probability=chance)
    nuclei = nuclei.assign(Nanog_mean=200 - level, Nanog_positive=chance)
    tests = analyse([MeasuredEmbryo("e", Lineage(nuclei), None, neutral_stains=neutral)]).comparisons
    assert set(tests.query("by == 'fate'")["measure"]) == tested
    by_position = Lineage(nuclei.drop(columns="stain_icm_probability"))
    fates = {(0, label): "ICM" if is_inner else "TE" for label, is_inner in zip(nuclei["label"], inner, strict=True)}
    tests = analyse([MeasuredEmbryo("e", by_position, None, overrides=fates)]).comparisons
    assert set(tests.query("by == 'fate'")["measure"]) == {"Cdx2_level", "Nanog_level"}
