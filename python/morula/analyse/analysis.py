"""Every analysis, on one embryo or many."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from morula.analyse.clock import CommonClock, common_clock
from morula.analyse.comparisons import compare
from morula.analyse.composition import summarise
from morula.analyse.cycles import NO_MOTHER, founders, list_cells
from morula.analyse.divisions import describe_divisions
from morula.analyse.embryo import MeasuredEmbryo
from morula.analyse.fates import judge_fates
from morula.analyse.founders import describe_founders
from morula.analyse.frames import summarise_frames
from morula.analyse.generations import number_generations
from morula.analyse.neighbours import find_neighbours
from morula.analyse.position import describe_crossings, describe_places
from morula.analyse.signal_levels import SignalLevels
from morula.analyse.signals import Split, classify
from morula.analyse.spans import Spans, find_spans
from morula.analyse.stages import describe_stages
from morula.analyse.stains import classify_stain, gave_fates, is_stain
from morula.analyse.volumes import describe_volumes
from morula.lineage.tags import UNTAGGED, tags_among
from morula.mentions import option
from morula.words import count

OF_NUCLEI = ("depth_um", "radius_um", "position", "neighbours")
"""The columns that the analysis adds to an embryo's nuclei."""
_Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Analysis:
    """The tables are tidy, and each starts with the embryo's name."""

    sources: Sequence[MeasuredEmbryo]
    nuclei: pd.DataFrame
    """The nuclei of cells, with their cell's stage and fate. The index is the row in the embryo's lineage."""
    cells: pd.DataFrame
    embryos: pd.DataFrame
    comparisons: pd.DataFrame
    stages: pd.DataFrame
    founders: pd.DataFrame
    frames: pd.DataFrame
    neighbours: pd.DataFrame
    clock: CommonClock
    spans: Spans
    splits: list[Split]
    notes: list[str]

    @property
    def is_timed(self) -> bool:
        """Whether every embryo's interval is known. If not, times are in frames."""
        return all(embryo.interval for embryo in self.sources)

    @property
    def cohort(self) -> str:
        """The column within whose values cells are compared: `stage`, or else `generation`."""
        return _cohort(self.sources)

    @property
    def positions(self) -> pd.DataFrame:
        """A row for each nucleus that has a depth, a position or neighbours."""
        found = list(self.nuclei.filter(["depth_um", "position", "neighbours"]))
        rows = self.nuclei[["embryo", "t", "label", "track", *found]].dropna(subset=found, how="all")
        times = self.frames.filter(["embryo", "group", "t", "time_min", "time_frames"])
        return times.merge(rows)

    def named(self, table: pd.DataFrame) -> pd.DataFrame:
        """Give one of the tables with a cell's name beside each number of a track, as `mother_name`."""
        table, names = table.copy(), self.cells.set_index(["embryo", "track"])["name"]
        for column in table.filter(regex="^(mother_|founder_|neighbour_|went_in_)?track$") if "embryo" in table else ():
            if (title := str(column).removesuffix("track") + "name") not in table:
                cells = pd.MultiIndex.from_arrays([table["embryo"], table[column].astype("Int64").fillna(NO_MOTHER)])
                table.insert(list(table).index(column) + 1, title, names.reindex(cells).to_numpy())
        return table

    def has(self, column: str) -> bool:
        """Whether any cell has a value in this column."""
        return column in self.cells and bool(self.cells[column].notna().any())


def analyse(embryos: Sequence[MeasuredEmbryo]) -> Analysis:
    """The embryos' names must differ. Groups are shown in the order of their first embryos."""
    clock = common_clock(embryos)
    parts = {embryo.name: _analyse_one(embryo, clock) for embryo in embryos}
    signals = list(dict.fromkeys(name for embryo in embryos for name in _analysed_signals(embryo)))
    splits = [_split(signal, embryos, parts) for signal in signals]

    rows, notes = [], []
    classed = [split.signal for split in splits if split.threshold is not None]
    for embryo in embryos:
        own = parts[embryo.name]
        row, remarks = summarise(embryo, own["cells"], classed)
        own["frames"], cavity = summarise_frames(embryo, own["nuclei"], clock)
        own["stages"] = describe_stages(embryo, own["cells"], own["frames"], clock, classed)
        own["founders"] = describe_founders(own["cells"], classed).reset_index()
        rows.append(row | {"zero_t": clock.zeros[embryo.name], "zero_source": clock.sources[embryo.name]} | cavity)
        notes += [f"{embryo.name}: " * (len(embryos) > 1) + each for each in (*_remarks(embryo), *remarks)]
        inherited = ["stage", "fate", *(f"{signal}_class" for signal in _analysed_signals(embryo))]
        nuclei = own["nuclei"].drop(columns=[*inherited, "embryo"], errors="ignore")
        own["nuclei"], own["cells"] = nuclei.join(own["cells"][inherited], on="track"), own["cells"].reset_index()
    nuclei = pd.concat({name: own["nuclei"] for name, own in parts.items()}, names=["embryo", None])
    tables = {kind: _pooled(embryos, parts, kind) for kind in ("cells", "stages", "founders", "frames", "neighbours")}
    cells, spans = tables["cells"], find_spans(embryos, clock)
    cells[tags_among(cells)] = cells[tags_among(cells)].fillna(UNTAGGED)
    cells["mother_track"] = cells["mother_track"].mask(cells["mother_track"] == NO_MOTHER)
    summary, failed = pd.DataFrame(rows), [embryo.name for embryo in embryos if embryo.failed]
    if spans.counts:
        summary["cells_same_time"] = summary["embryo"].map(spans.counts)
    sound = [table[~table["embryo"].isin(failed)] for table in (cells, tables["stages"], summary)]
    cycle = "cycle_min" if all(embryo.interval for embryo in embryos) else "cycle_frames"
    gave = {name: [embryo.name for embryo in embryos if gave_fates(embryo, name)] for name in signals}
    comparisons = compare(sound[0], sound[1], sound[2], spans, gave, cycle, _cohort(embryos))
    notes += [*clock.notes, *spans.notes, *(note for split in splits for note in split.notes)]
    if _cohort(embryos) == "generation" and not spans.same_start:
        notes.append("The groups' movies start at different cell counts, so their generations are not compared.")
    return Analysis(
        sources=embryos,
        nuclei=nuclei.reset_index("embryo"),
        embryos=summary,
        comparisons=comparisons,
        clock=clock,
        spans=spans,
        splits=splits,
        notes=notes,
        **tables,
    )


