"""Signal-positive or negative. As in the paper, embryos are scaled alike, and the pooled cells are split at the minimum
of their kernel density. Only an embryo with both kinds of cell can give its own scale; the others take theirs."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from morula.analyse.bimodality import CLEAR_VALLEY, HIGHEST_VALLEY, LEAST_CELLS, split_modes
from morula.analyse.inheritance import carried_back
from morula.analyse.signal_levels import SignalLevels
from morula.arrays import Floats
from morula.words import listed

POSITIVE, NEGATIVE = "positive", "negative"
Embryos = Mapping[str, SignalLevels]


@dataclass(frozen=True, eq=False)
class Split:
    """One signal's cells at one stage."""

    signal: str
    stage: int | None
    """The cohort's stage; None where the embryos have none, or not the same."""
    scaled: Floats
    """The values of which `density` is made."""
    density: pd.DataFrame
    """`scaled` and `density`; empty where there are too few cells."""
    threshold: float | None
    """The scaled level between negative and positive cells; None where there are not two modes."""
    remark: str
    notes: list[str]
    """What the user should know."""


def classify(signal: str, embryos: Embryos) -> tuple[Split, dict[str, pd.DataFrame]]:
    """For each embryo's cells: `SIGNAL_scaled`, `SIGNAL_class` and `SIGNAL_class_source`."""
    first: Embryos = {name: levels for name, levels in embryos.items() if len(levels.cohort)}
    measured = first
    pool, threshold = _two_kinds(measured, HIGHEST_VALLEY)
    # A reporter takes hours to fade from the cells that have turned it off, so the next stage may be clearer.
    if threshold is None and (found := _two_kinds(later := _next_stage(measured), CLEAR_VALLEY))[1] is not None:
        measured, (pool, threshold) = later, found

    references = {} if threshold is None else _references(pool, threshold)
    scales = {name: levels.ends[1] for name, levels in (references or pool).items()}
    notes: list[str] = []
    if threshold is not None:
        borrowed, notes = _borrowed_scales(signal, measured, references, threshold)
        scales |= borrowed
    # The paper's unit, the embryo's mean: exactly so for one embryo, and the same share of the bright level for all.
    unit = float(_pooled(pool).clip(0).mean()) if pool else 1.0
    columns = {}
    for name, levels in embryos.items():
        shares = levels.values.iloc[:0]
        if name in scales:
            shares = _shares(levels := measured[name], scales[name], threshold if name in references else None)
        columns[name] = _classes(levels.cells, shares, threshold).assign(scaled=shares / unit).add_prefix(f"{signal}_")

    stage, values = _stage(measured), _pooled(pool) / unit
    threshold = None if threshold is None else threshold / unit
    remark = _remark(signal, values, stage, threshold) if first else f"{signal} has no measured cell to class."
    if threshold is not None and _stage(first) not in (None, stage):
        remark += f" The {_stage(first)}-cell stage does not have two modes."
    notes = [remark] if threshold is None else notes
    return Split(signal, stage, values, split_modes(values)[0], threshold, remark, notes), columns


def _pooled(embryos: Embryos) -> Floats:
    """The cohorts' values, as shares of their own embryo's bright level."""
    return np.concatenate([[], *(levels.cohort / levels.ends[1] for levels in embryos.values())])


def _two_kinds(embryos: Embryos, valley: float) -> tuple[Embryos, float | None]:
    """The embryos that were pooled, and their threshold as a share of the bright level, if they have one."""
    lit = {name: levels for name, levels in embryos.items() if levels.is_lit}
    # Many embryos with one kind of cell can drown the few that have two.
    for pool in (lit, {name: levels for name, levels in lit.items() if levels.has_two_modes}):
        threshold = split_modes(_pooled(pool), valley)[1]
        if threshold is not None and (references := _references(pool, threshold)):
            again = split_modes(_pooled(references), valley)[1]
            return (references, again) if again is not None and _references(references, again) else (pool, threshold)
    return lit, None


