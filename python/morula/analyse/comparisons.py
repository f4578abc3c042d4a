"""Two-sided rank-sum tests between fates, between signal classes, and between groups of embryos."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from morula.analyse.embryo import ICM, TE
from morula.analyse.signals import NEGATIVE, POSITIVE

LEAST_VALUES = 2
MOST_ARRANGEMENTS = 5000
"""Of a few embryos into two groups, for an exact test. With ties the usual approximation finds too much there."""
COLUMNS = [
    *("measure", "stage", "by", "first", "second", "median_first", "median_second"),
    *("cells_first", "cells_second", "embryos_first", "embryos_second", "p_cells", "p_embryos"),
]


def compare(cells: pd.DataFrame, embryos: pd.DataFrame, signals: list[str], cycle: str) -> pd.DataFrame:
    """A row for each measure, stage and pair. `cycle` names the column of cycle lengths.

    Cells of one embryo are not independent, so beside the paper's test over cells there is one over the embryos'
    medians: paired where each embryo has both kinds of cell.
    """
    cells = cells[~cells["excluded"]]
    groups = list(combinations(embryos["group"].dropna().unique(), 2))
    pairs = [("fate", ICM, TE), *((f"{name}_class", NEGATIVE, POSITIVE) for name in signals)]
    pairs += [("group", first, second) for first, second in groups]
    measures = [cycle, "peak_volume_um3", "aspect_ratio", *(f"{name}_level" for name in signals)]
    rows = [row for measure in measures for pair in pairs for row in _by_stage(cells, measure, *pair)]
    for measure in embryo_measures(embryos):
        for first, second in groups:
            sides = [embryos.loc[embryos["group"] == group, measure].dropna() for group in (first, second)]
            if all(len(side) for side in sides):
                medians, counts = [side.median() for side in sides], map(len, sides)
                rows.append(
                    [
                        measure,
                        None,
                        "group",
                        first,
                        second,
                        *medians,
                        None,
                        None,
                        *counts,
                        np.nan,
                        _p(*sides, exact=True),
                    ]
                )
    whole = dict.fromkeys(["stage", "cells_first", "cells_second"], "Int64")
    return pd.DataFrame(rows, columns=COLUMNS).astype(whole)


def embryo_measures(embryos: pd.DataFrame) -> list[str]:
    """What groups are compared by at the end of their movies. The share without any signal is only the rest."""
    return ["cells_last", *(name for name in embryos.columns if name == "icm_share" or "+" in name)]


def _by_stage(cells: pd.DataFrame, measure: str, by: str, first: str, second: str) -> Iterator[list[object]]:
    # Fate is judged partly from shape, and a class from its signal's level: those differences are no findings.
    circular = (by, measure) == ("fate", "aspect_ratio") or by.removesuffix("_class") + "_level" == measure
    if circular or measure not in cells or by not in cells:
        return
    for stage, table in cells[["embryo", "stage", by, measure]].dropna().groupby("stage"):
        sides = [table[table[by] == kind] for kind in (first, second)]
        if min(map(len, sides)) < LEAST_VALUES:
            continue
        values = [side[measure] for side in sides]
        medians = [side.groupby("embryo")[measure].median() for side in sides]
        over_embryos = _p(*medians, exact=True) if by == "group" else _paired_p((medians[0] - medians[1]).dropna())
        counts = [*map(len, values), *map(len, medians)]
        yield [
            measure,
            stage,
            by,
            first,
            second,
            *(each.median() for each in values),
            *counts,
            _p(*values),
            over_embryos,
        ]


def _p(first: "pd.Series[float]", second: "pd.Series[float]", *, exact: bool = False) -> float:
    if min(len(first), len(second)) < LEAST_VALUES:
        return np.nan
    if first.min() == first.max() == second.min() == second.max():
        return 1.0
    from scipy.stats import PermutationMethod, mannwhitneyu

    sides = first.to_numpy(float), second.to_numpy(float)
    if exact and math.comb(len(first) + len(second), len(first)) <= MOST_ARRANGEMENTS:
        return float(mannwhitneyu(*sides, method=PermutationMethod(MOST_ARRANGEMENTS)).pvalue)
    return float(mannwhitneyu(*sides).pvalue)


def _paired_p(differences: "pd.Series[float]") -> float:
    if len(differences) < LEAST_VALUES:
        return np.nan
    from scipy.stats import wilcoxon

    unequal = differences[differences != 0].to_numpy(float)
    return float(wilcoxon(unequal).pvalue) if len(unequal) > 1 else 1.0
