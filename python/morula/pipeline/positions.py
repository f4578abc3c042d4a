"""A user's table of nuclear positions, as the source of a results folder."""

from pathlib import Path

import numpy as np
import pandas as pd

from morula.errors import MorulaError
from morula.images import VoxelSize
from morula.images.limits import MAX_FRAME_NUMBER, MAX_LABEL, check_voxel_size
from morula.lineage import KEY, POSITION
from morula.lineage.formats import LineageFile, open_lineage
from morula.lineage.formats.spot_tables import read_spots
from morula.mentions import option
from morula.pipeline.detections import DETECTION_COLUMNS, detections_key, store_detections
from morula.pipeline.embryo_choice import anchor_older_folder
from morula.pipeline.fates import follow_fates
from morula.pipeline.inputs import attach_table, set_interval
from morula.pipeline.renumbering import follow_labels
from morula.results import Results
from morula.tables import numbers, read_table
from morula.tables.reading import TABLE_ENDINGS


def import_positions(
    results: Results, path: Path, voxel_size: VoxelSize | None = None, interval: float | None = None
) -> None:
    """Take the nuclei from a table of `t,label,z_um,y_um,x_um[,volume_um3]`, or from another tracker's file."""
    check_voxel_size(voxel_size)
    nuclei, found = _read(path, voxel_size)
    attach_table(results, path)
    set_interval(results, interval, found.interval if found else None)
    if found and found.has_links:
        results.notes.append(f"The nuclei were linked anew. For the links of {path.name}, use `morula report` on it.")
    results.notes += found.unit_notes if found else []
    frames, notes = sorted(map(int, nuclei["t"].unique())), results.step("segment").notes
    if results.step("segment").key != detections_key(frames, nuclei):
        anchor_older_folder(results)
        follow_fates(results, nuclei)
        results.begin("segment")  # Nothing may be tracked while the pins are for one table and the nuclei another's.
        notes = follow_labels(results, nuclei)
    store_detections(results, frames, nuclei, {}, notes)


def _read(path: Path, voxel_size: VoxelSize | None) -> tuple[pd.DataFrame, LineageFile | None]:
    """The nuclei, and what else the file holds if it is another tracker's."""
    if path.suffix.lower() not in TABLE_ENDINGS:
        found = open_lineage(path, voxel_size=voxel_size)
        return _spots(path, found), found
    try:
        return read_positions(path), None
    except MorulaError:
        if not (spots := read_spots(path, voxel_size)):
            raise
    return _spots(path, spots), spots


def _spots(path: Path, found: LineageFile) -> pd.DataFrame:
    nuclei = found.lineage.nuclei
    if nuclei.empty:
        raise MorulaError(f"{path} has no nuclei. Give a file with a row or a spot for each nucleus.")
    if not set(POSITION) <= set(nuclei):
        raise MorulaError(
            f"{path} has no positions in micrometres. If they are in voxels, give the voxels' size, such as "
            f"{option('voxel_size', (2, 0.208, 0.208))}."
        )
    if not np.isfinite(nuclei[POSITION].to_numpy(float)).all():
        raise MorulaError(f"{path} has a nucleus without a position. Remove it, or export the file again.")
    if not nuclei["label"].all():  # Label 0 stands for no nucleus.
        nuclei = nuclei.assign(label=nuclei["label"] + 1)
    return nuclei.reindex(columns=DETECTION_COLUMNS)


def read_positions(path: Path) -> pd.DataFrame:
    """The detection columns, checked and sorted; the volume is empty where the table has none."""
    table = read_table(path, [*KEY, *POSITION], ["volume_um3"]).reindex(columns=DETECTION_COLUMNS)
    if table.empty:
        raise MorulaError(f"{path} has no rows below its header. Give a table with a row for each nucleus.")
    for name, above, most in ("t", -1, MAX_FRAME_NUMBER), ("label", 0, MAX_LABEL):
        table[name] = numbers(path, table, name, whole=True, above=above).astype("int64")
        if table[name].max() > most:
            raise MorulaError(f"{path} has {name} {table[name].max()}; the limit is {most:,}. Count from {above + 1}.")
    for name in POSITION:
        table[name] = numbers(path, table, name)
    table["volume_um3"] = numbers(path, table, "volume_um3", empty=True, above=0)
    if (twice := table.duplicated(KEY)).any():
        t, label = table.loc[twice, KEY].iloc[0]
        raise MorulaError(f"{path} has label {label} twice in frame {t}. Make it differ from the other labels.")
    return table.sort_values(KEY, ignore_index=True)
