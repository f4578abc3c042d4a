"""Every analysis, on one embryo or many."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from morula.analyse.comparisons import compare
from morula.analyse.cycles import NO_MOTHER, founders, list_cells
from morula.analyse.depth import describe_depths
from morula.analyse.embryo import Embryo
from morula.analyse.fates import judge_fates
from morula.analyse.generations import number_generations
from morula.analyse.levels import Levels
from morula.analyse.shares import counts_at_same_time, summarise
from morula.analyse.signals import Split, classify
from morula.analyse.volumes import describe_volumes
from morula.words import count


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

    @property
    def step(self) -> str:
        """The column by which cells are compared."""
        return _step(self.sources)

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
        levels = {embryo.name: Levels.of(embryo, cells[embryo.name], signal, column) for embryo in having}
        split, classes = classify(signal, levels)
        cells |= {name: cells[name].join(table) for name, table in classes.items()}
        splits.append(split)

    rows, notes = [], []
    classed = [split.signal for split in splits if split.threshold is not None]
    for embryo in embryos:
        row, remarks = summarise(embryo, cells[embryo.name], classed)
        rows.append(row)
        notes += [f"{embryo.name}: " * (len(embryos) > 1) + each for each in (*_remarks(embryo), *remarks)]
        inherited = ["stage", "fate", *(f"{signal}_class" for signal in _analysed_signals(embryo))]
        own = nuclei[embryo.name].drop(columns=[*inherited, "embryo"], errors="ignore")
        nuclei[embryo.name] = own.join(cells[embryo.name][inherited], on="track")
    pooled = pd.concat(cells, names=["embryo", "track"]).reset_index()
    pooled.insert(1, "group", pooled["embryo"].map({embryo.name: embryo.group for embryo in embryos}))
    pooled["mother_track"] = pooled["mother_track"].mask(pooled["mother_track"] == NO_MOTHER)
    timed = all(embryo.interval for embryo in embryos)
    summary, failed = pd.DataFrame(rows), [embryo.name for embryo in embryos if embryo.failed]
    if counts := counts_at_same_time([embryo for embryo in embryos if embryo.group and not embryo.failed]):
        summary["cells_same_time"] = summary["embryo"].map(counts)
        notes.append("The movies differ in length, so compare the groups' cell counts when the shortest one ends.")
    sound_cells, sound_embryos = (table[~table["embryo"].isin(failed)] for table in (pooled, summary))
    comparisons = compare(sound_cells, sound_embryos, signals, "cycle_min" if timed else "cycle_frames", _step(embryos))
    notes += [note for split in splits for note in split.notes]
    all_nuclei = pd.concat(nuclei, names=["embryo", None]).reset_index("embryo")
    return Analysis(embryos, all_nuclei, pooled, summary, comparisons, splits, notes)


def _step(embryos: Sequence[Embryo]) -> str:
    return "stage" if any(embryo.has_stages for embryo in embryos) else "generation"


def _remarks(embryo: Embryo) -> list[str]:
    """On what is withheld from an embryo, and why."""
    if embryo.failed:
        return ["Its run failed, so it has no fates or classes, and is in no test."]
    lacks = " or ".join(["stages"] * (not embryo.has_stages) + ["fates"] * bool(embryo.no_mouse or embryo.ends_cut))
    if embryo.no_mouse:
        remedy = " If it is one, check the voxel size and interval, or give --specimen mouse."
        remark = f"This is not taken for a whole mouse embryo, as {embryo.no_mouse}, so it has no {lacks}."
        return [remark + remedy * (embryo.specimen == "auto")]
    if lacks:
        remedy = "Give its stage with --start-stage. " * (not embryo.has_stages)
        return [
            f"The edge of the images cuts the embryo in {count(len(embryo.cut_frames), 'frame')}, so cells are missing "
            f"and it has no {lacks}. {remedy}If all of it is in the images, give --specimen whole-mouse."
        ]
    return []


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
