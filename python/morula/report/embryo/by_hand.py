"""What the report says of fates that a person set, and what its page needs to set more."""

import csv
import io
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from morula.analyse.embryo import EXCLUDE, PLACE, MeasuredEmbryo
from morula.images import VoxelSize
from morula.lineage import KEY, POSITION
from morula.report.charts import Chart
from morula.report.embryo.terms import FATE_COLOURS
from morula.report.style import INK, ORANGE
from morula.tables.cells import guarded
from morula.words import count

PENDING = "to be judged again"


def hand_remark(cells: pd.DataFrame) -> str:
    """The remark on fates set by hand. It is empty where nobody has set or excluded any of these cells."""
    given, excluded = int((cells["fate_source"] == "manual").sum()), int(cells["excluded"].sum())
    parts = [f"fate set for {count(given, 'cell')}"] * bool(given) + [f"{count(excluded, 'cell')} excluded"] * bool(
        excluded
    )
    return f"By hand, with descendants: {'; '.join(parts)}." if parts else ""


def with_remark(chart: Chart, remark: str) -> Chart:
    """The chart with a remark, in the figure itself too, which goes into a paper without its caption."""
    if remark:
        chart.axes.figure.supxlabel(remark, x=0.995, ha="right", size=6)
    return replace(chart, caption=f"{chart.caption} {remark}".strip())


def fates_file(embryo: MeasuredEmbryo, cells: pd.DataFrame, voxel_size: VoxelSize | None) -> dict[str, object]:
    """The file's lines so far, and a line for each cell. Each stops before its fate, which is the last column."""
    nuclei, file = embryo.lineage.nuclei.set_index(KEY, drop=False), embryo.fates_file
    ours = nuclei[KEY].astype(object)
    if voxel_size:
        ours[PLACE] = (nuclei[POSITION] / np.array(voxel_size)).round(1)
    elif file.by_position:
        ours[POSITION] = nuclei[POSITION].round(3)
    columns = [name for name in dict.fromkeys([*ours, *file.rows]) if name != "fate"]
    saved = [
        {
            "start": _line(
                [(row | (ours.loc[[at]].to_dict("records")[0] if at else {})).get(name) for name in columns]
            ),
            "fate": None if pd.isna(row["fate"]) else row["fate"],
            "cell": int(cells.index.get_indexer(pd.Index([nuclei["track"][at]]))[0]) if at else -1,
        }
        for at, row in zip(file.nuclei, file.rows.convert_dtypes().to_dict("records"), strict=True)
    ]
    firsts = ours.loc[list(zip(cells["first_t"], cells["first_label"], strict=True))].reindex(columns=columns)
    return {
        "embryo": embryo.name,
        "file": file.name,
        "header": _line(columns) + "fate",
        "saved": saved,
        "starts": [_line(row) for row in firsts.to_numpy().tolist()],
        "kinds": list((FATE_COLOURS | {EXCLUDE: INK, PENDING: ORANGE}).items()),
        "pending": PENDING,
    }


def _line(values: list[Any]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow([*("" if pd.isna(value) else guarded(value) for value in values), ""])
    return text.getvalue().removesuffix("\r\n")
