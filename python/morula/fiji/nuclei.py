"""What the menu's commands for nuclei and their lineage ask of Python."""

import glob
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import morula
from morula.arguments import read_start_times
from morula.errors import MorulaError
from morula.fiji.fields import Fields, groups_of, reply, whole
from morula.fiji.match import match
from morula.progress import Progress
from morula.words import count

if TYPE_CHECKING:
    from morula.pipeline.summary import Summary


def _run(given: Fields, progress: Progress) -> Fields:
    from morula.fiji.running import run_one

    return _summary(*run_one(given, progress))


def _preview(given: Fields, progress: Progress) -> Fields:
    from morula.fiji.running import preview

    return preview(given, progress)


def _many(given: Fields, progress: Progress) -> Fields:
    from morula.fiji.running import run_many

    return run_many(given, progress)


def _demo(given: Fields, progress: Progress) -> Fields:
    return _summary(morula.demo(given["results"], progress=progress), [])


def _summary(found: "Summary", notes: list[str]) -> Fields:
    lines = [
        found.verdict_line,
        f"Frames: {found.frames:,}. Nuclei: {found.nuclei:,}. Cells: {found.cells_first} to {found.cells_last}. "
        f"Divisions: {found.divisions}. Doubtful places: {found.doubts}.",
        found.input_line,
        *notes,
        *found.notes,
        f"The results are in {found.folder.absolute()}",
    ]
    return {"lines": lines, "report": found.report and str(found.report.absolute())}


def _report(given: Fields, progress: Progress) -> Fields:
    from morula.results import REPORT, is_results

    if not is_results(given["results"]) and (page := Path(given["results"]) / REPORT).is_file():
        return {"lines": [f"The report is {page.absolute()}"], "report": str(page.absolute())}  # Another workflow's.
    # A finished report opens without writing: from a read-only archive too, or while the corrector has the folder.
    results = morula.open_results(given["results"])
    page = results.path / REPORT
    if given["overlay"]:
        page = morula.write_report(results.path, progress=progress)
    elif not (results.step("report").key and page.is_file()):
        page = morula.analyse_embryos(results.path, progress=progress).report
    return {"lines": [f"The report is {page.absolute()}"], "report": str(page.absolute())}


def _analyse(given: Fields, progress: Progress) -> Fields:
    from morula.pipeline.settings import POOLED

    sources = _results_in(given["embryos"])
    output = given["output"] or (Path(given["embryos"]) / POOLED if len(sources) > 1 else None)
    groups = groups_of(given)
    hours = read_start_times([pair for pair in (given["start_times"] or "").split(";") if pair.strip()])
    folders = {each.name for each in sources}
    found = morula.analyse_embryos(
        sources,
        output,
        groups=groups,
        interval=given["interval"],
        align_at=whole(given, "align_at"),
        start_times={part if part in folders else f"*{glob.escape(part)}*": time for part, time in hours.items()},
        progress=progress,
    )
    embryos = found.table("embryos")
    lines = []
    if groups:
        members = embryos["embryo"].groupby(embryos["group"].fillna("No group"), sort=False)
        lines = [f"{group}: {', '.join(names)}" for group, names in members]
    where = f"Analysed {count(len(embryos), 'embryo')}. The tables are in {found.folder.absolute()}"
    return reply([where, *lines, *found.notes], found.report)


def _train(given: Fields, progress: Progress) -> Fields:
    embryos = [morula.open_results(folder) for folder in _results_in(given["corrected"])]
    corrected = [each for each in embryos if any(map(each.labels.is_edited, each.manifest.frames))]
    found = morula.train_model(
        given["model"],
        [each.path for each in corrected or embryos],
        model=given["start_from"] or "bundled",
        steps=whole(given, "steps"),
        minutes=given["minutes"],
        progress=progress,
    )
    return reply([*found.lines(), "To use it, give that folder as the model in Run Pipeline."])


def _results_in(folder: str) -> list[Path]:
    """The results folders in this one. A results folder stands for itself."""
    from morula.results import is_results

    path = Path(folder)
    inner = [] if is_results(path) else [each for each in sorted(path.glob("[!.]*")) if is_results(each)]
    if not inner and not is_results(path):
        raise MorulaError(f"{folder} holds no results. Choose the folder in which Run Pipeline's results folders are.")
    return inner or [path]


def _export(given: Fields, progress: Progress) -> Fields:
    output = given["output"] or Path(given["results"]) / "export" / given["format"]
    options = {"format": given["format"], "cells_only": given["cells_only"], "image": not given["no_image"]}
    written = morula.export_results(given["results"], output, **options, progress=progress)
    return {"lines": [f"Wrote {written.path.absolute()}", *written.notes]}


def _import(given: Fields, progress: Progress) -> Fields:
    from morula.correct.commands import import_lineage, undo_last

    if bool(given["edited"]) == given["undo"]:
        raise MorulaError('Either give "Edited lineage", or tick "Undo the last edit or import".')
    if given["undo"]:
        return reply(undo_last(given["results"], progress=progress))
    return reply(import_lineage(given["results"], given["edited"], progress=progress))


def _compare(given: Fields, progress: Progress) -> Fields:
    from morula.fiji.compare import compare_trackers

    found = compare_trackers(
        given["results"], given["truth"], fiji=given["fiji"], paper=given["paper"], progress=progress
    )
    table = found.as_text()
    rows = table.to_numpy().tolist()
    lines = [f"Link F1 {links}, division F1 {divisions}, {time} s: {name}" for name, links, divisions, time in rows]
    lines += [*found.notes, f"The tables and the plot are in {found.plot.parent.absolute()}"]
    return {"lines": lines, "plot": str(found.plot.absolute()), "columns": list(table), "rows": rows}


JOBS: dict[str, Callable[[Fields, Progress], Fields]] = {
    "run": _run,
    "preview": _preview,
    "many": _many,
    "demo": _demo,
    "report": _report,
    "match": match,
    "analyse": _analyse,
    "export": _export,
    "import": _import,
    "train": _train,
    "compare": _compare,
}
