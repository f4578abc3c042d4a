"""What the menu's commands for nuclei and their lineage ask of Python."""

import glob
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import morula
from morula.arguments import read_start_times
from morula.errors import MorulaError
from morula.fiji.fields import Fields, reply, voxel_size, whole
from morula.fiji.match import match
from morula.progress import Progress
from morula.specimen import Specimen
from morula.words import count

if TYPE_CHECKING:
    from morula.images.fiji.open_images import OpenImage
    from morula.pipeline.summary import Summary

SPECIMENS: dict[str, Specimen] = {name: name for name in get_args(Specimen)}
"""The dialog's other choice, "as before", leaves the folder's own."""


def _run(given: Fields, progress: Progress) -> Fields:
    from morula.fiji.open_inputs import as_paths, named_image, unsaved_note

    image = named_image(given["movie"])
    with as_paths(given) as paths:
        found, notes = _run_on_paths(paths, image, progress)
    return _summary(found, [*notes, *unsaved_note(image, paths["movie"])])


def _run_on_paths(given: Fields, image: "OpenImage | None", progress: Progress) -> tuple["Summary", list[str]]:
    if given["embryo"] is not None and given["embryo"] % 1:
        raise MorulaError(f"There is no embryo {given['embryo']}. Give a whole number.")
    calibration: Fields = {"voxel_size": voxel_size(given["voxel_size"]), "interval": given["interval"]}
    notes = _prefer_stated(calibration, given, image) if image or any(calibration.values()) else []
    found = morula.run(
        given["movie"],
        given["results"],
        **calibration,
        **_choices(given),
        signals=_signals(given["signals"], given["movie"]),
        model=given["model"],
        nucleus_size=given.get("nucleus_size"),
        mend={"yes": True, "no": False}.get(given.get("mend", "")),
        labels=given["labels"],
        embryo=None if given["embryo"] is None else int(given["embryo"]),
        specimen=SPECIMENS.get(given.get("specimen", "")),
        progress=progress,
    )
    return found, notes


def _choices(given: Fields) -> Fields:
    return {name: given.get(name) for name in ("channel", "position", "frames", "crop", "axes")}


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


def _prefer_stated(calibration: Fields, given: Fields, image: "OpenImage | None") -> list[str]:
    """The dialog remembers its values, perhaps from another microscope, so what the movie states replaces them.

    An open image's calibration comes before its file's, since a person may have put it right in Image > Properties.
    """
    movie, notes = morula.open_movie(given["movie"], **_choices(given)), []
    for name, typed in list(calibration.items()):
        in_file = getattr(movie, name)
        stated = (image and getattr(image, name)) or in_file
        if not stated or (typed and given["override"]):
            continue
        if typed not in (None, stated):
            owner = "image's" if image else "files'"
            notes.append(f"The {owner} own {name.replace('_', ' ')}, {stated}, was used and not {typed}.")
        if typed or stated != in_file:
            calibration[name] = stated
    return notes


def _signals(rows: list[list[str | None]], movie: str) -> dict[str, str]:
    signals: dict[str, str] = {}
    for number, (name, source, channel) in enumerate(rows, 1):
        if source or channel:
            if not name or name in signals:
                raise MorulaError(f"Signal {number} has no name of its own. Give it one, such as Cdx2.")
            signals[name] = (source or movie) + (f"#{channel}" if channel else "")
        elif name:
            raise MorulaError(f"Signal {number}, {name}, has no movie and no channel. Give one, or clear its name.")
    return signals


def _report(given: Fields, progress: Progress) -> Fields:
    from morula.results import REPORT, is_results

    if not is_results(given["results"]) and (page := Path(given["results"]) / REPORT).is_file():
        return {"lines": [f"The report is {page.absolute()}"], "report": str(page.absolute())}  # Another workflow's.
    # A finished report opens without writing: from a read-only archive too, or while the corrector has the folder.
    results = morula.open_results(given["results"])
    page = results.path / REPORT
    if given["overlay"]:
        page = morula.write_report(results.path, progress=progress)
    elif not (results.stage("report").key and page.is_file()):
        page = morula.analyse_embryos(results.path, progress=progress).report
    return {"lines": [f"The report is {page.absolute()}"], "report": str(page.absolute())}


def _analyse(given: Fields, progress: Progress) -> Fields:
    from morula.pipeline.settings import POOLED

    sources = _results_in(given["embryos"])
    output = given["output"] or (Path(given["embryos"]) / POOLED if len(sources) > 1 else None)
    groups: dict[str, str] = {}
    for number in (key.removeprefix("group") for key in given if key.startswith("group")):
        group, part = given[f"group{number}"], given[f"names{number}"]
        if (group is None) != (part is None):
            raise MorulaError(f"Group {number} is not complete. Give its name and a part of its embryos' names.")
        if group and groups.setdefault(f"*{glob.escape(part)}*", group) != group:
            raise MorulaError(f"Two groups have the embryos whose names contain {part}. Change one.")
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
    "demo": _demo,
    "report": _report,
    "match": match,
    "analyse": _analyse,
    "export": _export,
    "import": _import,
    "train": _train,
    "compare": _compare,
}
