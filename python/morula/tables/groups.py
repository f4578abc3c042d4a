"""Groups of embryos: which embryo is in which, and the test between two."""

import math
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TypeVar

import numpy as np
import pandas as pd

from morula.errors import MorulaError

Value = TypeVar("Value")

LEAST_VALUES = 2
MOST_ARRANGEMENTS = 5000
"""The most ways to put embryos into two groups for an exact test. With ties, approximating few finds too much."""


def by_name(names: Sequence[str], values: Mapping[str, Value], what: str) -> list[Value | None]:
    """Each embryo's value, from values by patterns of names."""
    found: dict[str, Value] = {}
    for pattern, value in values.items():
        matching = [pattern] if pattern in names else [name for name in names if fnmatchcase(name, pattern)]
        if not matching:
            raise MorulaError(f"The {what} {value} names {pattern}, which is no embryo. Use one of {', '.join(names)}.")
        for name in matching:
            if found.setdefault(name, value) is not value and found[name] != value:
                raise MorulaError(f"{name} has two {what}s, {found[name]} and {value}. Give it one.")
    return [found.get(name) for name in names]


def rank_sum_p(first: "pd.Series[float]", second: "pd.Series[float]", *, exact: bool = False) -> float:
    """The P value of the two-sided Mann-Whitney test. It is NaN where a side has too few values."""
    if min(len(first), len(second)) < LEAST_VALUES:
        return np.nan
    if first.min() == first.max() == second.min() == second.max():
        return 1.0
    from scipy.stats import PermutationMethod, mannwhitneyu

    sides = first.to_numpy(float), second.to_numpy(float)
    if exact and math.comb(len(first) + len(second), len(first)) <= MOST_ARRANGEMENTS:
        return float(mannwhitneyu(*sides, method=PermutationMethod(MOST_ARRANGEMENTS)).pvalue)
    return float(mannwhitneyu(*sides).pvalue)
