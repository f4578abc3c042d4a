"""Tests between groups of embryos. Each embryo counts once, with its value in `embryos.csv`."""

from itertools import combinations

import pandas as pd

from morula.tables.groups import rank_sum_p
from morula.zygote.parameters import PARAMETERS
from morula.zygote.summaries import EVENTS

SIDES = ("first", "second")
COLUMNS = ["measure", *SIDES, "median_first", "median_second", "embryos_first", "embryos_second", "p_embryos"]


def compare_groups(embryos: pd.DataFrame) -> pd.DataFrame:
    """A row for each measure and each pair of groups that both have it."""
    rows = []
    for measure in (*event_measures(embryos), *PARAMETERS):
        known = embryos.dropna(subset=measure)
        for pair in combinations(embryos["group"].dropna().unique(), 2):
            first, second = (known.loc[known["group"] == group, measure] for group in pair)
            if len(first) and len(second):
                p = rank_sum_p(first, second, exact=True)
                rows.append((measure, *pair, first.median(), second.median(), len(first), len(second), p))
    return pd.DataFrame(rows, columns=COLUMNS)


def event_measures(embryos: pd.DataFrame) -> list[str]:
    """The events' columns: in minutes, or in frames if no embryo has an interval."""
    timed = embryos[[f"{event}_min" for event in EVENTS]].notna().any(axis=None)
    return [f"{event}_{'min' if timed else 't'}" for event in EVENTS]
