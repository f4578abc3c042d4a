"""What the report shows, in which order. Each part is left out where its data are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from morula.analyse.analysis import Analysis
from morula.analyse.fates import why_no_fates
from morula.analyse.stains import is_stain
from morula.images import VoxelSize
from morula.lineage import POSITION
from morula.register.transforms import registered_positions
from morula.report.charts import Chart, file_name
from morula.report.embryo import cycles, fates, groups, quality, tree, volumes
from morula.report.embryo.by_hand import hand_remark, with_remark
from morula.report.embryo.divisions import division_blocks
from morula.report.embryo.doubts import doubt_table
from morula.report.embryo.explorer import explorer
from morula.report.embryo.founders import founder_blocks
from morula.report.embryo.match_check import MatchCheck
from morula.report.embryo.outlines import Cut, outline_chart
from morula.report.embryo.position import position_blocks
from morula.report.embryo.signals import signal_chart
from morula.report.embryo.stained import stained_section
from morula.report.page import Block, Check, Page, Section
from morula.results.manifest import Verdict
from morula.words import count, listed

MOST_TREES = 6
"""The most trees that are drawn in a pooled report."""


@dataclass(frozen=True, eq=False)
class FolderExtras:
    """What a results folder holds beside its lineage. A lineage file has none of it."""

    frames: Sequence[int] = ()
    transforms: pd.DataFrame | None = None
    review: pd.DataFrame | None = None
    voxel_size: VoxelSize | None = None
    verdict: Verdict | None = None
    cuts: Mapping[int, list[Cut]] = field(default_factory=dict)
    movie: Mapping[int, str] = field(default_factory=dict)
    match: MatchCheck | None = None


def embryo_page(analysis: Analysis, record: FolderExtras, notes: Sequence[str], files: Mapping[str, str]) -> Page:
    """The report on one embryo."""
    embryo, row = analysis.sources[0], analysis.embryos.iloc[0]
    numbers = list(record.frames) or sorted(set(embryo.lineage.nuclei["t"]))
    frames = quality.frame_table(analysis, numbers, record.transforms)
    checks = quality.quality_checks(analysis, frames, record.review) + [Check("", "note", note) for note in notes]
    if record.verdict and (causes := record.verdict.causes):
        checks.insert(0, Check("Verdict", "look", f"Look first at the {listed(causes, len(causes))}, as said above."))
    first: list[Block] = [checks]
    if len(frames) > 1:
        first.append(quality.quality_chart(analysis, frames))
    if record.cuts:
        first.append(outline_chart(record.cuts))
    if record.review is not None and len(record.review):
        first.append(doubt_table(record.review, linked=bool(len(analysis.cells))))
    sections = [Section("Quality", first)]

    if len(analysis.cells):
        registered = None
        if embryo.has_positions:
            nuclei, moved = embryo.lineage.nuclei, record.transforms
            registered = nuclei[POSITION].to_numpy(float) if moved is None else registered_positions(nuclei, moved)
        widget = explorer(analysis, registered, record.review, record.movie, record.voxel_size)
        sections.append(Section("Explore", [widget]))
        if record.match:
            sections.append(stained_section(record.match, pd.Index(analysis.cells["track"])))
        lineage: list[Block] = [tree.fate_tree(analysis, embryo)]
        if registered is not None:
            lineage.append(fates.snapshot_chart(analysis, registered, undone=record.transforms is not None))
        sections += _remarked(analysis, _findings(analysis, lineage))

    facts = {"cells": f"{row['cells_first']} → {row['cells_last']}", "divisions": f"{row['divisions']:,}"}
    if "icm_cells" in row and pd.notna(row["icm_share"]):
        facts["ICM / TE at the end"] = f"{row['icm_cells']} / {row['te_cells']}"
    if record.review is not None:
        facts["open doubts"] = f"{len(record.review):,}"
    subtitle = count(len(numbers), "frame")
    if embryo.interval and len(numbers) > 1:
        subtitle += (
            f", {embryo.interval:g} minutes apart: {(numbers[-1] - numbers[0]) * embryo.interval / 60:.3g} hours"
        )
    return Page(embryo.name, subtitle, sections, facts, files, record.verdict)


def pooled_page(analysis: Analysis, notes: Sequence[str], files: Mapping[str, str]) -> Page:
    """The report on several embryos."""
    first: list[Block] = [[Check("", "note", note) for note in notes]] if notes else []
    sections = [Section("Embryos", [*first, groups.embryo_table(analysis)])]
    if len(analysis.cells):
        sections[0] = Section("Embryos", [*sections[0].blocks, groups.growth_chart(analysis)])
        shown = [each for each in analysis.sources if len(each.nuclei) and len(analysis.sources) <= MOST_TREES]
        names = [each.name for each in shown]
        trees = [tree.fate_tree(analysis, each, f"tree-{file_name(each.name, names)}") for each in shown]
        trees = [with_remark(each, hand_remark(each.table)) for each in trees]
        sections = [*_remarked(analysis, sections + _findings(analysis, [])), Section("Trees", trees)]
    facts = {"cells": f"{len(analysis.cells):,}", "complete cycles": f"{analysis.cells['complete'].sum():,}"}
    subtitle = ", ".join(
        f"{number} {group}" for group, number in analysis.embryos["group"].value_counts(sort=False).items()
    )
    return Page(f"{len(analysis.sources)} embryos", subtitle or "Pooled analysis", sections, facts, files)


def _remarked(analysis: Analysis, sections: list[Section]) -> list[Section]:
    remark = hand_remark(analysis.cells)

    def finished(block: Block) -> Block:
        if isinstance(block, Chart):
            return with_remark(replace(block, table=analysis.named(block.table)), remark)
        return block

    return [Section(section.title, [finished(block) for block in section.blocks]) for section in sections]


def _findings(analysis: Analysis, lineage: list[Block]) -> list[Section]:
    single = analysis.sources[0] if len(analysis.sources) == 1 else None
    kept = analysis.cells[~analysis.cells["excluded"]]

    def has(*columns: str) -> bool:
        return bool(len(kept.reindex(columns=[*columns, analysis.cohort]).dropna()))

    if len(kept.dropna(subset=["final_depth_spacings", "fate"])):
        lineage.append(fates.evidence_chart(analysis))
    elif not analysis.has("fate"):
        lineage.append(f"No fates were judged. {why_no_fates(analysis.sources[0]) or ''}")
    unfinished = "No cell was seen from its birth to its division, so there are no cycle lengths."
    timing: list[Block] = [cycles.cycle_chart(analysis) if has("cycle_frames") else unfinished]
    timing.append(cycles.stage_table(analysis))
    sizes: list[Block] = []
    if single and single.has("volume_um3") and analysis.nuclei["t"].nunique() > 1:
        sizes.append(volumes.trace_chart(analysis))
    if has("daughters_sum_ratio"):
        sizes.append(volumes.peak_chart(analysis))
    if has("aspect_ratio"):
        sizes.append(volumes.shape_chart(analysis))
    signals: list[Block] = [tree.signal_tree(analysis, single, name) for name in single.signals] if single else []
    reporters = [split for split in analysis.splits if not (single and is_stain(single, split.signal))]
    signals += [signal_chart(analysis, split) for split in reporters if has(f"{split.signal}_level")]
    return [
        Section("Lineage and fates" if single else "Fates", lineage),
        Section("Founders", founder_blocks(analysis)),
        Section("Position", position_blocks(analysis)),
        Section("Divisions", division_blocks(analysis)),
        Section("Cell cycles", timing),
        Section("Volume and shape", sizes),
        Section("Signals", signals),
        Section("Comparisons", [groups.comparison_table(analysis)] if len(analysis.comparisons) else []),
    ]
