"""`fates.csv`: the fates that a person set. A new segmentation or table has other labels, so a row holds its place."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from morula.analyse.embryo import EXCLUDE, ICM, PLACE, TE, FatesFile
from morula.arrays import Floats
from morula.errors import MorulaError
from morula.images import VoxelSize
from morula.lineage import KEY, POSITION, Lineage, Nucleus
from morula.measure.geometry import describe_nuclei
from morula.pipeline.renumbering import labels_now
from morula.results import NUCLEI, Results, is_results, open_results
from morula.results.folder import FATES
from morula.tables import numbers, read_table, write_table

FATE_NAMES = {"icm": ICM, "inner cell mass": ICM, "te": TE, "trophectoderm": TE, EXCLUDE: EXCLUDE}
SAME_POSITION_UM = 0.1
"""What rounding in a spreadsheet can do to a table's position."""


def read_fates(source: Path, lineage: Lineage) -> tuple[FatesFile, list[str]]:
    """Read the fates in a results folder or beside a lineage file, and notes."""
    usual = source / FATES if source.is_dir() else source.with_suffix(f".{FATES}")
    manifest = open_results(source).manifest if is_results(source) else None
    by_position, voxel_size = bool(manifest and manifest.table), manifest.voxel_size_um if manifest else None
    if not (saves := browser_saves(usual)):
        unnamed = (source.parent / FATES).is_file() and not source.is_dir()
        advice = f"The {FATES} beside {source.name} was not used. If it is of this embryo, rename it {usual.name}."
        return FatesFile(usual.name, by_position=by_position), [advice] * unnamed
    columns = POSITION if by_position else PLACE
    table = _read(path := saves[-1], columns)
    rows, nuclei, renumbered = _checked(path, table, columns), {}, 0
    notes = [f"Of {len(saves)} files of fates, {path.name} was used, as it was saved last."] * (len(saves) > 1)
    for row, t, label, place in zip(rows.index, rows["t"], rows["label"], rows[columns].to_numpy(), strict=True):
        now: int | None = label
        if by_position and np.isfinite(place).all():
            now = _label_with(lineage.nuclei[lineage.nuclei["t"] == t], place)
        elif voxel_size and np.isfinite(place).all():
            now = _label_at(lineage, t, place, voxel_size)
        if now is not None and (t, now) in lineage.index:
            nuclei[row] = t, now
            renumbered += now != label
        else:
            lacking = "at a place that now has no nucleus" if now is None else "which is not in the lineage"
            notes.append(f"{path.name} names label {label} of frame {t}, {lacking}; that row was skipped.")
    if renumbered:
        notes.append(f"In {renumbered} of the rows of {path.name}, the nucleus at the row's place has another label.")
    named = [nuclei.get(row) for row in table.index]
    return FatesFile(usual.name, table.assign(fate=rows["fate"]), named, by_position), notes


def said_fates(results: Results, lineage: Lineage) -> dict[int, str]:
    """Give the fate that a person set for each cell, by track, without its descendants."""
    said = read_fates(results.path, lineage)[0].overrides
    return {lineage.nuclei["track"].to_numpy()[lineage.index.get_loc(at)].item(): fate for at, fate in said.items()}


def write_fate(results: Results, lineage: Lineage, nucleus: Nucleus, fate: str | None) -> None:
    """Set the fate of a nucleus's cell, or with None take it back. Other rows, and the user's own columns, stay."""
    file, nuclei = read_fates(results.path, lineage)[0], lineage.nuclei.set_index(KEY, drop=False)
    tracks, (own,) = nuclei["track"].to_dict(), nuclei.loc[[nucleus]].to_dict("records")
    names, scale = (POSITION, (1, 1, 1)) if file.by_position else (PLACE, results.voxel_size)
    table = file.rows.reindex(columns=list(dict.fromkeys([*file.rows, *KEY, *names, "fate"])))
    # A row whose fate was taken back, and that stayed for the user's own columns, is used again.
    bare = [(t, label) if pd.isna(said) else None for t, label, said in table[[*KEY, "fate"]].to_numpy().tolist()]
    ours = np.array([tracks.get(at or key) == own["track"] for at, key in zip(file.nuclei, bare, strict=True)], bool)
    table["fate"] = table["fate"].astype("str").mask(ours, fate)
    if fate is None:
        table = table[~ours | table.drop(columns=[*KEY, *names, "fate"]).notna().any(axis=1)]
    elif not ours.any():
        place = {name: round(own[axis] / size, 3) for name, axis, size in zip(names, POSITION, scale, strict=True)}
        rows = [*table.to_dict("records"), dict(zip(KEY, nucleus, strict=True)) | place | {"fate": fate}]
        table = pd.DataFrame(rows, columns=table.columns)
    write_table([results.path / FATES, *browser_saves(results.path / FATES)][-1], table)


