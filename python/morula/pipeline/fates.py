"""`fates.csv`: the fates that a person set. Segmenting again changes the labels, so a row also holds its place."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from morula.analyse.embryo import EXCLUDE, ICM, PLACE, TE, FatesFile
from morula.errors import MorulaError
from morula.images import VoxelSize
from morula.lineage import KEY, POSITION, Lineage
from morula.measure.geometry import describe_nuclei
from morula.measure.runs import Floats
from morula.results import Results, is_results, open_results
from morula.results.folder import FATES
from morula.tables import numbers, read_table, write_table

FATE_NAMES = {"icm": ICM, "inner cell mass": ICM, "te": TE, "trophectoderm": TE, EXCLUDE: EXCLUDE}


def read_fates(source: Path, lineage: Lineage) -> tuple[FatesFile, list[str]]:
    """Those in a results folder or beside a lineage file, and notes."""
    usual = source / FATES if source.is_dir() else source.with_suffix(f".{FATES}")
    if not (saves := _saves(usual)):
        unnamed = (source.parent / FATES).is_file() and not source.is_dir()
        advice = f"The {FATES} beside {source.name} was not used. If it is of this embryo, rename it {usual.name}."
        return FatesFile(usual.name), [advice] * unnamed
    voxel_size = open_results(source).manifest.voxel_size_um if is_results(source) else None
    table = _read(path := saves[-1])
    rows, nuclei, renumbered = _checked(path, table), {}, 0
    notes = [f"Of {len(saves)} files of fates, {path.name} was used, as it was saved last."] * (len(saves) > 1)
    for row, t, label, place in zip(rows.index, rows["t"], rows["label"], rows[PLACE].to_numpy(), strict=True):
        now = _label_at(lineage, t, place, voxel_size) if voxel_size and np.isfinite(place).all() else label
        if now is not None and (t, now) in lineage.index:
            nuclei[row] = t, now
            renumbered += now != label
        else:
            lacking = "at a place that now has no nucleus" if now is None else "which is not in the lineage"
            notes.append(f"{path.name} names label {label} of frame {t}, {lacking}; that row was skipped.")
    if renumbered:
        notes.append(f"In {renumbered} of the rows of {path.name}, the nucleus at the row's place has another label.")
    return FatesFile(usual.name, table.assign(fate=rows["fate"]), [nuclei.get(row) for row in table.index]), notes


def _saves(usual: Path) -> list[Path]:
    """The latest last. A browser does not replace a file but saves `fates (1).csv`, which has all the rows."""
    stem, ending = re.escape(usual.stem), re.escape(usual.suffix)
    saved = [path for path in usual.parent.iterdir() if re.fullmatch(rf"{stem}( ?\(\d+\))?{ending}", path.name)]
    return sorted(saved, key=lambda path: (path.stat().st_mtime_ns, path != usual, path.name))


def place_fates(results: Results, frames: Collection[int]) -> None:
    """Before these frames get new labels, add the place to their rows that were written without one."""
    if not (saves := _saves(results.path / FATES)):
        return
    table = _read(path := saves[-1])
    rows = _checked(path, table)
    bare = rows[rows[PLACE].isna().any(axis=1) & rows["t"].isin(frames)]
    found = []
    for t in bare["t"].unique().tolist():
        if (current := results.labels.path(t).exists()) or results.labels.uncorrected_path(t).exists():
            centres = describe_nuclei(results.labels.read(t, uncorrected=not current), (1, 1, 1)).set_index("label")
            found.append(bare.loc[bare["t"] == t, ["label"]].join(centres[POSITION], "label")[POSITION].dropna())
    if found and len(places := pd.concat(found).set_axis(PLACE, axis="columns").round(1)):
        write_table(path, table.assign(**places.combine_first(rows[PLACE]).to_dict("series")))


def _read(path: Path) -> pd.DataFrame:
    return read_table(path, [*KEY, "fate"], PLACE)


def _checked(path: Path, table: pd.DataFrame) -> pd.DataFrame:
    """The rows that have a fate."""
    table = table.dropna(subset="fate").reindex(columns=[*KEY, "fate", *PLACE])
    fates = table["fate"].astype(str).str.casefold().map(FATE_NAMES)
    if fates.isna().any():
        raise MorulaError(f"{path}: '{table['fate'][fates.isna()].iloc[0]}' is no fate. Write ICM, TE or exclude.")
    nuclei = {name: numbers(path, table, name, whole=True).astype(int) for name in KEY}
    return table.assign(fate=fates, **nuclei, **{name: numbers(path, table, name, empty=True) for name in PLACE})


def _label_at(lineage: Lineage, t: int, place: Floats, voxel_size: VoxelSize) -> int | None:
    """Of the nearest nucleus, if a ball of its volume holds the place."""
    frame = lineage.nuclei[lineage.nuclei["t"] == t]
    distances = np.linalg.norm(frame[POSITION].to_numpy(float) - place * voxel_size, axis=1)
    holding = 4 / 3 * np.pi * distances**3 <= frame["volume_um3"].to_numpy(float)
    return int(frame["label"].iloc[np.where(holding, distances, np.inf).argmin()]) if holding.any() else None
