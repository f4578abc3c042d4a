"""`morula compare`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import morula.fiji
from morula.cli import options
from morula.cli.console import progress_bars, say
from morula.cli.fiji import FijiOption


def compare(
    results: options.ResultsArgument,
    truth: Annotated[
        Path | None, Option(metavar="LINEAGE", help="The true lineage. By default the corrected one of RESULTS.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FOLDER", help="By default RESULTS/comparison.")
    ] = None,
    fiji: FijiOption = None,
    paper: Annotated[bool, Option(help="Run the paper's method too. It is slow beyond 32 cells.")] = True,
    partial_truth: Annotated[bool, Option("--partial-truth", help="The truth follows only some cells.")] = False,
    truth_offset: Annotated[
        int | None, Option(metavar="N", help="Add N to the truth's frame numbers. By default it is found.")
    ] = None,
) -> None:
    """Score this tracker, the paper's and Fiji's TrackMate on the same nuclei."""
    with progress_bars() as progress:
        found = morula.fiji.compare_trackers(
            results,
            truth,
            output,
            fiji=fiji,
            paper=paper,
            partial_truth=partial_truth,
            truth_offset=truth_offset,
            progress=progress,
        )
    table = found.as_text()
    for name, *figures in [list(table), *table.to_numpy()]:
        say(f"{name:24}" + "".join(f"{figure:>13}" for figure in figures))
    for note in found.notes:
        say(f"Note: {note}")
    say(f"The tables and the plot are in {found.plot.parent}.")
