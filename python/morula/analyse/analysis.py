"""Every analysis, on one embryo or many."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from morula.analyse.comparisons import compare
from morula.analyse.cycles import NO_MOTHER, founders, list_cells
from morula.analyse.depth import describe_depths
from morula.analyse.embryo import ICM, TE, Embryo
from morula.analyse.fates import LEAST_CELLS, judge_fates
from morula.analyse.generations import number_generations
from morula.analyse.signals import NEGATIVE, POSITIVE, Split, classify
from morula.analyse.volumes import describe_volumes

UNSURE = 0.8
"""A fate's confidence below which a person should look."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """The tables are tidy, and each starts with the embryo's name."""

    sources: Sequence[Embryo]
    nuclei: pd.DataFrame
    """The nuclei of cells, with their cell's stage and fate. The index is the row in the embryo's lineage."""
    cells: pd.DataFrame
    embryos: pd.DataFrame
    comparisons: pd.DataFrame
    splits: list[Split]
    notes: list[str]

    @property
    def is_timed(self) -> bool:
        """Whether every embryo's interval is known. If not, times are in frames."""
        return all(embryo.interval for embryo in self.sources)

    def has(self, column: str) -> bool:
        """Whether any cell has a value in this column."""
        return column in self.cells and bool(self.cells[column].notna().any())


def analyse(embryos: Sequence[Embryo]) -> Analysis:
    """The embryos' names must differ."""
    nuclei, cells = {}, {}
    for embryo in embryos:
        nuclei[embryo.name], cells[embryo.name] = _analyse_one(embryo)
    splits = []
    signals = list(dict.fromkeys(name for embryo in embryos for name in _analysed_signals(embryo)))
    for signal in signals:
        having = [embryo for embryo in embryos if signal in _analysed_signals(embryo)]
        columns = {embryo.level_column(signal) for embryo in having}
        column = columns.pop() if len(columns) == 1 else f"{signal}_mean"  # Pooled embryos must be measured alike.
        for embryo in having:
            cells[embryo.name][f"{signal}_level"] = embryo.nuclei.groupby("track")[column].mean()
        split, classes = classify(signal, {embryo.name: cells[embryo.name] for embryo in having})
        cells |= {name: cells[name].join(table) for name, table in classes.items()}
        splits.append(split)

    summary = pd.DataFrame([_summarise(embryo, cells[embryo.name], signals) for embryo in embryos])
    for embryo in embryos:
        inherited = ["stage", "fate", *(f"{signal}_class" for signal in _analysed_signals(embryo))]
        own = nuclei[embryo.name].drop(columns=[*inherited, "embryo"], errors="ignore")
        nuclei[embryo.name] = own.join(cells[embryo.name][inherited], on="track")
    pooled = pd.concat(cells, names=["embryo", "track"]).reset_index()
    pooled.insert(1, "group", pooled["embryo"].map({embryo.name: embryo.group for embryo in embryos}))
    pooled["mother_track"] = pooled["mother_track"].mask(pooled["mother_track"] == NO_MOTHER)
    timed = all(embryo.interval for embryo in embryos)
    failed = [embryo.name for embryo in embryos if embryo.failed]
    sound_cells, sound_embryos = (table[~table["embryo"].isin(failed)] for table in (pooled, summary))
    comparisons = compare(sound_cells, sound_embryos, signals, "cycle_min" if timed else "cycle_frames")
    notes = [f"The run of {name} failed, so it has no fates or classes, and is in no test." for name in failed]
    notes += [split.remark for split in splits if split.threshold is None]
    all_nuclei = pd.concat(nuclei, names=["embryo", None]).reset_index("embryo")
    return Analysis(embryos, all_nuclei, pooled, summary, comparisons, splits, notes)


def why_no_fates(embryo: Embryo) -> str:
    """For an embryo that has none."""
    if embryo.failed:
        return "The run failed, so its nuclei cannot be trusted."
    if not embryo.has_positions:
        return "The lineage has no positions, so fates can only be given by hand."
    return f"Position tells fate only once there are about {LEAST_CELLS} cells around a ball."


def _analysed_signals(embryo: Embryo) -> list[str]:
    return [name for name in embryo.signals if name not in embryo.doubted_signals and not embryo.failed]


def _analyse_one(embryo: Embryo) -> tuple[pd.DataFrame, pd.DataFrame]:
    nuclei, cells = embryo.nuclei, list_cells(embryo)
    cells = number_generations(embryo, cells).assign(founder_track=founders(cells)).join(cells)
    depths = pd.Series(np.nan, nuclei.index)
    if embryo.has_positions:
        found = describe_depths(nuclei)
        nuclei, depths = nuclei.assign(depth_um=found["depth_um"]), found["depth_spacings"]
    if embryo.has("volume_um3"):
        cells = cells.join(describe_volumes(embryo, cells))
    shape = [name for name in ("aspect_ratio", "neighbour_gap_um") if embryo.has(name)]
    return nuclei, cells.join(nuclei.groupby("track")[shape].median()).join(judge_fates(embryo, cells, depths))


def _summarise(embryo: Embryo, cells: pd.DataFrame, signals: list[str]) -> dict[str, object]:
    """An embryo's row: its cells at the start, and those at the end by fate and by their signals."""
    first, last = cells["first_t"].min(), cells["last_t"].max()
    final = cells[cells["last_t"] == last]
    row: dict[str, object] = {
        "embryo": embryo.name,
        "group": embryo.group,
        "interval_min": embryo.interval or np.nan,
        "frames": embryo.nuclei["t"].nunique(),
        "cells_first": (cells["first_t"] == first).sum(),
        "cells_last": len(final),
        "divisions": cells["division_t"].count(),
        "complete_cycles": cells["complete"].sum(),
        "broken_tracks": (cells["appears"] | cells["lost"]).sum(),
    }
    if (judged := final["fate"].dropna()).size:
        row |= {"icm_cells": (judged == ICM).sum(), "te_cells": (judged == TE).sum()}
        row |= {"icm_share": (judged == ICM).mean(), "unsure_fates": (final["fate_confidence"] < UNSURE).sum()}
    # Combinations name lineages, as Nanog+ Sox17- is the epiblast.
    columns = final.reindex(columns=[f"{name}_class" for name in signals])
    signs = columns.astype(object).replace({POSITIVE: "+", NEGATIVE: "-"}).set_axis(signals, axis="columns")
    signs = signs.where(signs.isin(["+", "-"])).dropna(axis="columns", how="all").dropna()
    if signs.size:
        kinds = pd.Series([" ".join(map("".join, zip(signs.columns, each, strict=True))) for each in signs.to_numpy()])
        row |= {f"{kind}_share": share for kind, share in kinds.value_counts(normalize=True).sort_index().items()}
    return row
