"""A user's table of nuclear positions, as the source of a results folder."""

from pathlib import Path

import numpy as np
import pandas as pd

from morula.errors import MorulaError
from morula.lineage import KEY, POSITION
from morula.pipeline.detections import DETECTION_COLUMNS, store_detections
from morula.pipeline.inputs import attach_table
from morula.results import Results
from morula.tables import read_table

LARGEST_NUMBER = 2**32 - 1  # of a frame or a label


def import_positions(results: Results, path: Path) -> None:
    """Take the nuclei from a table of `t,label,z_um,y_um,x_um[,volume_um3]`."""
    nuclei = read_positions(path)
    attach_table(results, path)
    store_detections(results, sorted(map(int, nuclei["t"].unique())), nuclei, {}, [])


def read_positions(path: Path) -> pd.DataFrame:
    """The detection columns, checked and sorted; the volume is empty where the table has none."""
    table = read_table(path, [*KEY, *POSITION], ["volume_um3"]).reindex(columns=DETECTION_COLUMNS)
    if table.empty:
        raise MorulaError(f"{path} has no rows below its header. Give a table with a row for each nucleus.")
    numbers = table.apply(pd.to_numeric, errors="coerce").astype(float)

    def refuse(column: str, right: "pd.Series[bool]", wanted: str) -> None:
        if not right.all():
            row = table[~right].iloc[0]
            value = "empty" if pd.isna(row[column]) else f"'{row[column]}'"
            raise MorulaError(
                f"{path}: {column} is {value} in the row with t {row['t']} and label {row['label']}. Make it {wanted}."
            )

    table = table.astype(object)
    for column, least in (("t", 0), ("label", 1)):
        whole = numbers[column].between(least, LARGEST_NUMBER) & (numbers[column] % 1 == 0)
        refuse(column, whole, f"a whole number from {least}")
    for column in POSITION:
        refuse(column, numbers[column].abs() < np.inf, "a number of micrometres")
    positive = numbers["volume_um3"].between(0, np.inf, inclusive="neither")
    refuse("volume_um3", positive | table["volume_um3"].isna(), "a number above 0, or empty")
    refuse("label", ~numbers.duplicated(KEY), "differ from the other labels of its frame")
    return numbers.astype(dict.fromkeys(KEY, "int64")).sort_values(KEY, ignore_index=True)
