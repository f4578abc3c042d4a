"""`morula train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import morula
from morula.cli import options
from morula.cli.console import progress_bars, say
from morula.cli.windows import each_match
from morula.errors import MorulaError
from morula.shell import morula_line


def train(
    output: options.NewModelOption,
    results: Annotated[
        list[Path] | None,
        Argument(
            metavar="[RESULTS]...",
            callback=each_match,
            help="Results folders, whose corrected frames are used.",
            show_default=False,
        ),
    ] = None,
    images: Annotated[list[str] | None, Option(metavar="MOVIE", help="One embryo's images. Repeatable.")] = None,
    labels: Annotated[list[str] | None, Option(metavar="MOVIE", help="Their labels, once for each --images.")] = None,
    simulated: Annotated[bool, Option("--simulated", help="Learn from the simulator instead.")] = False,
    frames: Annotated[str | None, Option(metavar="3,7-9", help="Use only these frames, corrected or not.")] = None,
    voxel_size: options.VoxelSizeOption = None,
    channel: options.ChannelOption = None,
    model: Annotated[
        str | None,
        Option(metavar="NAME|FOLDER", help="Fine-tune this: bundled (the default), or a StarDist-3D folder."),
    ] = None,
    from_scratch: Annotated[bool, Option("--from-scratch", help="Start from an untrained network.")] = False,
    thresholds_only: Annotated[bool, Option("--thresholds-only", help="Keep the weights; choose thresholds.")] = False,
    steps: Annotated[int | None, Option(metavar="N", help="How many batches to learn from.")] = None,
    minutes: options.MinutesOption = None,
    hold_out: Annotated[float, Option(metavar="SHARE", help="Of the embryos or frames, kept for scoring.")] = 0.2,
    seed: options.SeedOption = 0,
) -> None:
    """Teach a segmentation model your own images. Repeat the command to resume."""
    if from_scratch and model:
        raise MorulaError("--from-scratch starts from no model. Leave out either it or --model.")
    with progress_bars() as progress:
        training = morula.train_model(
            output,
            results or (),
            images=images or (),
            labels=labels or (),
            simulated=simulated,
            frames=None if frames is None else options.parse_frames(frames),
            voxel_size=voxel_size,
            channel=options.parse_channel(channel),
            model=None if from_scratch else model or "bundled",
            thresholds_only=thresholds_only,
            steps=steps,
            minutes=minutes,
            hold_out=hold_out,
            seed=seed,
            progress=progress,
        )
    say(*training.lines())
    say("Next:\n  " + morula_line("run", "MOVIE", "-o", "RESULTS", "--model", training.folder))
