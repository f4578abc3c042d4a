"""Two-sided rank-sum tests between fates, between signal classes, by tags, and between groups of embryos."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, product

import numpy as np
import pandas as pd

from morula.analyse.censored import followed_alike, lengths, median_or_bound, quantile, scores
from morula.analyse.embryo import ICM, TE
from morula.analyse.signals import NEGATIVE, POSITIVE
from morula.analyse.spans import Spans
from morula.analyse.stages import LEAST_DIVISIONS
from morula.lineage.tags import TAGGED, UNTAGGED, tags_among
from morula.tables.groups import LEAST_VALUES, rank_sum_p

COUNTS = ("cells_last", "cells_same_time")
OF_PLACE = ("depth_um", "neighbours", "division_angle_deg")
"""Fates are judged from place, so that ICM and TE differ in these is no finding."""
OVER_LIFE = ("aspect_ratio", "depth_um", "neighbours", "_level")
"""The endings of measures that change as a cell ages, and are averaged over what was seen of it."""
AT_DIVISION = ("peak_volume_um3", "division_angle_deg")
"""Measures that only the cells have which were seen to divide."""
COLUMNS = [
    *("measure", "stage", "by", "first", "second", "median_first", "median_second"),
    *("cells_first", "cells_second", "embryos_first", "embryos_second", "p_cells", "p_embryos", "generation"),
]
Pair = tuple[str, str, str]
"""A column, and two of its values."""
_Row = dict[str, object]


def compare(
    cells: pd.DataFrame,
    stages: pd.DataFrame,
    embryos: pd.DataFrame,
    spans: Spans,
    signals: Mapping[str, Collection[str]],
    cycle: str,
    cohort: str,
) -> pd.DataFrame:
    """A row for each measure, `cohort` (stage or generation) and pair. `cycle` names the column of cycle lengths.

    Cells of one embryo are not independent, so beside the paper's test over cells there is one over the embryos'
    medians: paired where each embryo has both kinds of cell. `signals` has, for each signal, the embryos whose
    fates it gave: those are in no test of it by fate, which would be circular.
    """
    circular = {(f"{name}_level", "fate"): names for name, names in signals.items()}
    cells = cells[~cells["excluded"]]
    groups = [("group", *pair) for pair in combinations(embryos["group"].dropna().unique(), 2)]
    pairs = [("fate", ICM, TE), *((f"{name}_class", NEGATIVE, POSITIVE) for name in signals)]
    pairs += [(name, UNTAGGED, TAGGED) for name in tags_among(cells)]
    pairs += groups * (cohort == "stage" or spans.same_start)  # Generations count from each movie's first frame.
    measures = [cycle, "peak_volume_um3", "aspect_ratio", *(f"{name}_level" for name in signals), *OF_PLACE]
    rows: list[_Row] = []
    for measure, pair in product(measures, pairs):
        tested = comparable_cells(cells, measure, pair[0], spans)
        if left_out := circular.get((measure, pair[0])):
            tested = tested[~tested["embryo"].isin(left_out)]
        rows += _by_cohort(tested, cohort, measure, pair)
    for measure, pair, (stage, same) in product(stage_measures(stages), groups, stages.groupby("stage")):
        rows += [row | {"stage": stage} for row in _by_embryo(same, measure, pair)]
    for measure, pair in product(embryo_measures(embryos, spans), groups):
        rows += _by_embryo(embryos, measure, pair)
    whole = dict.fromkeys(["stage", "generation", "cells_first", "cells_second"], "Int64")
    return pd.DataFrame(rows, columns=COLUMNS).astype(whole)


def embryo_measures(embryos: pd.DataFrame, spans: Spans) -> list[str]:
    """The columns of the embryos' table by which groups can be compared."""
    measures = ["cells_last" if spans.ends_together else "cells_same_time", *_shares(embryos) * spans.same_end]
    measures += ["cavity_onset_min", "cavity_onset_frames", "cavity_onset_cells"]
    return [name for name in measures if name in embryos]


def stage_measures(stages: pd.DataFrame) -> list[str]:
    """The columns of the stages' table by which groups are compared."""
    return [name for name in ("wave_min", "wave_frames", "cavity_um3", *_shares(stages)) if name in stages]


