"""A user's ImageJ macro on every frame of a results folder, without windows."""

from pathlib import Path
from typing import Any

import pandas as pd

from morula.errors import MorulaError
from morula.fiji.exchange import labels_to_imagej, to_imagej
from morula.fiji.gateway import start_imagej
from morula.fiji.java import has_class, java_class
from morula.folders.guard import guarding
from morula.progress import Progress, counted, silent
from morula.results import open_results
from morula.tables import write_table

FOLDER = "macro"
TABLE = "results.csv"


def read_macro(path: str | Path) -> str:
    """Return the text of a macro file."""
    if Path(path).suffix.lower() not in (".ijm", ".txt") or not Path(path).is_file():
        raise MorulaError(f"{path} is not an ImageJ macro. Give a file that ends in .ijm.")
    return Path(path).read_text(encoding="utf-8-sig", errors="replace")


def run_macro(
    results: str | Path,
    macro: str | Path,
    *,
    fiji: str | Path | None = None,
    download: bool = False,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Run a macro file on each frame, and return the rows that it put into ImageJ's Results table, with a column `t`.

    The macro finds the images `image` (selected), `labels`, and one for each signal under its name. `getArgument()`
    is the start of a path for the frame's own files, such as `RESULTS/macro/t00006`. The rows are also written to
    `RESULTS/macro/results.csv`. `fiji` and `download` are as for `start`.
    """
    text, folder = read_macro(macro), open_results(results)
    voxel_size, manifest = folder.voxel_size, folder.manifest
    sources = manifest.signals | ({"image": manifest.movie} if manifest.movie else {})
    movies = {title: folder.open(source) for title, source in sources.items()}
    start_imagej(fiji, download=download)
    if java_class("ij.IJ").getInstance() is not None:
        raise MorulaError("A batch would disturb the ImageJ windows of this Python. Run it in a Python of its own.")
    output = folder.path.absolute() / FOLDER
    output.mkdir(exist_ok=True)
    rows = []
    for t in counted(manifest.frames, "Running the macro", progress):
        images = [labels_to_imagej(folder.labels.read(t), voxel_size)]
        for title, movie in movies.items():
            if t in movie.frames:
                images.append(to_imagej(movie.frames[t].read(), voxel_size, title=title))
        try:
            rows += [{"t": t} | row for row in _run(text, str(output / f"t{t:05d}"), images)]
        except MorulaError as error:
            raise MorulaError(f"{macro} stopped in frame {t} of {results}: {error}.") from error
    table = pd.DataFrame(rows, columns=None if rows else ["t"])
    with guarding(output, [TABLE]):
        write_table(output / TABLE, table)
    return table


def _run(macro: str, argument: str, images: list[Any]) -> list[dict[str, float | str]]:
    """Run the macro with only these images open and the last selected, and return the Results table's rows."""
    interpreter = java_class("ij.macro.Interpreter")
    interpreter().run("setBatchMode(true);", "")  # Images are then open without having windows.
    for image in images:
        interpreter.addBatchModeImage(image)
    java_class("ij.WindowManager").setTempCurrentImage(images[-1])
    table = java_class("ij.measure.ResultsTable").getResultsTable()
    table.reset()
    running, fault = interpreter(), ""
    try:
        running.run(macro, argument)
    except java_class("java.lang.Throwable") as error:
        fault = str(error.getMessage() or error)
    finally:
        interpreter().run("")  # A macro that nothing has called starts by dropping all those images.
        java_class("ij.WindowManager").setTempCurrentImage(None)
    if fault := str(java_class("morula.Errors").take() or running.getErrorMessage() or fault):
        if "Unrecognized command" in fault and not has_class("net.imagej.ImageJ"):
            fault += "; without a screen, plain ImageJ has none of its own commands, but Fiji has"
        raise MorulaError(f"{' '.join(fault.split()).rstrip('.')} (line {running.getLineNumber()})")
    table = java_class("ij.measure.ResultsTable").getResultsTable()
    return [{str(name): _cell(table, name, row) for name in table.getHeadings()} for row in range(table.size())]


def _cell(table: Any, name: Any, row: int) -> float | str:
    if str(name) == "Label" and table.getLabel(row) is not None:
        return str(table.getLabel(row))
    number = float(table.getValue(name, row))
    return number if number == number or (text := str(table.getStringValue(name, row))) == "NaN" else text
