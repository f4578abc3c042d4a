"""`morula zygote train`, `evaluate` and `train-enhancer`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import morula.zygote
from morula.cli import options
from morula.cli.console import progress_bars, say
from morula.cli.windows import each_match

Labels = Annotated[
    list[Path] | None,
    Argument(
        metavar="[LABELS]...",
        callback=each_match,
        help="Results folders, whose corrected frames are used; or a CSV table of masks, patient and images.",
        show_default=False,
    ),
]
Images = Annotated[list[str] | None, Option(metavar="MOVIE", help="One embryo's frames. Repeatable.")]
Masks = Annotated[list[str] | None, Option(metavar="MOVIE", help="Their class masks or colour outlines.")]
Start = Annotated[Path | None, Option(metavar="FOLDER", help="A model of your own, in place of the bundled one.")]
Steps = Annotated[int | None, Option(metavar="N", help="How many batches each network learns from.")]


def train(
    output: options.NewModelOption,
    labels: Labels = None,
    images: Images = None,
    masks: Masks = None,
    pixel_size: options.PixelSizeOption = None,
    model: Start = None,
    simulated: Annotated[bool, Option("--simulated", help="Learn from the simulator alone.")] = False,
    steps: Steps = None,
    seed: options.SeedOption = 0,
) -> None:
    """Teach the model your own labelled frames. Repeat the command to resume."""
    with progress_bars() as progress:
        done = morula.zygote.train(
            labels or (),
            output,
            images=images or (),
            masks=masks or (),
            pixel_size=pixel_size,
            model=model,
            simulated=simulated,
            steps=steps,
            seed=seed,
            progress=progress,
        )
    say(*done.lines())


def evaluate(
    output: Annotated[Path, Option("--output", "-o", metavar="OUT", help="A new folder for the scores.")],
    labels: Labels = None,
    images: Images = None,
    masks: Masks = None,
    pixel_size: options.PixelSizeOption = None,
    model: Start = None,
    folds: Annotated[int, Option(metavar="N", help="Of patients. With 0 the model is only scored.")] = 5,
    steps: Steps = None,
    seed: options.SeedOption = 0,
) -> None:
    """Score the model on labelled frames, and what training would gain, by cross-validation over patients."""
    with progress_bars() as progress:
        done = morula.zygote.evaluate(
            labels or (),
            output,
            images=images or (),
            masks=masks or (),
            pixel_size=pixel_size,
            model=model,
            folds=folds,
            steps=steps,
            seed=seed,
            progress=progress,
        )
    say(*done.lines())


def train_enhancer(
    movies: Annotated[list[str], Argument(metavar="MOVIE...", help="Frames of the kind to enhance; no labels.")],
    output: options.NewModelOption,
    like: Annotated[
        list[str] | None, Option(metavar="MOVIE", help="Frames as they should look; else the simulator's. Repeatable.")
    ] = None,
    pixel_size: options.PixelSizeOption = None,
    model: Start = None,
    steps: Steps = None,
    seed: options.SeedOption = 0,
) -> None:
    """Put a CycleGAN before the model, to make poor frames look like good ones."""
    with progress_bars() as progress:
        done = morula.zygote.train_enhancer(
            movies,
            output,
            like=like or (),
            pixel_size=pixel_size,
            model=model,
            steps=steps,
            seed=seed,
            progress=progress,
        )
    say(*done.lines())
