"""What the commands for nuclei and their lineage print, and how a few of them choose their function."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import typer

import morula
from morula.cli.console import call, noted, progress_bars, raise_failures
from morula.commands.description import Command, Keywords
from morula.errors import MorulaError
from morula.shell import morula_line
from morula.words import count

if TYPE_CHECKING:
    from morula.pipeline.summary import Summary


def _run(command: Command, given: Keywords) -> Iterator[str]:
    is_settings = Path(given["movie"]).suffix.lower() == ".toml"
    return _run_many(command, given) if is_settings else _step(command, given)


def _step(command: Command, given: Keywords) -> Iterator[str]:
    """Run a part of the pipeline. Say what was found, and what to do next."""
    summary: Summary = call(command, given)
    if summary.input_line:
        yield summary.input_line
    yield f"Found {count(summary.nuclei, 'nucleus', 'nuclei')} in {count(summary.frames, 'frame')}."
    if summary.tracks is not None and summary.divisions is not None:
        yield (
            f"Tracked {count(summary.cells_first, 'cell')} to {summary.cells_last}: "
            f"{count(summary.tracks, 'track')}, {count(summary.divisions, 'division')}."
        )
    yield summary.verdict_line
    yield from noted(summary.notes)
    if summary.verdict == "failed":
        outlines = f"; {summary.report} shows the outlines" if summary.report else ""
        yield f"The results are in {summary.folder}{outlines}."
        return
    track, report, correct = (morula_line(name, summary.folder) for name in ("track", "report", "correct"))
    yield f"The results are in {summary.folder}. Next:"
    if summary.tracks is None:
        yield f"  Link the nuclei:  {track}"
        return
    yield f"  Open {summary.report} in a browser." if summary.report else f"  Draw the tree:  {report}"
    if summary.doubts:
        where = f"in Fiji:  {correct}" if summary.has_labels else "in review.csv."
        yield f"  Check {count(summary.doubts, 'doubtful place')} {where}"


def _run_many(command: Command, given: Keywords) -> Iterator[str]:
    settings = given.pop("movie")
    if {name for name, value in given.items() if value is not None} - {"output", "workers", "scheduler"}:
        raise MorulaError(f"With {settings}, only --workers and --scheduler are options. Put the others in that file.")
    many = call(replace(command, function="morula:run_many"), given, settings=settings)
    for name, one in many.finished.items():
        doubts = count(one.doubts or 0, "doubtful place")
        yield f"{name}: {count(one.cells_first, 'cell')} to {one.cells_last} in {count(one.frames, 'frame')}, {doubts}."
        yield from (f"  {line}" for line in (one.verdict_line, *noted(one.notes)))
    yield from noted(many.notes)
    if many.report:
        yield f"The results are in {given['output']}. Next: open {many.report} in a browser."
    raise_failures("Embryo", many.failed)


def _correct(command: Command, given: Keywords) -> Iterator[str]:
    results, images, workflow, edited, undo = (
        given[key] for key in ("results", "images", "workflow", "edited", "undo")
    )
    if edited or undo:
        if (edited and undo) or images or workflow:
            raise MorulaError("--from and --undo each stand alone. Give one, without --images or --workflow.")
        from morula.correct.commands import import_lineage, undo_last

        with progress_bars(command) as progress:
            lines = (
                import_lineage(results, edited, progress=progress) if edited else undo_last(results, progress=progress)
            )
        yield from lines
        return
    from morula.correct.masks import start_masks
    from morula.fiji.window import show
    from morula.masks.folder import masks_folder, open_masks
    from morula.results import is_results

    if images:
        start_masks(images, results, workflow=workflow)
    elif workflow:
        raise MorulaError("--workflow is for starting masks. Give the scan or the movie with --images.")
    # A wrong folder is refused before Java takes its seconds to start.
    _ = morula.open_results(results).voxel_size if is_results(results) else open_masks(masks_folder(results)).images()
    yield "Starting Fiji. Every edit is saved at once; quit Fiji when you have finished."
    show("Correct...", {"results": results.resolve()}, fiji=given["fiji"])


def _match(command: Command, given: Keywords) -> Iterator[str]:
    from morula.experiment.match import results_in

    places = [Path(place) for place in given["results"]]
    folders = [path for path in places if results_in(path)] or places[:1]
    yield from call(command, given, results=folders, stacks=[path for path in places if path not in folders]).lines()


def _analyse(command: Command, given: Keywords) -> Iterator[str]:
    done = call(command, given)
    cells = done.table("cells")
    cycles = count(cells["cycle_frames"].count(), "complete cycle")
    yield f"Analysed {count(len(cells), 'cell')} of {count(len(given['sources']), 'embryo')}, with {cycles}."
    yield from noted(done.notes)
    yield f"The tables are in {done.folder}. Open {done.report} in a browser."


def _report(command: Command, given: Keywords) -> Iterator[str]:
    page = call(command, given)
    yield f"Open {page} in a browser. Its figures are in {page.parent / 'figures'}."


def _export(command: Command, given: Keywords) -> Iterator[str]:
    done = call(command, given)
    yield f"Wrote {done.path}, from {count(done.nuclei, 'nucleus', 'nuclei')} and {count(done.links, 'link')}."
    yield from noted(done.notes)


def _train(command: Command, given: Keywords) -> Iterator[str]:
    from_scratch = given.pop("from_scratch")
    if from_scratch and given["model"]:
        raise MorulaError("--from-scratch starts from no model. Leave out either it or --model.")
    training = call(command, given, model=None) if from_scratch else call(command, given)
    yield from training.lines()
    yield "Next:\n  " + morula_line("run", "MOVIE", "-o", "RESULTS", "--model", training.folder)


def _doctor(command: Command, given: Keywords) -> Iterator[str]:
    from morula.fiji.installation import describe

    checks = call(command, given)
    for check in checks:
        yield f"{'ok' if check.ok else 'FAULT':6}{check.name:15}{check.detail}"
    yield f"{'':6}{'Fiji':15}{describe()}"
    if not all(check.ok for check in checks):
        raise typer.Exit(1)
    yield "Morula is ready. Try: morula demo"


def _install(command: Command, given: Keywords) -> Iterator[str]:
    yield f"Morula is installed in {call(command, given)}. Restart Fiji, and look under Plugins > Morula."


def _batch(command: Command, given: Keywords) -> Iterator[str]:
    done = call(command, given)
    for name, line in done.verdicts.items():
        yield f"{name}: {line}"
    if done.finished:
        rows, movies = count(len(done.rows), "row"), count(len(done.finished), "movie")
        yield f"The macro gave {rows} on {movies}: see {given['output']}."
    raise_failures("Movie", done.failed)


ACTIONS = {
    **dict.fromkeys(("demo", "segment", "track", "measure"), _step),
    "run": _run,
    "correct": _correct,
    "match": _match,
    "analyse": _analyse,
    "report": _report,
    "export": _export,
    "train": _train,
    "doctor": _doctor,
    "fiji install": _install,
    "fiji batch": _batch,
}
