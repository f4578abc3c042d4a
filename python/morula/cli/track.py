"""`morula track`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import morula
from morula.cli import options
from morula.cli.console import print_summary, progress_bars


def track(
    source: Annotated[
        str,
        Argument(
            metavar="SOURCE",
            help="A results folder, label images, another tracker's spots, or a CSV of t,label,z_um,y_um,x_um and "
            "perhaps volume_um3.",
            show_default=False,
        ),
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="RESULTS", help="The results folder, unless SOURCE is one.")
    ] = None,
    voxel_size: options.VoxelSizeOption = None,
    interval: options.IntervalOption = None,
    channel: Annotated[
        str | None, Option(metavar="NUMBER|NAME", help="The channel that has the labels, from 1.")
    ] = None,
    position: options.PositionOption = None,
    frames: options.FramesOption = None,
    crop: options.CropOption = None,
    axes: options.AxesOption = None,
    method: Annotated[
        Literal["global", "paper"] | None, Option(help="global (the default), or the paper's method as a baseline.")
    ] = None,
    embryo: options.EmbryoOption = None,
) -> None:
    """Register the frames and link the nuclei into a lineage."""
    with progress_bars() as progress:
        summary = morula.track_nuclei(
            source,
            output,
            voxel_size=voxel_size,
            interval=interval,
            channel=channel,
            position=position,
            frames=frames,
            crop=crop,
            axes=axes,
            method=method,
            embryo=embryo,
            progress=progress,
        )
    print_summary(summary)
