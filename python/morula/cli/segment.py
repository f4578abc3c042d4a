"""`morula segment`."""

import morula
from morula.cli import options
from morula.cli.console import print_summary, progress_bars


def segment(
    movie: options.MovieArgument,
    output: options.OutputOption,
    voxel_size: options.VoxelSizeOption = None,
    interval: options.IntervalOption = None,
    channel: options.ChannelOption = None,
    position: options.PositionOption = None,
    frames: options.FramesOption = None,
    crop: options.CropOption = None,
    axes: options.AxesOption = None,
    model: options.ModelOption = None,
    nucleus_size: options.NucleusSizeOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
) -> None:
    """Find the nuclei in each frame."""
    with progress_bars() as progress:
        summary = morula.segment_movie(
            movie,
            output,
            voxel_size=voxel_size,
            interval=interval,
            channel=options.parse_channel(channel),
            position=position,
            frames=frames,
            crop=crop,
            axes=axes,
            model=model,
            nucleus_size=nucleus_size,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    print_summary(summary)