def _references(embryos: Embryos, threshold: float) -> Embryos:
    """The embryos with both kinds of cell. One that the others would put all on one side must show it clearly."""
    both = {name: levels for name, levels in embryos.items() if levels.has_both_kinds(threshold)}
    clear = [threshold * levels.ends[1] for levels in both.values() if levels.has_two_modes]
    lowest, highest = min(clear, default=0), max(clear, default=np.inf)
    return {name: levels for name, levels in both.items() if levels.ends[1] > lowest and levels.ends[0] <= highest}


def _next_stage(embryos: Embryos) -> Embryos:
    """The levels at the next stage, in the embryos that have half of it."""
    later = {name: levels.at(levels.generation + 1) for name, levels in embryos.items()}
    return {name: later[name] if len(later[name].cohort) >= len(now.cohort) else now for name, now in embryos.items()}


def _borrowed_scales(
    signal: str, embryos: Embryos, references: Embryos, threshold: float
) -> tuple[dict[str, float], list[str]]:
    """For embryos with one kind of cell, the others' bright level, if all of those agree on which kind it is."""
    bright = [levels.ends[1] for levels in references.values()]
    even = {name: levels.ends for name, levels in embryos.items() if name not in references}
    unclear = [
        name for name, (dim, top) in even.items() if top > threshold * min(bright) and dim <= threshold * max(bright)
    ]
    clear = [name for name in even if name not in unclear]
    start = f"{signal} shows only one kind of cell in"
    notes = [
        f"{start} {listed(clear)}, so the counts there were judged against the other embryos'. That is right only if "
        "all were imaged alike."
    ] * bool(clear)
    notes += [
        f"{start} {listed(unclear)}, at a level between the other embryos' negative and positive cells, so no cell "
        "there is called either."
    ] * bool(unclear)
    return dict.fromkeys(clear, float(np.median(bright))), notes


def _shares(levels: SignalLevels, bright: float, threshold: float | None) -> "pd.Series[float]":
    """The levels as shares of the bright one, for the cohort, the undivided cells beside it, and all later ones.

    Bleaching changes the bright level, so given a `threshold`, a later generation with two clear kinds has its own.
    """
    cells = levels.cells.loc[levels.values.index]
    start = cells["first_t"][levels.cohort.index].min()
    beside = (cells["generation"] < levels.generation) & cells["division_t"].isna() & (cells["last_t"] >= start)
    parts: list[pd.Series[float]] = [levels.values[beside] / bright]
    for generation in range(levels.generation, cells["generation"].max() + 1):
        now = levels.at(generation)
        if threshold is not None and now.has_two_modes and now.has_both_kinds(threshold):
            bright = now.ends[1]
        parts.append(now.cohort / bright)
    return pd.concat(parts)


def _classes(cells: pd.DataFrame, shares: "pd.Series[float]", threshold: float | None) -> pd.DataFrame:
    above = shares.iloc[:0] if threshold is None else (shares > threshold).astype(float)
    classes = carried_back(cells, above, POSITIVE, NEGATIVE)["verdict"].mask(cells["excluded"])
    source = pd.Series(np.where(cells.index.isin(shares.index), "level", "descendants"), cells.index)
    return pd.DataFrame({"class": classes, "class_source": source.where(classes.notna())})


def _stage(embryos: Embryos) -> int | None:
    stages = {levels.cells["stage"][levels.cohort.index[0]] for levels in embryos.values()}
    return int(stage) if len(stages) == 1 and pd.notna(stage := stages.pop()) else None


def _remark(signal: str, values: Floats, stage: int | None, threshold: float | None) -> str:
    cohort = f"{len(values)} cells" + f" of the {stage}-cell stage" * bool(stage)
    if threshold is not None:
        remark = f"{signal}: {(values > threshold).sum()} of {cohort} are positive (above {threshold:.2f} of the mean)."
        return remark + " The two modes are barely apart." * (split_modes(values, CLEAR_VALLEY)[1] is None)
    if not len(values):
        trouble = "is not above its background"
    elif len(values) < LEAST_CELLS:
        trouble = f"was measured in only {cohort}"
    elif split_modes(values)[1] is None:
        trouble = f"does not have two modes among {cohort}"
    else:
        trouble = f"has two modes among {cohort} that differ too little"
    return f"{signal} {trouble}, so no cell is called positive or negative."
