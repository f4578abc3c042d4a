"""`morula analyse`: the tables and the report of one embryo, or of several together."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from morula.analyse.embryo import MeasuredEmbryo
from morula.arguments import Paths, paths
from morula.atomic import is_writable
from morula.errors import MorulaError
from morula.folders.figures import FIGURES
from morula.folders.lock import holding
from morula.folders.outputs import OutputRecord, check_outputs, renewing
from morula.images import VoxelSize
from morula.images.calibration import same_size
from morula.lineage.formats import open_lineage
from morula.mentions import option
from morula.pipeline.embryos import Given, prepare_embryo
from morula.pipeline.inputs import set_interval, set_specimen
from morula.pipeline.report import TABLES, TASK, record_of, results_given, write_tables
from morula.pipeline.update import update
from morula.progress import Progress, counted, silent
from morula.results import REPORT, is_results, open_results, writing
from morula.results.folder import ANALYSIS
from morula.specimen import Specimen
from morula.tables import read_table
from morula.tables.groups import by_name

POOLED_OUTPUT = "morula-analysis"
OUTPUTS = (REPORT, *TABLES, FIGURES)


class AnalysisRecord(OutputRecord):
    """Which embryos were analysed into a folder of their own."""

    FILE = "analysis.json"

    embryos: list[str]


@dataclass(frozen=True)
class AnalysisSummary:
    """The places of an analysis's tables and report, and its notes."""

    folder: Path
    """The folder that holds the tables."""
    report: Path
    notes: tuple[str, ...]

    def table(self, name: str = "cells") -> pd.DataFrame:
        """`cells`, `embryos`, `comparisons`, `stages`, `founders`, `frames`, `positions` or `neighbours`."""
        return read_table(self.folder / f"{name}.csv", ["measure" if name == "comparisons" else "embryo"])


def analyse_embryos(
    sources: Paths,
    output: str | Path | None = None,
    *,
    groups: Mapping[str, str] | None = None,
    interval: float | None = None,
    voxel_size: VoxelSize | None = None,
    intensities: Mapping[str, Paths] | None = None,
    start_stage: int | None = None,
    specimen: Specimen | None = None,
    align_at: int | None = None,
    start_times: Mapping[str, float] | None = None,
    progress: Progress = silent,
) -> AnalysisSummary:
    """Cycles, volumes, positions, divisions, fates, signal classes and comparisons, as tables, figures and a report.

    Args:
        sources: Results folders, or lineages in any format that Morula reads; positions are not needed.
        output: The folder to write to. One results folder is analysed in place; else it is made in the current one.
        groups: The experimental group of embryos, by their names, in which `*` stands for anything. Groups are
            shown in the order in which they first come here.
        interval: Minutes between frames, for sources that do not know it. Without it times are in frames.
        voxel_size: Micrometres along z, y and x, for lineages and intensities that are in voxels.
        intensities: For each signal's name, BlastoSPIM's table of intensities: one for each source, in their order.
        start_stage: The stage of the first frame, such as 32, for a lineage of only some of the embryo's cells.
        specimen: `mouse`, `whole-mouse` or `other`, to overrule `auto`. Only a mouse embryo has stages and fates.
        align_at: The cell count at which each embryo's time is 0. By default, halfway through a wave that all hold.
        start_times: In place of that, the hours at each embryo's first frame, such as after hCG; named as in `groups`.
        progress: Called with a task's name, the steps done and the steps in all.
    """
    places = paths(sources)
    if not places:
        raise MorulaError("There is nothing to analyse. Give results folders or lineage files.")
    tables = {name: paths(files) for name, files in (intensities or {}).items()}
    for name, files in tables.items():
        if len(files) != len(places):
            raise MorulaError(
                f"{name} has {len(files)} tables for {len(places)} embryos. Give one each, in their order."
            )
    if align_at is not None and start_times:
        raise MorulaError(
            f"There can be only one clock. Give {option('align_at')} or {option('start_times')}, not both."
        )
    names = _names(places)
    grouped, started = by_name(names, groups or {}, "group"), by_name(names, start_times or {}, "start time")
    order = [*dict.fromkeys((groups or {}).values()), None]
    givens = {}
    for place in sorted(range(len(places)), key=lambda place: order.index(grouped[place])):
        own = {name: files[place] for name, files in tables.items()}
        given = Given(interval, voxel_size, start_stage, grouped[place], own, specimen)
        givens[places[place]] = replace(given, start_hours=started[place], align_at=align_at)
    if len(places) > 1 or not is_results(places[0]) or (output and Path(output).resolve() != places[0].resolve()):
        return analyse_elsewhere(givens, output, progress)
    with writing(places[0]) as results:
        set_specimen(results, specimen)
        set_interval(results, interval)
        update(results, start="measure", through="report", given=givens[places[0]], progress=progress)
        return AnalysisSummary(results.path / ANALYSIS, results.path / REPORT, tuple(results.step("report").notes))


