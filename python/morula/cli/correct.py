"""`morula correct`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import morula
from morula.cli.console import progress_bars, say
from morula.cli.fiji import FijiOption
from morula.errors import MorulaError


def correct(
    results: Annotated[
        Path, Argument(metavar="RESULTS", help="A results folder, or one of `zygote measure` or `cartilage segment`.")
    ],
    images: Annotated[
        str | None,
        Option(metavar="SCAN", help="Draw masks on this scan or movie, in a new folder; or say where it has moved."),
    ] = None,
    workflow: Annotated[
        str | None, Option(metavar="cartilage|zygote", help="Whose classes to draw on --images. By default cartilage.")
    ] = None,
    edited: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="Open no window, but take in an export edited in TrackMate or Mastodon."),
    ] = None,
    undo: Annotated[bool, Option("--undo", help="Open no window, but take back the last edit or import.")] = False,
    fiji: FijiOption = None,
) -> None:
    """Check and repair nuclei and their lineage, or masks, in Fiji. The keys are shown in the window."""
    if edited or undo:
        if (edited and undo) or images or workflow:
            raise MorulaError("--from and --undo each stand alone. Give one, without --images or --workflow.")
        from morula.correct.commands import import_lineage, undo_last

        with progress_bars() as progress:
            lines = (
                import_lineage(results, edited, progress=progress) if edited else undo_last(results, progress=progress)
            )
        say(*lines)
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
    say("Starting Fiji. Every edit is saved at once; quit Fiji when you have finished.")
    show("Correct...", {"results": results.resolve()}, fiji=fiji)
