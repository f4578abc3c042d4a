"""Signal-positive or negative, as in the paper: each embryo is scaled by its mean, and the pooled cells are split at
the minimum of their kernel density."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from morula.analyse.inheritance import carried_back, handed_down
from morula.measure.runs import Floats

POSITIVE, NEGATIVE = "positive", "negative"
PAPER_STAGE = 32
LEAST_CELLS = 8
LEAST_IN_MODE = 3
LEAST_SHARE_IN_MODE = 0.1
HIGHEST_VALLEY = 0.95
"""The density between two modes must fall to this share of the lower one, which few samples of one mode do."""
CLEAR_VALLEY = 0.8
"""Asked of a second stage, which is a second chance for noise. A split above it is called weak."""
GRID_POINTS = 512


@dataclass(frozen=True, eq=False)
class Split:
    """One signal's cells at one stage."""

    signal: str
    stage: int
    density: pd.DataFrame
    """`scaled` and `density`; empty where there are too few cells."""
    threshold: float | None
    """None where there are not two modes."""
    remark: str


def classify(signal: str, cells: Mapping[str, pd.DataFrame]) -> tuple[Split, dict[str, pd.DataFrame]]:
    """For each embryo's cells, which have `SIGNAL_level`: `SIGNAL_scaled` and `SIGNAL_class`."""
    level = f"{signal}_level"
    usable = {name: table[table[level].notna() & ~table["excluded"]] for name, table in cells.items()}
    counts = pd.concat(usable)["stage"].value_counts()
    fullest = PAPER_STAGE if counts.empty else int(counts.index[0])
    first = stage = PAPER_STAGE if counts.get(PAPER_STAGE, 0) >= PAPER_STAGE / 2 else fullest
    scaled = _scaled(usable, level, stage)
    density, threshold = split_modes(np.concatenate([[], *scaled.values()]))
    # A reporter takes hours to fade from the cells that have turned it off, so the next stage may be clearer.
    if threshold is None and counts.get(2 * stage, 0) >= stage:
        later = _scaled(usable, level, 2 * stage)
        if (found := split_modes(np.concatenate([[], *later.values()]), CLEAR_VALLEY))[1] is not None:
            stage, scaled, (density, threshold) = 2 * stage, later, found
    pooled = np.concatenate([[], *scaled.values()])

    cohort = f"{len(pooled)} cells of the {stage}-cell stage"
    if threshold is not None:
        remark = f"{signal}: {(pooled > threshold).sum()} of {cohort} are positive (above {threshold:.2f} of the mean)."
        remark += " The two modes are barely apart." * (split_modes(pooled, CLEAR_VALLEY)[1] is None)
        remark += f" The {first}-cell stage does not have two modes." * (stage != first)
    elif not scaled:
        remark = f"{signal} is not above its background, so no cell is called positive or negative."
    elif len(pooled) < LEAST_CELLS:
        remark = f"{signal} was measured in only {cohort}, so no cell is called positive or negative."
    else:
        remark = f"{signal} does not have two modes among {cohort}, so no cell is called positive or negative."

    columns = {}
    for name, table in cells.items():
        own = scaled.get(name, pd.Series(dtype=float))
        above = own.iloc[:0] if threshold is None else (own > threshold).astype(float)
        classes = carried_back(table, handed_down(table, above), POSITIVE, NEGATIVE)["verdict"]
        columns[name] = pd.DataFrame({f"{signal}_scaled": own, f"{signal}_class": classes}, table.index)
    return Split(signal, stage, density, threshold, remark), columns


def _scaled(cells: Mapping[str, pd.DataFrame], level: str, stage: int) -> dict[str, "pd.Series[float]"]:
    levels = {name: table.loc[table["stage"] == stage, level] for name, table in cells.items()}
    return {name: values / values.mean() for name, values in levels.items() if values.mean() > 0}


def split_modes(values: Floats, highest_valley: float = HIGHEST_VALLEY) -> tuple[pd.DataFrame, float | None]:
    """A Gaussian kernel density with Scott's bandwidth, and the bottom of its clearest valley if it has one."""
    if len(values) < LEAST_CELLS or np.ptp(values) <= 1e-9 * np.abs(values).max():
        return pd.DataFrame({"scaled": [], "density": []}), None
    width = values.std(ddof=1) * len(values) ** -0.2
    grid = np.linspace(values.min() - 3 * width, values.max() + 3 * width, GRID_POINTS)
    density = np.exp(-(((grid[:, None] - values) / width) ** 2) / 2).mean(axis=1) / (width * np.sqrt(2 * np.pi))
    lower_mode = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    below = np.searchsorted(np.sort(values), grid)
    populous = np.minimum(below, len(values) - below) >= max(LEAST_IN_MODE, LEAST_SHARE_IN_MODE * len(values))
    valley = np.where(populous, density / lower_mode, 1.0)
    threshold = float(grid[valley.argmin()]) if valley.min() <= highest_valley else None
    return pd.DataFrame({"scaled": grid, "density": density}), threshold