def analyse_elsewhere(givens: Mapping[Path, Given], output: str | Path | None, progress: Progress) -> AnalysisSummary:
    """Analyse embryos into a folder of its own."""
    names = _names(list(givens))
    folder = Path(output or (POOLED_OUTPUT if len(names) > 1 else f"{Path(names[0]).name}-report"))
    if is_results(folder):
        raise MorulaError(
            f"{folder} is a results folder, with a report of its own. Choose another with {option('output')}."
        )
    check_outputs(folder, AnalysisRecord, OUTPUTS)
    embryos, notes = [], []
    for name, (path, given) in zip(names, counted(givens.items(), "Reading lineages", progress), strict=True):
        embryo, remarks = _open(name, path, given, progress)
        embryos.append(embryo)
        notes += [f"{name}: {remark}" if len(names) > 1 else remark for remark in remarks]
    untimed = [embryo.name for embryo in embryos if not embryo.interval and embryo.nuclei["t"].nunique() > 1]
    if untimed and len({embryo.interval for embryo in embryos}) > 1:
        raise MorulaError(
            f"{untimed[0]} has no interval, so it cannot be pooled with the others. Give {option('interval')}."
        )

    from morula.analyse.analysis import analyse
    from morula.report.embryo.layout import FolderExtras, embryo_page, pooled_page
    from morula.report.page import write_page
    from morula.report.style import house_style

    progress(TASK, 0, 1)
    analysis = analyse(embryos)
    notes += analysis.notes
    with holding(folder), renewing(folder, AnalysisRecord(embryos=names), OUTPUTS), house_style():
        write_tables(analysis, folder)
        if len(embryos) > 1:
            page = pooled_page(analysis, notes, TABLES)
        else:
            (source,) = givens
            record = record_of(open_results(source)) if is_results(source) else FolderExtras()
            page = embryo_page(analysis, record, notes, TABLES)
        write_page(folder / REPORT, page)
    progress(TASK, 1, 1)
    return AnalysisSummary(folder, folder / REPORT, tuple(notes))


def _open(name: str, path: Path, given: Given, progress: Progress) -> tuple[MeasuredEmbryo, list[str]]:
    if not is_results(path):
        found = open_lineage(path, voxel_size=given.voxel_size)
        interval = given.interval or found.interval
        embryo, notes = prepare_embryo(name, path, found.lineage, replace(given, interval=interval))
        if found.interval and interval and not same_size([interval], [found.interval]):
            notes.append(f"The file states an interval of {found.interval:g} minutes; {interval:g} was used.")
        return embryo, found.notes() + notes
    results = open_results(path)
    results.lineage()  # Says so if it is not tracked, before any time goes into measuring.
    if is_writable(path):  # An archive that cannot be brought up to date is analysed as it is.
        with writing(path) as results:
            update(results, start="measure", through="measure", progress=progress)
    return prepare_embryo(name, path, results.lineage(), results_given(results, given))


def _names(given: list[Path]) -> list[str]:
    """Each embryo is named by its folder or file, and by as many folders above as tell it from the others."""
    places = [path.resolve() for path in given]
    if twice := [path for path in places if places.count(path) > 1]:
        raise MorulaError(f"{twice[0]} is given twice, which would count its cells twice. Give each embryo once.")
    parts = [(path.with_suffix("") if path.is_file() else path).parts for path in places]
    for depth in range(1, max(map(len, parts))):
        names = ["/".join(each[-depth:]) for each in parts]
        if len(set(names)) == len(names):
            return names
    return [path.as_posix() for path in places]
