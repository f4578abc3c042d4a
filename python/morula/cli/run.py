"""`morula run` and `morula demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import morula
from morula.cli import options
from morula.cli.console import print_summary, progress_bars, say
from morula.errors import MorulaError
from morula.words import count


def run(
    movie: options.MovieArgument,
    output: options.OutputOption,
    voxel_size: options.VoxelSizeOption = None,
    interval: options.IntervalOption = None,
    channel: options.ChannelOption = None,
    position: options.PositionOption = None,
    frames: options.FramesOption = None,
    crop: options.CropOption = None,
    axes: options.AxesOption = None,
    signal: options.SignalOption = None,
    camera_shift: options.CameraShiftOption = None,
    model: options.ModelOption = None,
    nucleus_size: options.NucleusSizeOption = None,
    mend: Annotated[
        bool | None, Option("--mend/--no-mend", help="Let the lineage mend the labels. It does, unless told not to.")
    ] = None,
    labels: Annotated[str | None, Option(metavar="MOVIE", help="Label images to use in place of segmenting.")] = None,
    embryo: options.EmbryoOption = None,
    specimen: options.SpecimenOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
) -> None:
    """From a movie to a lineage tree and a report. Repeat it to resume: only what is out of date is redone.

    For many embryos, give a settings file (.toml) in place of the movie.
    """
    if Path(movie).suffix.lower() == ".toml":
        chosen = channel, position, frames, crop, axes
        others = voxel_size, interval, camera_shift, model, nucleus_size, mend, labels, embryo, specimen
        if signal or any(given is not None for given in (*chosen, *others)):
            raise MorulaError(f"With {movie}, only --workers and --scheduler are options. Put the others in that file.")
        _run_many(movie, output, workers, scheduler)
        return
    with progress_bars() as progress:
        summary = morula.run(
            movie,
            output,
            voxel_size=voxel_size,
            interval=interval,
            channel=options.parse_channel(channel),
            position=position,
            frames=frames,
            crop=crop,
            axes=axes,
            signals=options.parse_signals(signal),
            camera_shift=camera_shift,
            model=model,
            nucleus_size=nucleus_size,
            mend=mend,
            labels=labels,
            embryo=embryo,
            specimen=specimen,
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


def _run_many(settings: str, output: Path, workers: int | None, scheduler: str | None) -> None:
    with progress_bars() as progress:
        many = morula.run_many(settings, output, workers=workers, scheduler=scheduler, progress=progress)
    for name, one in many.finished.items():
        doubts = count(one.doubts or 0, "doubtful place")
        say(f"{name}: {count(one.cells_first, 'cell')} to {one.cells_last} in {count(one.frames, 'frame')}, {doubts}.")
        say(f"  {one.verdict_line}")
        for note in one.notes:
            say(f"  Note: {note}")
    for note in many.notes:
        say(f"Note: {note}")
    if many.report:
        say(f"The results are in {output}. Next: open {many.report} in a browser.")
    if many.failed:
        raise MorulaError(" ".join(f"Embryo {name} failed: {message}" for name, message in many.failed.items()))
