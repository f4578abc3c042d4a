"""Generations as the paper defines them: by the divisions on a cell's own path, not by the embryo's cell count.

Generation 3 is the 8-cell stage, and its daughters are the 16-cell stage however many cells the embryo has by then.
"""

import numpy as np
import pandas as pd

from morula.analyse.cycles import bystanders, founders
from morula.analyse.embryo import MeasuredEmbryo

MISCOUNT = 1 / 8
"""A first frame this close to a power of two may be a whole stage with a cell missed, or one too many."""
BETWEEN_WAVES_MIN = 180.0
"""The least pause that tells two waves of divisions apart."""
LAST_GENERATION = 52  # whose stage a table still holds exactly; no real lineage comes near it


def number_generations(embryo: MeasuredEmbryo, cells: pd.DataFrame) -> pd.DataFrame:
    """`generation`, `stage` (2 to that power), and `stage_estimated` where no division that was seen tells it.

    In an embryo without stages, the first frame's cells are generation 0.
    """
    steps: dict[int, int] = {}
    for track, mother in zip(cells.index, cells["mother_track"], strict=True):
        steps[track] = steps.get(mother, -1) + 1
    depth, root = pd.Series(list(steps.values()), cells.index, int), founders(cells)
    first, guessed = _first_generations(embryo, cells)
    generation = root.map(first) + depth
    estimated = generation.isna()
    late = cells[estimated & (depth == 0)]
    generation = generation.fillna(root.map(_late_generations(late, cells[~estimated], generation)) + depth)
    generation = generation.clip(upper=LAST_GENERATION).astype(int)
    stage = (2**generation).astype("Int64") if embryo.has_stages else pd.Series(None, cells.index, "Int64")
    return pd.DataFrame({"generation": generation, "stage": stage, "stage_estimated": estimated | root.isin(guessed)})


def _first_generations(embryo: MeasuredEmbryo, cells: pd.DataFrame) -> tuple["pd.Series[float]", pd.Index]:
    """A movie that starts in a wave has two generations, and those cells that divide first are of the older one.

    Also the cells that this cannot tell apart, as in a single stack. They all get the generation that most have.
    """
    first = cells[cells["first_t"] == cells["first_t"].min()]
    guessed = first.index[:0]
    if embryo.start_stage or first.empty or not embryo.has_stages:
        return pd.Series(float(np.log2(embryo.start_stage or 1)), first.index), guessed
    divisions = first.loc[~bystanders(cells), "division_t"].fillna(cells["last_t"].max() + 1).sort_values()
    count = len(divisions)
    older, nearest = int(np.log2(count)), round(np.log2(count))
    undivided = 2 ** (older + 1) - count
    generations = pd.Series(float(nearest), first.index)
    if undivided < count:
        pause = divisions.iloc[undivided] - divisions.iloc[undivided - 1]
        if abs(count / 2**nearest - 1) > MISCOUNT or pause > embryo.frames_in(BETWEEN_WAVES_MIN):
            generations[divisions.index] = older + (np.arange(count) >= undivided)
            if not pause:
                guessed = divisions.index[divisions == divisions.iloc[undivided]]
                generations[guessed] = np.ceil(generations[guessed].median())
    return generations, guessed


def _late_generations(late: pd.DataFrame, known: pd.DataFrame, generation: "pd.Series[float]") -> "pd.Series[float]":
    """The generation of a cell after a broken link: the one that divides when it does, or that most have at its
    start."""
    if late.empty:
        return pd.Series(dtype=float)
    ours = generation[known.index]
    births, waves = (known[name].groupby(ours).median().dropna() for name in ("first_t", "division_t"))
    living = births.index[np.maximum(np.searchsorted(births.cummax(), late["first_t"], "right") - 1, 0)]
    guesses = pd.Series(living, late.index)
    if len(waves):
        nearest = np.abs(late[["division_t"]].to_numpy() - waves.to_numpy()).argmin(axis=1)
        guesses = guesses.where(late["division_t"].isna(), waves.index[nearest].to_numpy())
    return guesses
