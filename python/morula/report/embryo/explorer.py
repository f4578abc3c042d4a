"""What the page's interactive tree and 3D view are drawn from."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from morula.analyse.analysis import Analysis
from morula.analyse.embryo import PLACE, Embryo
from morula.images import VoxelSize
from morula.lineage import KEY, POSITION
from morula.measure.runs import Floats
from morula.report.embryo import terms
from morula.report.embryo.fates import nuclear_radii
from morula.report.embryo.tree import branches
from morula.report.page import Widget
from morula.report.style import PALE, VERMILION

SCRIPTS = ("lineage.js", "canvas.js", "tree.js", "embryo.js", "details.js", "explorer.js")
OF_SIGNALS = ("net", "mean", "ratio", "total")
TRACED = ("volume_um3", "volume_voxels", "aspect_ratio", "depth_um")
DIGITS = 4


def explorer(
    analysis: Analysis,
    registered: Floats | None,
    review: pd.DataFrame | None,
    movie: Mapping[int, str],
    voxel_size: VoxelSize | None,
) -> Widget:
    """For one embryo. `movie` has the overlay's frames as data addresses; `voxel_size` is that of its labels."""
    embryo, nuclei, clock = analysis.sources[0], analysis.nuclei, terms.Clock(analysis)
    cells = branches(analysis, embryo)
    listed = pd.DataFrame({"doubt": [], "reason": []}) if review is None else review
    listed = listed.reindex(columns=[*KEY, "doubt", "reason"]).drop_duplicates(KEY).astype(dict.fromkeys(KEY, int))
    doubts = nuclei[KEY].merge(listed, how="left")
    places = None if registered is None else registered[nuclei.index]
    data = {
        "clock": {"label": clock.label, "unit": clock.unit, "start": clock.starts[embryo.name]}
        | {"step": clock.steps[embryo.name]},
        "cells": {
            name: _plain(cells[name]) for name in ("track", "row", "start", "end", "stage", "fate", "fate_source")
        }
        | {"mother": cells.index.get_indexer(pd.Index(cells["mother_track"])).tolist()},
        "nuclei": {name: nuclei[name].tolist() for name in KEY}
        | {"cell": cells.index.get_indexer(pd.Index(nuclei["track"])).tolist()}
        | {"radius": _plain(nuclear_radii(nuclei).round(1))}
        | {"zyx": None if places is None else [_plain(axis.round(1)) for axis in places.T]},
        "doubts": doubts["reason"].dropna().to_dict(),
        "colourings": [*_of_cells(analysis, cells), *_of_nuclei(analysis, doubts["doubt"], review is not None)],
        "fates": _fate_rows(embryo, cells, voxel_size),
        "movie": dict(movie),
    }
    return Widget("morula.report", "explorer", SCRIPTS, data)


def _fate_rows(embryo: Embryo, cells: pd.DataFrame, voxel_size: VoxelSize | None) -> dict[str, object]:
    """What the page makes `fates.csv` from: the rows so far, and for each cell its row without the fate."""
    nuclei = embryo.lineage.nuclei.set_index(KEY, drop=False)
    table = nuclei[KEY].astype(object)
    if voxel_size:
        table[PLACE] = (nuclei[POSITION] / np.array(voxel_size)).round(1)
    rows = table.loc[list(embryo.overrides)].assign(fate=list(embryo.overrides.values()))
    firsts = table.loc[list(zip(cells["first_t"], cells["first_label"], strict=True))]
    return {"columns": list(rows), "rows": rows.to_numpy().tolist(), "ofCells": firsts.to_numpy().tolist()}


def _of_cells(analysis: Analysis, cells: pd.DataFrame) -> list[dict[str, object]]:
    """The first is what the tree opens with."""
    stages = {f"{stage}-cell": colour for stage, colour in terms.stage_colours(cells["stage"]).items()}
    clones = dict(zip(cells["founder_track"].astype(str), terms.clone_colours(cells), strict=True))
    kinds: list[tuple[str, pd.Series, Mapping[str, str]]] = [
        ("Fate", cells["fate"], terms.FATE_COLOURS),
        ("Founder cell", cells["founder_track"].astype(str), clones),
        ("Stage", cells["stage"].astype(str) + "-cell", stages),
    ]
    kinds += [(f"{each.signal} class", cells[f"{each.signal}_class"], terms.CLASS_COLOURS) for each in analysis.splits]
    colourings: list[dict[str, object]] = [
        {"name": name, "of": "cell", "values": _plain(values), "kinds": list(colours.items())}
        for name, values, colours in kinds
        if values.notna().any()
    ]
    cycle = terms.cycle_column(analysis)
    for name in filter(analysis.has, (cycle, "peak_volume_um3", "daughters_asymmetry", "fate_confidence")):
        limits = (0.5, 1) if name == "fate_confidence" else None
        colourings.append(_scale(terms.measure_name(name), "cell", terms.shown(cells[name], name), limits))
    return colourings


def _of_nuclei(analysis: Analysis, doubts: "pd.Series[float]", tracked: bool) -> list[dict[str, object]]:
    embryo, nuclei = analysis.sources[0], analysis.nuclei
    traced = [*map(embryo.level_column, embryo.signals), *TRACED]
    names = [*(f"{signal}_{kind}" for signal in embryo.signals for kind in OF_SIGNALS), *terms.MEASURES]
    numeric = nuclei.select_dtypes("number").dropna(axis="columns", how="all")
    colourings = [
        _scale(terms.measure_name(name), "nucleus", nuclei[name]) | {"traced": name in traced}
        for name in names
        if name in numeric
    ]
    if tracked:
        unlikely = 1 - nuclei.reindex(columns=["link_probability"])["link_probability"].to_numpy(float)
        values = pd.Series(np.nan_to_num(np.fmax(doubts.to_numpy(float), unlikely)).round(3))
        colourings.append(_scale("Doubt", "nucleus", values, (0, 0.5)) | {"ramp": [PALE, VERMILION, "#4d1400"]})
    return colourings


def _scale(
    name: str, of: str, values: "pd.Series[float]", limits: tuple[float, float] | None = None
) -> dict[str, object]:
    values = values.where(np.isfinite(values))
    ends = _plain(limits or values.quantile([0.01, 0.99]).fillna(0))
    return {"name": name, "of": of, "values": _plain(values), "limits": ends, "ramp": terms.ramp(9)}


def _plain(values: Any) -> list[object]:
    """As JSON holds them: nothing where a value is missing, and no more digits than can be seen."""
    column = pd.Series(values)
    if column.dtype.kind == "f":
        typical = column[np.isfinite(column) & (column != 0)].abs().quantile(0.5)
        column = column.where(np.isfinite(column)).round(
            max(DIGITS - 1 - int(np.log10(typical)), 1) if typical > 0 else 1
        )
    return column.astype(object).where(column.notna(), None).tolist()
