import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula.zygote import flags
from morula.zygote.summaries import events_of
from morula.zygote.verdict import judge_cohort, judge_embryo

USUAL = [0] * 4 + [2] * 20 + [0] * 8 + ["cleaved"] * 3


def verdict(states, areas=9500, interval=np.nan, zona=16):
    """A state is a count of pronuclei, or a flag."""
    rows = [{"flag": each} if isinstance(each, str) else {"flag": "", "pn_count": each} for each in states]
    frames = pd.DataFrame(rows).reindex(columns=["flag", "pn_count"])
    frames = frames.assign(t=frames.index + 1, time_min=frames.index * interval, cm_size_um2=areas)
    sizes = {"cm_size_um2": np.median(areas), "zp_thickness_um": zona, "pn_size_med_um2": np.nan}
    return judge_embryo(frames, pd.Series(events_of(frames) | sizes), 0.572)


def test_an_ordinary_movie_is_good_though_it_shrinks_slowly_and_loses_a_frame():
    states = [*USUAL[:10], "blurred", *USUAL[10:]]
    assert verdict(states, np.linspace(10400, 8600, len(states)), interval=15).state == "good"


@pytest.mark.parametrize(
    ("states", "options", "cause", "words"),
    [
        ([0, 2, 2, 2, "cleaved"], {}, "events", "until the cleavage in frame 5"),
        (USUAL[:-3], {"areas": [9500] * 27 + [7200] * 5}, "events", "24% of its area at frame 28"),
        (USUAL[:-3], {"interval": 60}, "events", "one cell 7 hours after"),
        ([2] * 20 + ["empty"] * 4 + [0, 0], {}, "frames", "Pronuclei fade between frames 20 and 25"),
        ([2, "blurred", 2, "blurred", 2], {}, "frames", "2 of 5 frames could not be measured: out of focus"),
        ([0] * 9, {}, "pronuclei", "0 pronuclei were found"),
        ([0, 3, 3, 0], {}, "pronuclei", "3 pronuclei were found"),
        (USUAL, {"areas": 16000}, "pixel size", "16,000 µm²"),
        (USUAL, {"zona": 26}, "outlines", "(26 µm). Check the outlines."),
    ],
)
def test_each_doubt_is_named(states, options, cause, words):
    found = verdict(states, **options)
    assert (found.state, found.causes) == ("check", [cause])
    assert words in found.line


def test_one_small_outline_is_no_cleavage():
    assert verdict(USUAL, [9500] * 15 + [7000] + [9500] * 19).state == "good"


@given(st.lists(st.sampled_from([0, 1, 2, 3, *flags.MEANINGS]), min_size=1, max_size=12))
def test_a_movie_fails_just_if_no_frame_is_measured(states):
    assert (verdict(states).state == "failed") == all(isinstance(each, str) for each in states)


def test_a_cohort_is_good_only_if_each_embryo_is():
    good, doubted, failed = verdict(USUAL), verdict([0] * 9), verdict(["empty"])
    assert judge_cohort({"a": good, "b": good}, []).line == "Verdict: good. 2 of 2 embryos are good."
    assert judge_cohort({"a": good, "b": doubted, "c": failed}, ["d"]).line == (
        "Verdict: check. 1 of 4 embryos is good. Look at the report of b. Nothing was measured in c, d."
    )
    assert judge_cohort({"c": failed}, ["d"]).state == "failed"
