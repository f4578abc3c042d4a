"""`morula fiji`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import morula.fiji
from morula.cli import options
from morula.cli.console import progress_bars, say
from morula.errors import MorulaError
from morula.words import count

FijiOption = Annotated[
    Path | None,
    Option(metavar="FIJI_DIR", help="Fiji's folder. By default $FIJI_DIR, or the one given to `morula fiji install`."),
]

fiji = Typer(no_args_is_help=True, help="Add Morula to Fiji's menu, or run Fiji's macros on many movies.")


@fiji.command()
def install(
    folder: Annotated[Path, Argument(metavar="FIJI_DIR", help="A Fiji or a plain ImageJ: its folder, or its program.")],
) -> None:
    """Add Plugins > Morula to Fiji. Repeat it after updating or moving Morula."""
    say(f"Morula is installed in {morula.fiji.install(folder)}. Restart Fiji, and look under Plugins > Morula.")


@fiji.command()
def batch(
    movies: Annotated[list[str], Argument(metavar="MOVIE...", help="Movies, or one settings file (.toml).")],
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="Gets a results folder for each movie.")],
    macro: Annotated[Path, Option(metavar="FILE.ijm", help="An ImageJ macro to run on every frame.")],
    voxel_size: options.VoxelSizeOption = None,
    interval: options.IntervalOption = None,
    fiji: FijiOption = None,
    download: Annotated[bool, Option("--download", help="Where no Fiji is known, let PyImageJ fetch one.")] = False,
) -> None:
    """Run the pipeline on many movies, then your macro on each of their frames, without windows."""
    with progress_bars() as progress:
        done = morula.fiji.run_batch(
            movies,
            output,
            macro,
            voxel_size=voxel_size,
            interval=interval,
            fiji=fiji,
            download=download,
            progress=progress,
        )
    for name, line in done.verdicts.items():
        say(f"{name}: {line}")
    if done.finished:
        say(f"The macro gave {count(len(done.rows), 'row')} on {count(len(done.finished), 'movie')}: see {output}.")
    if done.failed:
        raise MorulaError(" ".join(f"Movie {name} failed: {message}" for name, message in done.failed.items()))
