"""The tables that mending starts from: each frame's nuclei and spare candidates as the network gave them."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from morula.folders.digests import digest, file_digest
from morula.images import Labels
from morula.measure.geometry import describe_nuclei
from morula.results import Results
from morula.track.nodes import SPARE


def remember_unmended(results: Results, t: int, nuclei: pd.DataFrame, spares: pd.DataFrame | None) -> None:
    """Keep `describe_nuclei` of a frame that has just been segmented and stored, and of its spares."""
    results.cache.put("unmended", t, _key(results, t, results.labels.uncorrected_path(t)), nuclei)
    if spares is not None:
        results.cache.put("spares", t, _key(results, t, results.labels.spares_path(t)), spares)


def unmended_nuclei(results: Results, t: int) -> pd.DataFrame:
    """`describe_nuclei` of a frame before mending, with a column `t`."""
    store = results.labels
    path = store.unmended_path(t) if store.unmended_path(t).exists() else store.uncorrected_path(t)
    return _described(results, "unmended", t, path, store.read_unmended)


def spare_nuclei(results: Results, frames: Iterable[int], nuclei: pd.DataFrame) -> pd.DataFrame:
    """`describe_nuclei` of these frames' spares, with their probabilities. Their background is that of the `nuclei`."""
    store, tables = results.labels, [nuclei[:0].assign(**{SPARE: np.nan})]
    for t in frames:
        if (origin := store.origin(t)) and origin.spares:
            table = _described(results, "spares", t, store.spares_path(t), store.read_spares)
            tables.append(table.assign(**{SPARE: np.array(origin.spares)[table["label"] - 1]}))
    spares = pd.concat(tables, ignore_index=True)
    background = (nuclei["histone_mean"] - nuclei["brightness"]).groupby(nuclei["t"]).median()
    return spares.assign(brightness=spares["histone_mean"] - spares["t"].map(background))


def _described(results: Results, kind: str, t: int, path: Path, read: Callable[[int], Labels]) -> pd.DataFrame:
    key = _key(results, t, path)
    if (table := results.cache.get(kind, t, key)) is None:
        labels = read(t)
        image = results.movie().frames[t].read(labels.region) if labels.voxels.size else None
        results.cache.put(kind, t, key, table := describe_nuclei(labels, results.voxel_size, image))
    return table.assign(t=t)


def _key(results: Results, t: int, path: Path) -> str:
    origin = results.labels.origin(t)
    return digest(file_digest(path), origin and origin.sample, results.voxel_size)
