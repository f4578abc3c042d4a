"""Values of which some are only known to be exceeded, as the cycles that a movie's end cuts short.

Leaving those out keeps only the short cycles, and makes a slow embryo look like a normal one.
"""

import numpy as np
import pandas as pd


def lengths(cells: pd.DataFrame, measure: str) -> pd.DataFrame:
    """`value` of a measure, and whether it is `exact`; a cycle that is not finished has its length so far."""
    least = cells.get(measure.replace("cycle_", "cycle_at_least_", 1), np.nan)
    return pd.DataFrame({"value": cells[measure].fillna(least), "exact": cells[measure].notna()})


def quantile(values: pd.DataFrame, share: float) -> float:
    """Kaplan and Meier's, which is the usual one where all are exact. NaN where too few are finished to tell."""
    if values["exact"].all():
        return float(values["value"].quantile(share))
    ordered = values.sort_values(["value", "exact"], ascending=[True, False])
    surviving = np.cumprod(1 - ordered["exact"].to_numpy() / np.arange(len(ordered), 0, -1))
    return float(ordered["value"][surviving <= 1 - share + 1e-9].min())


def median_or_bound(values: pd.DataFrame) -> tuple[float, bool]:
    """The median and True, or else a value that it exceeds and False."""
    median = quantile(values, 0.5)
    return (float(values["value"].max()), False) if np.isnan(median) else (median, True)


def scores(values: pd.DataFrame) -> "pd.Series[float]":
    """Gehan's scores: how many others are surely smaller, less how many are surely larger. They rank as values do."""
    value, exact = values["value"].to_numpy(float), values["exact"].to_numpy(bool)
    finished, going = np.sort(value[exact]), np.sort(value[~exact])
    smaller = np.where(exact, np.searchsorted(finished, value, "left"), np.searchsorted(finished, value, "right"))
    larger = len(value) - np.searchsorted(finished, value, "right") - np.searchsorted(going, value, "left")
    return pd.Series(smaller - larger * exact, values.index, float)


def followed_alike(sides: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """Each side's values, followed only as far as every side's are. What only one side shows is no difference."""
    longest = [side[side["value"] == side["value"].max()] for side in sides]
    limit = min((each["value"].max() for each in longest if not each["exact"].all()), default=np.inf)
    return [
        side.assign(value=side["value"].clip(upper=limit), exact=side["exact"] & (side["value"] <= limit))
        for side in sides
    ]