def browser_saves(usual: Path) -> list[Path]:
    """The latest last. A browser does not replace a file but saves `fates (1).csv`, which has all the rows."""
    stem, ending = re.escape(usual.stem), re.escape(usual.suffix)
    saved = [path for path in usual.parent.iterdir() if re.fullmatch(rf"{stem}( ?\(\d+\))?{ending}", path.name)]
    return sorted(saved, key=lambda path: (path.stat().st_mtime_ns, path != usual, path.name))


def has_fates(results: Results) -> bool:
    """Whether a person has set any in this folder."""
    saves = browser_saves(results.path / FATES)
    return bool(saves and _read(saves[-1], PLACE)["fate"].count())


def place_fates(results: Results, frames: Collection[int]) -> None:
    """Before these frames get new labels, add the place to their rows that were written without one."""
    if not (saves := browser_saves(results.path / FATES)):
        return
    table = _read(path := saves[-1], PLACE)
    rows = _checked(path, table, PLACE)
    bare = rows[rows[PLACE].isna().any(axis=1) & rows["t"].isin(frames)]
    found = []
    for t in bare["t"].unique().tolist():
        if (current := results.labels.path(t).exists()) or results.labels.uncorrected_path(t).exists():
            centres = describe_nuclei(results.labels.read(t, uncorrected=not current), (1, 1, 1)).set_index("label")
            found.append(bare.loc[bare["t"] == t, ["label"]].join(centres[POSITION], "label")[POSITION].dropna())
    if found and len(places := pd.concat(found).set_axis(PLACE, axis="columns").round(1)):
        write_table(path, table.assign(**places.combine_first(rows[PLACE]).to_dict("series")))


def follow_fates(results: Results, nuclei: pd.DataFrame) -> None:
    """Before this table of positions replaces the folder's, give the rows that it would mislead their new place."""
    if not (saves := browser_saves(results.path / FATES)) or not (results.path / NUCLEI).exists():
        return
    table = _read(path := saves[-1], POSITION)
    rows, before, places = _checked(path, table, POSITION), results.nuclei(), {}
    for t, own in rows.groupby("t"):
        old, new = before[before["t"] == t], nuclei[nuclei["t"] == t]
        now = labels_now(old, new) if len(old) else {}
        for row, label, place in zip(own.index, own["label"], own[POSITION].to_numpy(), strict=True):
            placed = np.isfinite(place).all()
            was = _label_with(old, place) if placed else label
            if was is not None and was in now and now[was] != (_label_with(new, place) if placed else label):
                # A nucleus that is gone keeps its old place, so that no other takes its fate.
                found = old[old["label"] == was] if now[was] is None else new[new["label"] == now[was]]
                places[row] = found[POSITION].iloc[0]
    if places:
        moved = pd.DataFrame(places).T.combine_first(rows[POSITION])
        write_table(path, table.assign(**{name: moved[name] for name in POSITION}))


def _read(path: Path, place: list[str]) -> pd.DataFrame:
    return read_table(path, [*KEY, "fate"], place)


def _checked(path: Path, table: pd.DataFrame, place: list[str]) -> pd.DataFrame:
    """The rows that have a fate."""
    table = table.dropna(subset="fate").reindex(columns=[*KEY, "fate", *place])
    fates = table["fate"].astype(str).str.casefold().map(FATE_NAMES)
    if fates.isna().any():
        raise MorulaError(f"{path}: '{table['fate'][fates.isna()].iloc[0]}' is no fate. Write ICM, TE or exclude.")
    nuclei = {name: numbers(path, table, name, whole=True).astype(int) for name in KEY}
    return table.assign(fate=fates, **nuclei, **{name: numbers(path, table, name, empty=True) for name in place})


def _label_at(lineage: Lineage, t: int, place: Floats, voxel_size: VoxelSize) -> int | None:
    """The label of the nearest nucleus, if a ball of its volume holds the place."""
    frame = lineage.nuclei[lineage.nuclei["t"] == t]
    distances = np.linalg.norm(frame[POSITION].to_numpy(float) - place * voxel_size, axis=1)
    holding = 4 / 3 * np.pi * distances**3 <= frame["volume_um3"].to_numpy(float)
    return int(frame["label"].iloc[np.where(holding, distances, np.inf).argmin()]) if holding.any() else None


def _label_with(frame: pd.DataFrame, position: Floats) -> int | None:
    """The label of the nucleus that a table lists at this very position."""
    distances = np.linalg.norm(frame[POSITION].to_numpy(float) - position, axis=1)
    return int(frame["label"].iloc[distances.argmin()]) if (distances <= SAME_POSITION_UM).any() else None
