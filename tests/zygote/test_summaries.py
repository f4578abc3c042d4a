import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from morula.zygote.parameters import PARAMETERS
from morula.zygote.summaries import dickey_fuller, events_of, summarise


def frames_of(counts=(2,) * 41, **columns):
    """None in `counts` is a blurred frame, and -1 a cleaved one."""
    t = np.arange(len(counts)) + 1
    flag = ["blurred" if count is None else "cleaved" if count < 0 else "" for count in counts]
    counts = [np.nan if flagged else count for flagged, count in zip(flag, counts, strict=True)]
    table = {"t": t, "time_min": 10.0 * (t - 1), "flag": flag, "pn_count": counts}
    return pd.DataFrame(table | dict.fromkeys(PARAMETERS, np.nan) | columns)


def test_noise_is_stationary_and_its_running_sum_is_not():
    noise = np.random.default_rng(0).normal(size=100)
    assert dickey_fuller(50 * noise + 9000)[1] < 0.001 < 0.05 < dickey_fuller(50 * noise.cumsum() + 9000)[1]


@given(st.lists(st.sampled_from([9000.0, 9000.0, 9001.0]), min_size=10, max_size=30))
def test_a_series_of_copied_masks_gives_no_warning_and_no_impossible_p(series):
    p = dickey_fuller(np.array(series))[1]
    assert np.isnan(p) or 0 <= p <= 1


@pytest.mark.parametrize("series", [np.ones(30), np.zeros(30), np.arange(30.0), np.arange(5.0) ** 2, np.zeros(0)])
def test_a_series_without_noise_or_length_is_not_tested(series):
    assert np.isnan(dickey_fuller(series)).all()


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([0, 0, 1, 2, 2, 2, 0, 0, -1], [2, 3, 7, 9]),
        ([2, 2, 2], [2, np.nan, np.nan, np.nan]),
        ([0, 0, 0, -1], [0, np.nan, np.nan, 4]),
        ([0, 2, 3, 3, 3, None, 0], [3, 2, 7, np.nan]),
        ([None, 1, 1, -1], [1, np.nan, 4, 4]),
        ([-1, -1], [np.nan] * 4),
    ],
)
def test_events(counts, expected):
    events = events_of(frames_of(counts))
    found = [events[name] for name in ("pn_count", "pn_appearance_t", "pn_fading_t", "cleavage_t")]
    np.testing.assert_equal(found, expected)
    np.testing.assert_equal(events["pn_fading_min"], 10 * (expected[2] - 1))


@pytest.mark.parametrize(("steady", "stationary"), [(3, False), (4, True)])
def test_over_30_percent_of_the_embryos_make_a_parameter_stationary(steady, stationary):
    noise = np.random.default_rng(1).normal(size=41)
    series = [noise if number < steady else noise + np.arange(41.0) ** 2 for number in range(10)]
    tables = summarise({f"e{number}": frames_of(cm_size_um2=each) for number, each in enumerate(series)})
    assert tables.embryos["cm_size_um2"].tolist() == [np.median(each) if stationary else each[20] for each in series]
    assert tables.cohort.loc[0, ["embryos_stationary", "embryos_tested"]].tolist() == [steady, 10]


def test_a_normal_cohort_has_a_mean_and_a_skewed_one_a_median():
    scores = norm.ppf((np.arange(21) + 0.5) / 21)
    embryos = {str(z): frames_of([2], cm_size_um2=100 + z, pvs_mean_um=np.exp(2 * z)) for z in scores}
    values = summarise(embryos).cohort.set_index("parameter")["value"]
    assert values["cm_size_um2"] == "100.00 ± 0.99"
    assert values["pvs_mean_um"] == "1.00 (0.28-3.58)"