def _shares(table: pd.DataFrame) -> list[str]:
    """The share without any signal is only the rest."""
    shares = [name for name in table.columns if name.endswith("_share")]
    return [name for name in shares if "+" in name or not name.endswith("-_share")]


def comparable_cells(cells: pd.DataFrame, measure: str, by: str, spans: Spans) -> pd.DataFrame:
    """The cells whose measure does not depend on when their group's movies start and end."""
    if by != "group" or spans.alike or not measure.endswith((*OVER_LIFE, *AT_DIVISION)):
        return cells
    seen = cells["division_t"].notna() if measure in AT_DIVISION else cells["complete"]
    return cells[seen & (seen.groupby([cells["embryo"], cells["generation"]]).transform("mean") >= LEAST_DIVISIONS)]


def comparable(embryos: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The embryos for which this is known. The count of a part of an embryo is not the embryo's."""
    known = embryos.dropna(subset=measure)
    return known[known["whole"]] if measure in COUNTS and "whole" in known else known


def _row(measure: str, pair: Pair, **sides: Sequence[float]) -> _Row:
    both = {f"{name}_{side}": two[at] for name, two in sides.items() for at, side in enumerate(("first", "second"))}
    return {"measure": measure, "by": pair[0], "first": pair[1], "second": pair[2], **both}


def _by_embryo(embryos: pd.DataFrame, measure: str, pair: Pair) -> Iterator[_Row]:
    known = comparable(embryos, measure)
    sides = [known.loc[known["group"] == group, measure] for group in pair[1:]]
    if all(len(side) for side in sides) and (measure in COUNTS or known[measure].any()):
        row = _row(measure, pair, median=[side.median() for side in sides], embryos=[len(side) for side in sides])
        yield row | {"p_embryos": rank_sum_p(*sides, exact=True)}


def _by_cohort(cells: pd.DataFrame, cohort: str, measure: str, pair: Pair) -> Iterator[_Row]:
    by, *kinds = pair
    # A class is judged from its signal's level: that difference is no finding.
    if by.removesuffix("_class") + "_level" == measure or measure not in cells or by not in cells:
        return
    if by == "fate" and measure in OF_PLACE:
        return
    for number, table in cells[["embryo", cohort, by]].join(lengths(cells, measure)).dropna().groupby(cohort):
        sides = [table[table[by] == kind] for kind in kinds]
        followed = followed_alike(sides)
        if min(map(len, sides)) < LEAST_VALUES or sum(side["exact"].sum() for side in followed) < LEAST_VALUES:
            continue
        medians = [_medians(side) for side in sides]
        counts = {"cells": [len(side) for side in sides], "embryos": [len(each) for each in medians]}
        yield _row(measure, pair, median=[quantile(side, 0.5) for side in sides], **counts) | {
            cohort: number,
            "p_cells": rank_sum_p(*_ranked(followed)),
            "p_embryos": rank_sum_p(*_ranked(medians), exact=True)
            if by == "group"
            else _paired_p(_differences(*medians)),
        }


def _medians(values: pd.DataFrame) -> pd.DataFrame:
    found = {name: median_or_bound(own) for name, own in values.groupby("embryo")}
    return pd.DataFrame(list(found.values()), list(found), ["value", "exact"])


def _ranked(sides: list[pd.DataFrame]) -> tuple["pd.Series[float]", "pd.Series[float]"]:
    both = scores(pd.concat(sides, ignore_index=True))
    return both.iloc[: len(sides[0])], both.iloc[len(sides[0]) :]


def _differences(first: pd.DataFrame, second: pd.DataFrame) -> "pd.Series[float]":
    """The differences of medians, in the embryos where it is certain which is the larger."""
    first, second = first.align(second, "inner")
    differences = first["value"] - second["value"]
    return differences[(first["exact"] | (differences > 0)) & (second["exact"] | (differences < 0))]


def _paired_p(differences: "pd.Series[float]") -> float:
    if len(differences) < LEAST_VALUES:
        return np.nan
    from scipy.stats import wilcoxon

    unequal = differences[differences != 0].to_numpy(float)
    return float(wilcoxon(unequal).pvalue) if len(unequal) > 1 else 1.0
