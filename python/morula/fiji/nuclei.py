"""The dialogs for nuclei and their lineage. Each job imports what it needs, so that the others start quickly."""

import glob
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import morula
from morula.commands import analyse, evaluate, export, match, run, train
from morula.commands.description import Keywords
from morula.errors import MorulaError
from morula.fiji.replies import Reply, reply
from morula.mentions import option
from morula.progress import Progress
from morula.words import count

if TYPE_CHECKING:
    from morula.pipeline.summary import Summary


def _run(given: Keywords, progress: Progress) -> Reply:
    from morula.fiji.running import run_one

    return _summary(*run_one(given, progress))


def _preview(given: Keywords, progress: Progress) -> Reply:
    from morula.fiji.running import preview

    return preview(given, progress)


def _many(given: Keywords, progress: Progress) -> Reply:
    from morula.fiji.running import run_many

    return run_many(given, progress)


def _demo(given: Keywords, progress: Progress) -> Reply:
    return _summary(run.DEMO.call(given, progress), [])


def _summary(found: "Summary", notes: list[str]) -> Reply:
    lines = [
        found.verdict_line,
        f"Frames: {found.frames:,}. Nuclei: {found.nuclei:,}. Cells: {found.cells_first} to {found.cells_last}. "
        f"Divisions: {found.divisions}. Doubtful places: {found.doubts}.",
        found.input_line,
        *notes,
        *found.notes,
        f"The results are in {found.folder.absolute()}",
    ]
    return reply(lines, found.report)


def _report(given: Keywords, progress: Progress) -> Reply:
    from morula.results import REPORT, is_results

    page = Path(given["results"]) / REPORT
    if is_results(given["results"]) or not page.is_file():  # Else it is another workflow's.
        # A finished report opens without writing: from a read-only archive, or while the corrector has the folder.
        results = morula.open_results(given["results"])
        if given["overlay"]:
            page = morula.write_report(results.path, progress=progress)
        elif not (results.step("report").key and page.is_file()):
            page = morula.analyse_embryos(results.path, progress=progress).report
    return reply([f"The report is {page.absolute()}"], page)


def _match(given: Keywords, progress: Progress) -> Reply:
    stains, fates, thresholds = dict[str, str](), dict[str, str](), dict[str, float]()
    for number, (name, channel, threshold, fate) in enumerate(given["stains"], 1):
        if not name and (channel or fate or threshold is not None):
            raise MorulaError(f"Stain {number} has no name. Give it one, such as Cdx2.")
        if name in stains:
            raise MorulaError(f"Two stains are named {name}. Give each its own name.")
        stains |= {name: channel or name} if name and given["stacks"] else {}
        fates |= {name: fate} if fate else {}
        thresholds |= {} if threshold is None else {name: threshold}
    if not given["stacks"]:  # The dialog may still show how the last stack was read.
        given |= dict.fromkeys(("channel", "labels", "model", "nucleus_size"))
    found = match.MATCH.call(given, progress, stains=stains, fates=fates, thresholds=thresholds)
    return reply([line.strip() for line in found.lines()], found.report)


def _analyse(given: Keywords, progress: Progress) -> Reply:
    from morula.pipeline.settings import POOLED

    sources = _results_in(folder := given.pop("embryos"))
    output = given["output"] or (Path(folder) / POOLED if len(sources) > 1 else None)
    names, hours = {each.name for each in sources}, given["start_times"] or {}
    start_times = {part if part in names else f"*{glob.escape(part)}*": time for part, time in hours.items()}
    found = analyse.ANALYSE.call(given, progress, sources=sources, output=output, start_times=start_times)
    embryos = found.table("embryos")
    lines = []
    if given["groups"]:
        members = embryos["embryo"].groupby(embryos["group"].fillna("No group"), sort=False)
        lines = [f"{group}: {', '.join(names)}" for group, names in members]
    where = f"Analysed {count(len(embryos), 'embryo')}. The tables are in {found.folder.absolute()}"
    return reply([where, *lines, *found.notes], found.report)


def _train(given: Keywords, progress: Progress) -> Reply:
    embryos = [morula.open_results(folder) for folder in _results_in(*given["results"])]
    corrected = [each for each in embryos if any(map(each.labels.is_edited, each.manifest.frames))]
    found = train.TRAIN.call(given, progress, results=[each.path for each in corrected or embryos])
    return reply([*found.lines(), "To use it, give that folder as the model in Run Pipeline."])


def _results_in(folder: str) -> list[Path]:
    """Return the results folders in this one. A results folder stands for itself."""
    from morula.results import is_results

    path = Path(folder)
    inner = [] if is_results(path) else [each for each in sorted(path.glob("[!.]*")) if is_results(each)]
    if not inner and not is_results(path):
        raise MorulaError(f"{folder} holds no results. Choose the folder in which Run Pipeline's results folders are.")
    return inner or [path]


def _export(given: Keywords, progress: Progress) -> Reply:
    output = given["output"] or Path(given["results"]) / "export" / given["format"]
    written = export.EXPORT.call(given, progress, output=output)
    return reply([f"Wrote {written.path.absolute()}", *written.notes])


def _import(given: Keywords, progress: Progress) -> Reply:
    from morula.correct.commands import import_lineage, undo_last

    if bool(given["edited"]) == given["undo"]:
        raise MorulaError(f"Either give {option('edited')}, or tick {option('undo')}.")
    if given["undo"]:
        return reply(undo_last(given["results"], progress=progress))
    return reply(import_lineage(given["results"], given["edited"], progress=progress))


def _compare(given: Keywords, progress: Progress) -> Reply:
    found = evaluate.COMPARE.call(given, progress)
    table = found.as_text()
    rows = table.to_numpy().tolist()
    lines = [f"Link F1 {links}, division F1 {divisions}, {time} s: {name}" for name, links, divisions, time in rows]
    lines += [*found.notes, f"The tables and the plot are in {found.plot.parent.absolute()}"]
    return reply(lines) | {"plot": str(found.plot.absolute()), "columns": list(table), "rows": rows}


JOBS: dict[str, Callable[[Keywords, Progress], Reply]] = {
    "Run Pipeline": _run,
    "Preview": _preview,
    "Run Pipeline on Many Movies": _many,
    "Run the Demo": _demo,
    "Open Report": _report,
    "Match Stained Embryo": _match,
    "Analyse Embryos": _analyse,
    "Export": _export,
    "Import Edited Lineage": _import,
    "Learn from Corrections": _train,
    "Compare with TrackMate": _compare,
}
