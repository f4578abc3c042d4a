"""The report step: a results folder's analysis, figures and page."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from morula import __version__
from morula.folders.digests import digest, file_digest
from morula.folders.figures import discard_figures, has_figures
from morula.pipeline.embryos import Given, prepare_embryo
from morula.progress import Progress, silent
from morula.results import REPORT, REVIEW, TRANSFORMS, Results
from morula.results.folder import ANALYSIS, ANALYSIS_TABLES, MATCH, MATCHES, OVERLAY
from morula.results.manifest import STEPS
from morula.tables import write_table

if TYPE_CHECKING:
    from morula.analyse.analysis import Analysis
    from morula.report.embryo.layout import FolderExtras

TABLES = {name: f"has a row for each {row}." for name, row in ANALYSIS_TABLES.items()}
TASK = "Writing the report"


def update_report(
    results: Results, progress: Progress = silent, *, given: Given | None = None, movie: bool | None = None
) -> None:
    """Bring the report up to date. Unless `movie` says otherwise, the overlay movie is made only where it is quick."""
    given = results_given(results, given or Given())
    embryo, own_notes = prepare_embryo(results.path.resolve().name, results.path, results.lineage(), given)
    earlier_notes = [note for name in STEPS[:-1] for note in results.step(name).notes]
    files = [file_digest(results.path / name) for name in (TRANSFORMS, REVIEW)]
    inputs = [embryo.name, embryo.lineage.nuclei, embryo.overrides, embryo.interval, embryo.start_stage]
    inputs += [embryo.specimen, embryo.fates_file.name, embryo.fates_file.rows.to_csv(), str(results.manifest.verdict)]
    inputs += [embryo.start_min, embryo.align_at]
    key = digest(__version__, *inputs, files, results.step("measure").key, earlier_notes, own_notes)
    last = results.step("report").settings
    written = [REPORT, *(f"{ANALYSIS}/{name}" for name in TABLES), *[OVERLAY] * bool(last.get("movie"))]
    if (
        results.is_current("report", key, *written)
        and has_figures(results.path)
        and (last.get("movie") or not movie or last.get("movie_wanted"))
    ):
        return

    from morula.analyse.analysis import analyse
    from morula.pipeline.overlay import frame_cuts, update_overlay
    from morula.pipeline.stained.pictures import match_check
    from morula.report.embryo.layout import embryo_page
    from morula.report.page import write_page
    from morula.report.style import house_style

    results.begin("report")
    analysis = analyse([embryo])
    notes = own_notes + analysis.notes
    record = replace(record_of(results), match=match_check(results))
    beside = {f"{ANALYSIS}/{name}": content for name, content in TABLES.items()}
    if record.match:
        beside[f"{MATCH}/{MATCHES}"] = "has a row for each stained nucleus."
    if not results.manifest.table:
        images = results.reachable_images()
        frames = update_overlay(results, analysis, images, movie, progress)
        record = replace(record, cuts=frame_cuts(results, images), movie=frames)
        if frames:
            beside[OVERLAY] = "is the registered movie with outlines. It plays in a slide, and opens in Fiji."
        elif movie is None and len(record.frames) > 1 and len(analysis.cells):
            notes.append("For the overlay movie, run `morula report` on this folder, or tick it in Open Report.")
    progress(TASK, 0, 1)
    with results.guarding(*TABLES, inside=ANALYSIS):
        write_tables(analysis, results.path / ANALYSIS)
    results.notes += discard_figures(results.path)
    with results.guarding(REPORT), house_style():
        write_page(results.path / REPORT, embryo_page(analysis, record, earlier_notes + notes, beside))
    settings = {"start_stage": given.start_stage, "movie": bool(record.movie), "movie_wanted": bool(movie)}
    results.finish("report", key, settings, notes)
    progress(TASK, 1, 1)


def record_of(results: Results) -> "FolderExtras":
    """What the page shows of a folder's tables, beside the lineage."""
    from morula.report.embryo.layout import FolderExtras

    manifest = results.manifest
    return FolderExtras(
        manifest.frames, results.transforms(), results.review(), manifest.voxel_size_um, manifest.verdict
    )


def results_given(results: Results, given: Given) -> Given:
    """What the user gives, with what the folder knows. Its own interval stands."""
    stage = cast(int | None, results.step("report").settings.get("start_stage"))
    interval = results.manifest.interval_min or given.interval
    return replace(
        given,
        interval=interval,
        start_stage=given.start_stage or stage,
        specimen=given.specimen or results.manifest.specimen,
        failed=(verdict := results.manifest.verdict) is not None and verdict.state == "failed",
    )


def write_tables(analysis: "Analysis", folder: Path) -> None:
    """Write an analysis's tables into a folder."""
    for name in TABLES:
        write_table(folder / name, analysis.named(getattr(analysis, Path(name).stem)))