def _split(signal: str, embryos: Sequence[MeasuredEmbryo], parts: dict[str, _Tables]) -> Split:
    """Class the cells by a signal, and add its columns to their tables."""
    having = [embryo for embryo in embryos if signal in _analysed_signals(embryo)]
    columns = {embryo.level_column(signal) for embryo in having}
    column = columns.pop() if len(columns) == 1 else f"{signal}_mean"  # Pooled embryos must be measured alike.
    for embryo in having:
        parts[embryo.name]["cells"][f"{signal}_level"] = embryo.nuclei.groupby("track")[column].mean()
    cells = {embryo: parts[embryo.name]["cells"] for embryo in having}
    split, classes = classify_stain(signal, {embryo: own for embryo, own in cells.items() if is_stain(embryo, signal)})
    if reporters := [embryo for embryo in having if not is_stain(embryo, signal)]:
        split, live = classify(
            signal, {each.name: SignalLevels.of(each, cells[each], signal, column) for each in reporters}
        )
        classes |= live
    for name, table in classes.items():
        parts[name]["cells"] = parts[name]["cells"].join(table)
    return split


def _pooled(embryos: Sequence[MeasuredEmbryo], parts: dict[str, _Tables], kind: str) -> pd.DataFrame:
    table = pd.concat({name: own[kind] for name, own in parts.items()}, names=["embryo", None]).reset_index("embryo")
    table.insert(1, "group", table["embryo"].map({embryo.name: embryo.group for embryo in embryos}))
    return table.reset_index(drop=True)


def _cohort(embryos: Sequence[MeasuredEmbryo]) -> str:
    return "stage" if any(embryo.has_stages for embryo in embryos) else "generation"


def _remarks(embryo: MeasuredEmbryo) -> list[str]:
    """Notes on what is withheld from an embryo, and why."""
    if embryo.failed:
        return ["Its run failed, so it has no fates or classes, and is in no test."]
    lacks = " or ".join(["stages"] * (not embryo.has_stages) + ["fates"] * bool(embryo.no_mouse or embryo.ends_cut))
    if embryo.no_mouse:
        remedy = f" If it is one, check the voxel size and interval, or give {option('specimen', 'mouse')}."
        remark = f"This is not taken for a whole mouse embryo, as {embryo.no_mouse}, so it has no {lacks}."
        return [remark + remedy * (embryo.specimen == "auto")]
    if lacks:
        remedy = f"Give its stage with {option('start_stage')}. " * (not embryo.has_stages)
        return [
            f"The edge of the images cuts the embryo in {count(len(embryo.cut_frames), 'frame')}, so cells are "
            f"missing and it has no {lacks}. {remedy}If all of it is in the images, give "
            f"{option('specimen', 'whole-mouse')}."
        ]
    return []


def _analysed_signals(embryo: MeasuredEmbryo) -> list[str]:
    return [name for name in embryo.signals if name not in embryo.doubted_signals and not embryo.failed]


def _analyse_one(embryo: MeasuredEmbryo, clock: CommonClock) -> _Tables:
    """The tables of one embryo's nuclei, cells and neighbours."""
    nuclei, cells = embryo.nuclei.drop(columns=list(OF_NUCLEI), errors="ignore"), list_cells(embryo)
    cells = number_generations(embryo, cells).assign(founder_track=founders(cells)).join(cells)
    places = pd.DataFrame(np.nan, nuclei.index, ["log_odds", "depth_spacings"])
    neighbours = pd.DataFrame(columns=["track", "neighbour_track"])
    if embryo.has_positions:
        places = describe_places(embryo, cells)
        nuclei = nuclei.join(places.filter(OF_NUCLEI))
    if not embryo.no_neighbours:
        nuclei["neighbours"], neighbours = find_neighbours(embryo)
    if embryo.has("volume_um3"):
        cells = cells.join(describe_volumes(embryo, cells))
    medians = [name for name in ("aspect_ratio", "neighbour_gap_um") if embryo.has(name)]
    medians += ["depth_um"] * (not embryo.no_neighbours)
    cells = cells.join(nuclei.groupby("track")[medians].median()).join(judge_fates(embryo, cells, places))
    if not embryo.no_neighbours:
        cells["neighbours"] = nuclei.groupby("track")["neighbours"].mean()
    if not embryo.no_inside:
        cells = cells.join(describe_crossings(embryo, cells, places["position"]))
        cells[f"went_in_{embryo.time_unit}"] = clock.time(embryo, cells["went_in_t"])
        cells = cells.join(describe_divisions(embryo, cells, places))
    return {"nuclei": nuclei, "cells": cells, "neighbours": neighbours}
