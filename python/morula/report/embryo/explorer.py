"""What the page's interactive tree and 3D view are drawn from."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from morula.analyse.analysis import Analysis
from morula.analyse.stains import is_stain
from morula.arrays import Floats
from morula.images import VoxelSize
from morula.lineage import KEY
from morula.lineage.tags import tags_among, word_of
from morula.report.embryo import terms
from morula.report.embryo.by_hand import fates_file
from morula.report.embryo.doubts import placed_doubts
from morula.report.embryo.fates import nuclear_radii
from morula.report.embryo.overlay import field_of_view
from morula.report.embryo.terms import cell_names
from morula.report.embryo.tree import branches
from morula.report.page import Widget
from morula.report.style import BLUE, GREY, INK, VERMILION

SCRIPTS = [
    f"{name}.js"
    for name in ("canvas", "lineage", "tree", "embryo", "image", "fates", "details", "legend", "explorer", "keys")
]
OF_SIGNALS = ("net", "mean", "ratio", "total")
TRACED = ("volume_um3", "volume_voxels", "aspect_ratio", "depth_um")
DIGITS = 4
SURE_COLOUR = "#f3ddc6"
"""The colour of a link without doubt. Pale grey is kept for what is not known."""
FATE_SOURCES = {"stain": BLUE, "position": VERMILION, "descendants": GREY, "you": INK}


def explorer(
    analysis: Analysis,
    registered: Floats | None,
    review: pd.DataFrame | None,
    movie: Mapping[int, str],
    voxel_size: VoxelSize | None,
) -> Widget:
    """One embryo's explorer. `movie` has the overlay's frames as data addresses; `voxel_size` is its labels'."""
    embryo, nuclei, clock = analysis.sources[0], analysis.nuclei, terms.Clock(analysis)
    cells = branches(analysis, embryo)
    doubts = placed_doubts(pd.DataFrame() if review is None else review, nuclei)
    greatest = doubts[doubts["own"]].groupby("nucleus")["doubt"].max().reindex(range(len(nuclei)))
    places = None if registered is None else registered[nuclei.index]
    data = {
        "clock": {"label": clock.label, "unit": clock.unit, "start": clock.starts[embryo.name]}
        | {"step": clock.steps[embryo.name]},
        "cells": {name: _plain(cells[name]) for name in ("track", "row", "start", "end", "fate", "excluded")}
        | {"mother": cells.index.get_indexer(pd.Index(cells["mother_track"])).tolist(), "name": cell_names(cells)},
        "nuclei": {name: nuclei[name].tolist() for name in KEY}
        | {"cell": cells.index.get_indexer(pd.Index(nuclei["track"])).tolist()}
        | {"radius": _plain(nuclear_radii(nuclei).round(1))}
        | {"zyx": None if places is None else [_plain(axis.round(1)) for axis in places.T]},
        "doubts": doubts[["nucleus", "t", "own", "reason"]].to_dict("records"),
        "colourings": [*_of_cells(analysis, cells), *_of_nuclei(analysis, greatest, review is not None)],
        "fates": fates_file(embryo, cells, voxel_size),
        "movie": dict(movie),
    }
    if movie and places is not None:
        middle, side = field_of_view(places)
        data["camera"] = {"middle": middle.tolist(), "side": side}
    return Widget("morula.report", "explorer", SCRIPTS, data)


def _of_cells(analysis: Analysis, cells: pd.DataFrame) -> list[dict[str, object]]:
    """The tree opens with the first, unless there are fates, which the page adds."""
    step = analysis.cohort
    named = partial(terms.cohort_name, step)
    steps = {named(number): colour for number, colour in terms.stage_colours(cells[step]).items()}
    founders = cells["founder_track"].map(pd.Series(cell_names(cells), cells.index))
    clones = dict(zip(founders, terms.clone_colours(cells), strict=True))
    colourings = [
        _kinds("Founder cell", founders, clones),
        _kinds(step.capitalize(), cells[step].map(named), steps),
    ]
    colourings += [_kinds(f"Tag {word_of(name)}", cells[name], terms.TAG_COLOURS) for name in tags_among(cells)]
    for name in filter(analysis.has, (f"{split.signal}_class" for split in analysis.splits)):
        remarks = _plain(cells[f"{name}_source"].map({"descendants": " (by its descendants)"}))
        title = f"{name.removesuffix('_class')} class"
        colourings.append(_kinds(title, cells[name], terms.CLASS_COLOURS) | {"remarks": remarks})
    if (cells["fate_source"] == "stain").any():
        colourings.append(_kinds("Fate comes from", cells["fate_source"].replace("manual", "you"), FATE_SOURCES))
    cycle = terms.cycle_column(analysis)
    for name in filter(analysis.has, (cycle, "peak_volume_um3", "daughters_asymmetry", "fate_confidence")):
        limits = (0.5, 1) if name == "fate_confidence" else None
        colourings.append(_scale(terms.measure_name(name), "cell", terms.shown(cells[name], name), limits))
    return colourings


def _of_nuclei(analysis: Analysis, doubts: "pd.Series[float]", tracked: bool) -> list[dict[str, object]]:
    embryo, nuclei = analysis.sources[0], analysis.nuclei
    traced = [*(embryo.level_column(name) for name in embryo.signals if not is_stain(embryo, name)), *TRACED]
    names = [*(f"{signal}_{kind}" for signal in embryo.signals for kind in OF_SIGNALS), *terms.MEASURES]
    numeric = nuclei.select_dtypes("number").dropna(axis="columns", how="all")
    colourings = [
        _scale(terms.measure_name(name), "nucleus", nuclei[name]) | {"traced": name in traced}
        for name in names
        if name in numeric
    ]
    if "match_probability" in numeric:
        matches = nuclei.groupby("track")["match_probability"].max().reindex(analysis.cells["track"])
        colourings.append(_scale("Probability of the match", "cell", matches, (0.5, 1)))
    if tracked:
        unlikely = 1 - nuclei.reindex(columns=["link_probability"])["link_probability"].to_numpy(float)
        values = pd.Series(np.nan_to_num(np.fmax(doubts.to_numpy(float), unlikely)).round(3))
        colourings.append(_scale("Doubt", "nucleus", values, (0, 0.5)) | {"ramp": [SURE_COLOUR, VERMILION, "#4d1400"]})
    return colourings


def _kinds(name: str, values: pd.Series, colours: Mapping[str, str]) -> dict[str, object]:
    return {"name": name, "of": "cell", "values": _plain(values), "kinds": list(colours.items())}


def _scale(
    name: str, of: str, values: "pd.Series[float]", limits: tuple[float, float] | None = None
) -> dict[str, object]:
    values = values.where(np.isfinite(values))
    ends = _plain(limits or values.quantile([0.01, 0.99]).fillna(0))
    return {"name": name, "of": of, "values": _plain(values), "limits": ends, "ramp": terms.ramp(9)}


def _plain(values: Any) -> list[object]:
    """The values as JSON holds them: nothing where a value is missing, and no more digits than can be seen."""
    column = pd.Series(values)
    if column.dtype.kind == "f":
        typical = column[np.isfinite(column) & (column != 0)].abs().quantile(0.5)
        column = column.where(np.isfinite(column)).round(
            max(DIGITS - 1 - int(np.log10(typical)), 1) if typical > 0 else 1
        )
    return column.astype(object).where(column.notna(), None).tolist()
