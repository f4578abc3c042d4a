"""From frames to one value for each embryo, and from embryos to the cohort, by the paper's rules."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from morula.arrays import Floats
from morula.zygote.flags import CLEAVED
from morula.zygote.parameters import PARAMETERS

SIGNIFICANCE = 0.05
"""The paper's level, for both the Dickey-Fuller and the Shapiro-Wilk test."""
STATIONARY_SHARE = 0.3
"""By the paper's rule, a parameter is stationary if it is so in more than this share of the embryos."""
COUNT_SHARE = 0.25
"""An embryo has as many pronuclei as are seen together in this share of the frames that show any."""
FEWEST_FOR_NORMALITY = 3
"""The Shapiro-Wilk test takes no fewer embryos."""
FEWEST_FOR_STATIONARITY = 10
"""With fewer frames, the Dickey-Fuller regression has hardly more values than terms."""
EVENTS = ("pn_appearance", "pn_fading", "cleavage")
EVENT_NAMES = dict(zip(EVENTS, ("Pronuclei appear", "Pronuclei fade", "First cleavage"), strict=True))


@dataclass(frozen=True, eq=False)
class ZygoteTables:
    """The four tables: of frames, of each embryo's parameters, of embryos, and of the cohort's parameters."""

    frames: pd.DataFrame
    series: pd.DataFrame
    embryos: pd.DataFrame
    cohort: pd.DataFrame


def events_of(frames: pd.DataFrame) -> dict[str, float]:
    """The count of pronuclei, and each event's frame and time. An event that the movie does not show is NaN."""
    counts = frames["pn_count"].dropna()
    shown, cleaved = counts[counts > 0], frames.index[frames["flag"] == CLEAVED]
    rows = dict.fromkeys(EVENTS)
    if len(shown):
        rows["pn_appearance"] = shown.index[0] if shown.index[0] > counts.index[0] else None
        later = counts.index.union(cleaved)
        rows["pn_fading"] = next(iter(later[later > shown.index[-1]]), None)
    if len(cleaved) and len(counts):
        rows["cleavage"] = cleaved[0]
    usual = shown.quantile(1 - COUNT_SHARE, interpolation="lower") if len(shown) else counts.max()
    found = {"frames_measured": len(counts), "pn_count": float(usual)}
    for name, row in rows.items():
        for ending, column in (("t", "t"), ("min", "time_min")):
            found[f"{name}_{ending}"] = np.nan if row is None else frames[column][row]
    return found


def dickey_fuller(series: Floats) -> tuple[float, float]:
    """The augmented test's statistic and p; a small p means stationary. A short or noiseless series gives NaN."""
    if series.size < FEWEST_FOR_STATIONARITY or np.allclose(np.diff(series, 2), 0):
        return np.nan, np.nan
    from statsmodels.tools.sm_exceptions import SingularMatrixWarning
    from statsmodels.tsa.stattools import adfuller

    # A series that mostly repeats one value, as copied masks do, leaves some lags undetermined.
    with warnings.catch_warnings(action="ignore", category=SingularMatrixWarning), np.errstate(all="ignore"):
        test = adfuller(series, regression="c", autolag="AIC", result_object=True)
    return float(test.statistic), float(test.pvalue)


def series_table(frames: pd.DataFrame) -> pd.DataFrame:
    """A row for each parameter of one embryo, with its test and the two values that may stand for it."""
    rows = []
    for name in PARAMETERS:
        series = frames[name].dropna().to_numpy(float)
        median, middle = (np.median(series), series[(series.size - 1) // 2]) if series.size else (np.nan, np.nan)
        rows.append((name, series.size, *dickey_fuller(series), median, middle))
    return pd.DataFrame(rows, columns=["parameter", "frames", "adf_statistic", "adf_p", "median", "middle_frame"])


def summarise(embryos: Mapping[str, pd.DataFrame]) -> ZygoteTables:
    """The four tables, from each embryo's frames by its name."""
    series = _stacked({name: series_table(frames) for name, frames in embryos.items()})
    passed = (series["adf_p"] < SIGNIFICANCE).astype(float).where(series["adf_p"].notna())
    series["stationary"] = passed.groupby(series["parameter"]).transform("mean") > STATIONARY_SHARE
    series["value"] = series["median"].where(series["stationary"], series["middle_frame"])
    values = pd.DataFrame(series["value"].to_numpy().reshape(len(embryos), -1), columns=list(PARAMETERS))
    each = pd.DataFrame([{"embryo": name} | events_of(frames) for name, frames in embryos.items()]).join(values)
    return ZygoteTables(_stacked(embryos), series, each, cohort_table(series, each))


def cohort_table(series: pd.DataFrame, embryos: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 3: mean and SD where Shapiro and Wilk's test allows, else median and quartiles."""
    rows = []
    for name, of_all in series.groupby("parameter", sort=False):
        parameter, tests = PARAMETERS[str(name)], of_all["adf_p"].dropna()
        kind = "stationary" if of_all["stationary"].iloc[0] else "non-stationary"
        rows.append(
            {"structure": parameter.structure, "parameter": name, "description": parameter.description}
            | {"embryos_stationary": (tests < SIGNIFICANCE).sum(), "embryos_tested": len(tests)}
            | {"kind": kind if len(tests) else ""}
            | _distribution(of_all["value"])
        )
    fading = "pn_fading_min" if embryos["pn_fading_min"].notna().any() else "pn_fading_t"
    description = "Time at which the pronuclei fade" if fading.endswith("min") else "First frame without pronuclei"
    rows.append(
        {"structure": "Pronuclei", "parameter": fading, "description": description} | _distribution(embryos[fading])
    )
    return pd.DataFrame(rows).fillna({"kind": ""})


def _distribution(values: pd.Series) -> dict[str, object]:
    values, normal_p = values.dropna().astype(float), np.nan
    if len(values) >= FEWEST_FOR_NORMALITY and values.nunique() > 1:
        from scipy.stats import shapiro

        normal_p = float(shapiro(values).pvalue)
    mean, sd, (low, median, high) = values.mean(), values.std(), values.quantile([0.25, 0.5, 0.75])
    if len(values) < 2:
        text = f"{median:.2f}" if len(values) else ""
    else:
        text = f"{mean:.2f} ± {sd:.2f}" if normal_p >= SIGNIFICANCE else f"{median:.2f} ({low:.2f}-{high:.2f})"
    numbers = {"mean": mean, "sd": sd, "median": median, "quartile_1": low, "quartile_3": high}
    return {"value": text, "embryos": len(values), "shapiro_p": normal_p} | numbers


def _stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One table, with each embryo's name in the first column."""
    return pd.concat(tables, names=["embryo", None]).reset_index(level=0).reset_index(drop=True)
