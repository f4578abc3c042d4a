"""A user's table of nuclear positions, as the source of a results folder."""

from pathlib import Path

import pandas as pd

from morula.errors import MorulaError
from morula.images.limits import MAX_FRAME_NUMBER, MAX_LABEL
from morula.lineage import KEY, POSITION
from morula.pipeline.detections import DETECTION_COLUMNS, detections_key, store_detections
from morula.pipeline.embryo_choice import anchor_older_folder
from morula.pipeline.fates import follow_fates
from morula.pipeline.inputs import attach_table
from morula.pipeline.renumbering import follow_labels
from morula.results import Results
from morula.tables import numbers, read_table


def import_positions(results: Results, path: Path) -> None:
    """Take the nuclei from a table of `t,label,z_um,y_um,x_um[,volume_um3]`."""
    nuclei = read_positions(path)
    attach_table(results, path)
    frames, notes = sorted(map(int, nuclei["t"].unique())), results.stage("segment").notes
    if results.stage("segment").key != detections_key(frames, nuclei):
        anchor_older_folder(results)
        follow_fates(results, nuclei)
        results.begin("segment")  # Nothing may be tracked while the pins are for one table and the nuclei another's.
        notes = follow_labels(results, nuclei)
    store_detections(results, frames, nuclei, {}, notes)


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
