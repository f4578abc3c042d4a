"""`morula export`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import morula
from morula.cli import options
from morula.cli.console import progress_bars, say
from morula.words import count


def export(
    results: options.ResultsArgument,
    format: Annotated[
        Literal["ctc", "geff", "trackmate", "mastodon", "blastospim", "blastospim-transforms", "registered", "rois"],
        Option(
            "--format",
            metavar="FORMAT",
            help="ctc (Cell Tracking Challenge), geff, trackmate (also for MaMuT), mastodon, blastospim, "
            "blastospim-transforms, registered (label images without the embryo's turning), or rois (for the ROI "
            "Manager and AnnotatorJ).",
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="PATH", help="The file or folder to write.")],
    cells_only: Annotated[bool, Option("--cells-only", help="Leave out polar bodies, debris and the like.")] = False,
    image: Annotated[bool, Option(help="For trackmate: write a small copy of a movie that it cannot open.")] = True,
) -> None:
    """Write the lineage for another program."""
    with progress_bars() as progress:
        written = morula.export_results(
            results, output, format=format, cells_only=cells_only, image=image, progress=progress
        )
    say(f"Wrote {written.path}, from {count(written.nuclei, 'nucleus', 'nuclei')} and {count(written.links, 'link')}.")
    for note in written.notes:
        say(f"Note: {note}")
