"""`morula run` and `morula demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import morula
from morula.cli import options
from morula.cli.console import print_summary, progress_bars


def run(
    movie: options.MovieArgument,
    output: options.OutputOption,
    voxel_size: options.VoxelSizeOption = None,
    interval: options.IntervalOption = None,
    channel: options.ChannelOption = None,
    signal: options.SignalOption = None,
    model: options.ModelOption = None,
    labels: Annotated[str | None, Option(metavar="MOVIE", help="Label images to use in place of segmenting.")] = None,
    embryo: options.EmbryoOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
) -> None:
    """From a movie to a lineage tree and a report. Repeat it to resume: only what is out of date is redone."""
    with progress_bars() as progress:
        summary = morula.run(
            movie,
            output,
            voxel_size=voxel_size,
            interval=interval,
            channel=options.parse_channel(channel),
            signals=options.parse_signals(signal),
            model=model,
            labels=labels,
            embryo=embryo,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    print_summary(summary)


def demo(output: options.OutputOption = Path("morula-demo")) -> None:
    """Simulate an embryo and run everything on it. Needs no data, download or Java."""
    with progress_bars() as progress:
        summary = morula.demo(output, progress=progress)
    print_summary(summary)
