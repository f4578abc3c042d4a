"""What the commands in Fiji's menu ask of Python. Its other half is `morula.menu.Job` in Java."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import morula
from morula.errors import MorulaError
from morula.fiji.child import Message, serve
from morula.fiji.workflows import JOBS, voxel_size
from morula.progress import Progress

Fields = dict[str, Any]
IN_DIALOG = {
    "such as --voxel-size": 'under "Voxel size", such as',
    "--voxel-size Z Y X": '"Voxel size"',
    "--voxel-size": '"Voxel size"',
    "--interval": '"Interval"',
    "with --channel": "the channel",
    "--model": '"Model"',
    "--labels": '"Own labels"',
    "--embryo": '"Embryo"',
    "--cells-only": '"Leave out polar bodies and debris"',
    "Give the folder named after -o": "Choose the folder that Run Pipeline made",
    "with -o": 'under "Save as"',
    "Give the folder of a Fiji with --fiji": "Use this command in Fiji, which has it",
}
"""Messages name the command line's options; a person in Fiji knows the dialog's fields."""


def answer(request: Message, progress: Progress) -> Message:
    """Do what the field `do` names. The reply's `lines` are for the Log window."""
    jobs: dict[str, Callable[[Fields, Progress], Fields]] = {
        "run": _run,
        "report": _report,
        "export": _export,
        "compare": _compare,
        **JOBS,
    }
    words = _words(request.fields.get("titles", {}))
    try:
        reply = jobs[request.fields["do"]](request.fields, progress)
    except MorulaError as error:
        raise MorulaError(_reworded(str(error), words)) from error
    return Message(reply | {"lines": [_reworded(line, words) for line in reply["lines"]]})


def _run(given: Fields, progress: Progress) -> Fields:
    if given["embryo"] is not None and given["embryo"] % 1:
        raise MorulaError(f"There is no embryo {given['embryo']}. Give a whole number.")
    calibration: Fields = {"voxel_size": voxel_size(given["voxel_size"]), "interval": given["interval"]}
    notes = _prefer_stated(calibration, given) if any(calibration.values()) and not given["override"] else []
    found = morula.run(
        given["movie"],
        given["results"],
        **calibration,
        channel=given["channel"],
        signals=_signals(given["signals"], given["movie"]),
        model=given["model"],
        labels=given["labels"],
        embryo=None if given["embryo"] is None else int(given["embryo"]),
        progress=progress,
    )
    lines = [
        f"Frames: {found.frames:,}. Nuclei: {found.nuclei:,}. Cells: {found.cells_first} to {found.cells_last}. "
        f"Divisions: {found.divisions}. Doubtful places: {found.doubts}.",
        *notes,
        *found.notes,
        f"The results are in {found.folder.absolute()}",
    ]
    return {"lines": lines, "report": str(found.report and found.report.absolute())}


def _prefer_stated(calibration: Fields, given: Fields) -> list[str]:
    """The dialog remembers its values, perhaps from another microscope, so what the files state replaces them."""
    movie, notes = morula.open_movie(given["movie"], channel=given["channel"]), []
    for name, stated in ("voxel_size", movie.voxel_size), ("interval", movie.interval):
        if stated and calibration[name] not in (None, stated):
            notes.append(f"The files' own {name.replace('_', ' ')}, {stated}, was used and not {calibration[name]}.")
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
    if not (results.stage("report").key and page.is_file()):
        page = morula.write_report(results.path, progress=progress)
    return {"lines": [f"The report is {page.absolute()}"], "report": str(page.absolute())}


def _export(given: Fields, progress: Progress) -> Fields:
    output = given["output"] or Path(given["results"]) / "export" / given["format"]
    written = morula.export_results(
        given["results"], output, format=given["format"], cells_only=given["cells_only"], progress=progress
    )
    return {"lines": [f"Wrote {written.path.absolute()}", *written.notes]}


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


def _words(titles: dict[str, str]) -> dict[str, str]:
    """A field's key is the name of its option."""
    own = {f"--{key.replace('_', '-')}": f'"{title}"' for key, title in titles.items()}
    own |= {"--model": own["--start-from"]} if "start_from" in titles else {}  # There, "model" is what is made.
    output = next((titles[key] for key in ("output", "results", "model", "crops") if key in titles), None)
    return IN_DIALOG | own | ({"with -o": f'under "{output}"', "-o": f'"{output}"'} if output else {})


def _reworded(message: str, words: dict[str, str]) -> str:
    options = "|".join(map(re.escape, words))
    return re.sub(rf"(?<![^ ])({options})(?![\w/\\-])", lambda found: words[found[0]], message)


if __name__ == "__main__":
    serve(answer)
