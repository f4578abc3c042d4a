"""`morula cartilage train`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from morula import cartilage
from morula.cli import options
from morula.cli.console import progress_bars, say
from morula.cli.windows import each_match
from morula.shell import morula_line


def _in(panel: str, text: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, metavar=metavar, help=text, rich_help_panel=panel)


SCORING, LEARNING, ABLATION = "Scoring", "Learning", "The paper's ablation (all are on by default)"


def train(
    output: options.NewModelOption,
    results: Annotated[
        list[Path] | None,
        Argument(
            metavar="[RESULTS]...",
            callback=each_match,
            help="Results folders, whose corrected slices are used.",
            show_default=False,
        ),
    ] = None,
    images: Annotated[list[str] | None, Option(metavar="SCAN", help="One specimen's scan. Repeatable.")] = None,
    masks: Annotated[list[str] | None, Option(metavar="MASK", help="Its mask, once for each --images.")] = None,
    label: Annotated[
        list[int] | None, Option(metavar="N", help="The structure's value in masks that have several. Repeatable.")
    ] = None,
    empty_slices: Annotated[
        Literal["auto", "background", "unlabelled"],
        Option(help="What a mask's empty slices mean. auto: background only past where the structure tapers off."),
    ] = "auto",
    voxel_size: options.VoxelSizeOption = None,
    model: Annotated[Path | None, Option(metavar="FOLDER", help="Fine-tune this model.")] = None,
    folds: Annotated[int | None, _in(SCORING, "Cross-validate by specimen first.", metavar="K")] = None,
    hold_out: Annotated[
        str | None, _in(SCORING, "Score on these slices; learn from the rest.", metavar="60-79")
    ] = None,
    steps: Annotated[int | None, _in(LEARNING, "How many batches each network learns from.", metavar="N")] = None,
    minutes: Annotated[float | None, _in(LEARNING, "Finish each network within this time.", metavar="M")] = None,
    model_voxel_size: Annotated[
        float | None, _in(LEARNING, "Resample slices to this; by default the scans' own.", metavar="UM")
    ] = None,
    patch: Annotated[int | None, _in(LEARNING, "The side of the squares that are learnt from.", metavar="PX")] = None,
    batch: Annotated[int | None, _in(LEARNING, "Patches in a step.", metavar="N")] = None,
    learning_rate: Annotated[float | None, _in(LEARNING, "At its highest.", metavar="RATE")] = None,
    cross_entropy: Annotated[float | None, _in(LEARNING, "Its weight beside the Dice loss.", metavar="W")] = None,
    neighbours: Annotated[
        int | None, _in(LEARNING, "Slices on each side that the network sees too, from 0 to 3.", metavar="N")
    ] = None,
    seed: Annotated[int, _in(LEARNING, "Of the random numbers.", metavar="N")] = 0,
    depth: Annotated[int | None, _in(ABLATION, "Levels, at most 6. The plain U-Net has 4.", metavar="N")] = None,
    residual: Annotated[bool | None, _in(ABLATION, "Shortcuts past each block.")] = None,
    selu: Annotated[bool | None, _in(ABLATION, "SELU, or else ReLU.")] = None,
    deep_supervision: Annotated[bool | None, _in(ABLATION, "A loss at each level.")] = None,
    augment: Annotated[bool, _in(ABLATION, "Turn, warp and recolour the patches.")] = True,
) -> None:
    """Teach a model a structure from scans with masks, or from corrected slices. Repeat the command to resume."""
    with progress_bars() as progress:
        training = cartilage.train(
            output,
            results or (),
            images=images or (),
            masks=masks or (),
            labels=label or (),
            empty_slices=empty_slices,
            voxel_size=voxel_size,
            model=model,
            folds=folds,
            hold_out=None if hold_out is None else options.parse_frames(hold_out, "--hold-out", "slices"),
            steps=steps,
            minutes=minutes,
            model_voxel_size=model_voxel_size,
            patch=patch,
            batch=batch,
            learning_rate=learning_rate,
            cross_entropy=cross_entropy,
            neighbours=neighbours,
            depth=depth,
            residual=residual,
            selu=selu,
            deep_supervision=deep_supervision,
            augment=augment,
            seed=seed,
            progress=progress,
        )
    say(*training.lines())
    say("Next:  " + morula_line("cartilage", "segment", "SCAN", "-o", "RESULTS", "--model", output))
