"""`morula train`."""

import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import morula
from morula.cli import options
from morula.cli.console import count, progress_bars
from morula.errors import MorulaError

if TYPE_CHECKING:
    from morula.pipeline.train import Training

FRAME_RANGE = re.compile(r"(\d{1,6})(?:-(\d{1,6}))?")


def train(
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="A new folder for the model.")],
    results: Annotated[
        list[Path] | None,
        Argument(metavar="[RESULTS]...", help="Results folders, whose corrected frames are used.", show_default=False),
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
    minutes: Annotated[float | None, Option(metavar="M", help="Finish the training within this time.")] = None,
    hold_out: Annotated[float, Option(metavar="SHARE", help="Of the embryos or frames, kept for scoring.")] = 0.2,
    seed: Annotated[int, Option(metavar="N", help="Of the random numbers.")] = 0,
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
            frames=None if frames is None else parse_frames(frames),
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
    _print(training, simulated, "the bundled model" if from_scratch else "before")


def parse_frames(text: str, option: str = "--frames", things: str = "frames") -> set[int]:
    """Frame numbers and ranges of them, between commas or spaces."""
    numbers: set[int] = set()
    for part in text.replace(",", " ").split() or [text]:
        if not (found := FRAME_RANGE.fullmatch(part)) or int(found[2] or found[1]) < int(found[1]):
            raise MorulaError(f"{option} {text} is not a list of {things}. Write numbers and ranges, such as 3,7-9.")
        numbers.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return numbers


def _print(training: "Training", simulated: bool, rival: str) -> None:
    learnt, held = (
        "simulated scenes" if simulated else count(len(part), "frame")
        for part in (training.learnt_from, training.held_out)
    )
    if training.steps:
        print(f"Learnt from {learnt} in {count(training.steps, 'step')} ({training.minutes:.1f} minutes).")
    print(f"Thresholds, chosen on {learnt}: probability {training.thresholds.prob}, overlap {training.thresholds.nms}.")
    if training.before and training.after:
        print(f"On {held} held out, at IoU 0.5:")
        for name, score in ((rival, training.before), ("now", training.after)):
            print(
                f"  {name}: F1 {score.f1:.3f}, panoptic quality {score.panoptic_quality:.3f} "
                f"({score.true - score.right} of {score.true} missed, {score.predicted - score.right} false)"
            )
        if training.after.panoptic_quality < training.before.panoptic_quality:
            print("Note: the new model is the worse one there. Label more frames, or keep to the other model.")
    else:
        print("Note: no frame was held out, so the model is not scored.")
    print(f"The model is in {training.folder}. Next:")
    print(f"  morula run MOVIE -o RESULTS --model {shlex.quote(str(training.folder))}")
