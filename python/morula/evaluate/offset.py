"""How a truth's frame numbers differ from a prediction's: MaMuT's count from 0, whatever the files are called."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from morula.arrays import Rows
from morula.evaluate.matching import MAX_REACH_UM, REACH_SPACINGS, MatchBy, has_positions
from morula.lineage import NO_PARENT, POSITION, Lineage
from morula.mentions import option

SAMPLE = 2000
"""So many true nuclei are used, spread through the movie. Some dozens are then daughters, which date a frame best."""
EXACT, CLOSE = 0.01, 0.3
"""Distances in spacings: less than the first is rounding, and at the right offset most are less than the second."""
SURE = 3.0
"""Standard errors by which another offset must fit better than the frame numbers as they are."""
LEAST_SHARED = 0.5
"""The least overlap, as a share of the shorter side's frames. With less, one period's end could pass for a start."""


def find_offset(predicted: Lineage, truth: Lineage, by: MatchBy) -> int:
    """What to add to the truth's frame numbers. It is 0 unless another number is clearly better."""
    if by == "position" and not (has_positions(predicted) and has_positions(truth)):
        return 0
    misfits = (_by_position if by == "position" else _by_label)(predicted, truth)
    if misfits.empty or truth.nuclei["t"].nunique() < 2:  # In a still embryo, one frame is like any other.
        return 0
    ours, true = (each.nuclei["t"].unique() for each in (predicted, truth))
    shared = pd.Series(np.subtract.outer(ours, true).ravel()).value_counts()
    fits = misfits.groupby("offset")["misfit"].agg(["mean", "median"]).assign(shared=shared)
    fits = fits[(fits["median"] < np.log(CLOSE)) & (fits["shared"] >= LEAST_SHARED * min(len(ours), len(true)))]
    if fits.empty:
        return 0
    best = int(fits.round(6).sort_values(["mean", "shared"], ascending=[True, False]).index[0])
    there, here = (misfits[misfits["offset"] == offset].set_index("row")["misfit"] for offset in (best, 0))
    if here.empty:
        return best if shared[best] > 1 else 0
    gain = (here - there).dropna()
    if gain.empty:
        return best if here.median() >= np.log(CLOSE) else 0
    return best if len(gain) > 1 and gain.mean() > SURE * gain.std() / np.sqrt(len(gain)) else 0


def shifted(truth: Lineage, offset: int) -> Lineage:
    """The truth with the offset added to its frame numbers."""
    return Lineage(truth.nuclei.assign(t=truth.nuclei["t"] + offset, parent_t=truth.nuclei["parent_t"] + offset))


def offset_note(offset: int, name: str) -> list[str]:
    """What to tell the user of an offset that was found."""
    note = (
        f"The truth counts its frames differently: its frame t shows frame t {'+' if offset > 0 else '-'} "
        f"{abs(offset)} of {name}, and was scored so. {option('truth_offset')} overrules that."
    )
    return [note] if offset else []


def _by_position(predicted: Lineage, truth: Lineage) -> pd.DataFrame:
    """For each true nucleus and predicted frame: the log of the distance to the nearest nucleus, in spacings."""
    from scipy.spatial import KDTree

    places, spacing = truth.nuclei[POSITION].to_numpy(float), np.empty(len(truth.nuclei))
    for frame in map(np.asarray, truth.nuclei.groupby("t").indices.values()):
        spacing[frame] = np.clip(
            np.median(KDTree(places[frame]).query(places[frame], k=[2])[0]), 1e-6, MAX_REACH_UM / REACH_SPACINGS
        )
    rows = _sample(np.arange(len(places)))
    distances = {
        t: KDTree(frame[POSITION].to_numpy(float)).query(places[rows])[0] / spacing[rows]
        for t, frame in predicted.nuclei.groupby("t")
    }
    return _table(truth, rows, distances)


def _by_label(predicted: Lineage, truth: Lineage) -> pd.DataFrame:
    """The misfits of `_by_position`, from labels alone: a true link fits exactly, or not at all."""

    def links(lineage: Lineage) -> pd.Series:
        nuclei = lineage.nuclei[lineage.parents != NO_PARENT]
        named = nuclei[["label", "parent_label"]].assign(span=nuclei["t"] - nuclei["parent_t"]).astype("int64")
        return pd.util.hash_pandas_object(named, index=False)

    ours, true = links(predicted), links(truth)
    rows = _sample(true.index.to_numpy())
    distances = {t: 1.0 - true[rows].isin(frame).to_numpy() for t, frame in ours.groupby(predicted.nuclei["t"])}
    return _table(truth, rows, distances)


def _sample(rows: Rows) -> Rows:
    return rows if len(rows) <= SAMPLE else np.random.default_rng(0).choice(rows, SAMPLE, replace=False)


def _table(truth: Lineage, rows: Rows, distances: Mapping[Any, Any]) -> pd.DataFrame:
    offsets = np.subtract.outer(np.array(list(distances), np.int64), truth.nuclei["t"].to_numpy()[rows])
    misfits = np.log(np.clip(list(distances.values()), EXACT, REACH_SPACINGS))
    return pd.DataFrame({"row": np.tile(rows, len(distances)), "offset": offsets.ravel(), "misfit": misfits.ravel()})
