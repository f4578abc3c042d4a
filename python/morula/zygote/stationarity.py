"""The augmented Dickey-Fuller test, with a constant and the number of lags that has the least AIC.

It gives what statsmodels' `adfuller` gives, whose import alone takes as long as outlining a movie.
"""

import math

import numpy as np
from numpy.polynomial.polynomial import polyval

from morula.zygote.rays import Floats

FEWEST_VALUES = 10

# MacKinnon (1994): the normal quantile of p is a polynomial in the statistic, one for each side of JOINT.
SMALL_P, LARGE_P = (2.1659, 1.4412, 0.038269), (1.7339, 0.93202, -0.12745, -0.010368)
LOWEST, JOINT, HIGHEST = -18.83, -1.61, 2.74


def dickey_fuller(series: Floats) -> tuple[float, float]:
    """The statistic and p; a small p means stationary. Both are NaN for a series that is too short or has no noise."""
    if series.size < FEWEST_VALUES or np.ptp(np.diff(series)) <= 1e-9 * np.abs(series).max():
        return math.nan, math.nan
    series = (series - series.mean()) / series.std()
    most = min(math.ceil(12 * (series.size / 100) ** 0.25), series.size // 2 - 2)
    terms, steps = _regression(series, most)
    criteria = [steps.size * math.log(_fit(terms[:, : lags + 2], steps)[1]) + 2 * lags for lags in range(most + 1)]
    terms, steps = _regression(series, int(np.argmin(criteria)))
    slopes, squares = _fit(terms, steps)
    variance = squares / (steps.size - terms.shape[1]) * np.linalg.pinv(terms.T @ terms, hermitian=True)[1, 1]
    statistic = float(slopes[1] / math.sqrt(variance))
    quantile = polyval(np.clip(statistic, LOWEST, HIGHEST), SMALL_P if statistic <= JOINT else LARGE_P)
    return statistic, math.erfc(-quantile / math.sqrt(2)) / 2


def _regression(series: Floats, lags: int) -> tuple[Floats, Floats]:
    """Each step is explained by a constant, the level before it, and the steps before it."""
    steps = np.diff(series)
    earlier = [steps[lags - lag : -lag] for lag in range(1, lags + 1)]
    return np.column_stack([np.ones(steps.size - lags), series[lags:-1], *earlier]), steps[lags:]


def _fit(terms: Floats, steps: Floats) -> tuple[Floats, float]:
    slopes = np.linalg.lstsq(terms, steps)[0].astype(float)
    return slopes, max(float(((steps - terms @ slopes) ** 2).sum()), 1e-300)
