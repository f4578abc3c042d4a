import numpy as np
import pytest

from morula.analyse.stains import MARKERS, icm_chances, judge_stain, telling


@pytest.mark.parametrize("positives", [8, 30, 50])
def test_two_kinds_are_split(positives):
    random, truth = np.random.default_rng(0), np.arange(60) < positives
    stain = judge_stain(np.where(truth, 200, 15) * random.lognormal(0, 0.3, 60))
    assert ((stain.log_odds > 0) == truth).all()


@pytest.mark.parametrize("kind", ["empty", "even"])
def test_one_kind_is_seldom_split(kind):
    random = np.random.default_rng(0)
    levels = random.normal(0, 1, (200, 60)) if kind == "empty" else random.lognormal(5, 0.3, (200, 60))
    assert sum(judge_stain(each).threshold is not None for each in levels) <= 2


def test_markers_tell_a_fate_unless_they_disagree_or_are_silent():
    stains = {"cdx2": judge_stain(np.array([9, 0, 9, np.nan]), 5), "sox2": judge_stain(np.array([0, 0, 9, 0.0]), 5)}
    chances = telling(icm_chances(stains, {name: MARKERS[name] for name in stains}, 4))
    assert chances == pytest.approx([0, 1, np.nan, np.nan], abs=0.01, nan_ok=True)
