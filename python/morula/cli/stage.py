"""`morula stage`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

import morula.fiji
import morula.stage
from morula.cli import options
from morula.cli.console import progress_bars, say
from morula.cli.fiji import FijiOption
from morula.cli.windows import each_match
from morula.shell import morula_line

Movie = Annotated[
    str,
    Argument(
        metavar="MOVIE", help="An ND2, TIFF, Zarr or video file, a folder of pictures, or a folder or glob of such."
    ),
]
Crops = Annotated[list[Path], Argument(metavar="CROPS...", callback=each_match, help="Folders of cropped embryos.")]
Output = Annotated[Path, Option("--output", "-o", metavar="OUT", help="The folder to write.")]
Model = Annotated[Path, Option(metavar="FOLDER", help="What `morula stage train` or `import` wrote.")]
EmbryoSize = Annotated[
    tuple[float, float] | None,
    Option(metavar="LENGTH WIDTH", help="Micrometres, roughly. By default the model's, or a nematode's 65 32.5."),
]
Interval = Annotated[float | None, Option(metavar="MINUTES", help="The time from one frame to the next.")]
Channel = Annotated[str | None, Option(metavar="NUMBER|NAME", help="The bright-field channel of several, from 1.")]
Plate = Annotated[Path | None, Option(metavar="CSV", help="A table with the columns well and condition.")]
Annotations = Annotated[
    list[Path] | None, Option(metavar="CSV", help="Labels. By default annotations.csv in CROPS. Repeatable.")
]
StageNames = Annotated[
    str | None, Option(metavar="A,B,C|CSV", help="The stages in order. By default the folder's, or a nematode's seven.")
]

stage = Typer(no_args_is_help=True, help="Developmental stages and outcomes from bright-field movies.")


@stage.command()
def crop(
    movie: Movie,
    output: Output,
    pixel_size: options.PixelSizeOption = None,
    embryo_size: EmbryoSize = None,
    interval: Interval = None,
    channel: Channel = None,
    plate: Plate = None,
) -> None:
    """Find the embryos of each field, and cut out a movie of each. Repeat the command to resume."""
    with progress_bars() as progress:
        crops = morula.stage.crop(
            movie,
            output,
            pixel_size=pixel_size,
            embryo_size=embryo_size,
            interval=interval,
            channel=options.parse_channel(channel),
            plate=plate,
            progress=progress,
        )
    say(*crops.lines())
    if len(crops.embryos):
        say("Next:  " + morula_line("stage", "label", output))


@stage.command()
def label(
    crops: Annotated[Path, Argument(metavar="CROPS", help="A folder of cropped embryos.")],
    annotations: Annotated[
        Path | None, Option(metavar="CSV", help="Where labels are saved. By default annotations.csv in CROPS.")
    ] = None,
    stages: StageNames = None,
    fiji: FijiOption = None,
) -> None:
    """Mark the first frame of each stage, in Fiji."""
    morula.fiji.label_stages(crops, annotations, stages=stages, fiji=fiji)


@stage.command()
def train(
    crops: Crops,
    output: options.NewModelOption,
    annotations: Annotations = None,
    stages: StageNames = None,
    model: Annotated[
        Path | None, Option(metavar="FOLDER", help="Fine-tune this model, or your copy of timm/resnet18.a1_in1k.")
    ] = None,
    input_size: Annotated[int, Option(metavar="PIXELS", help="The side of the pictures that the network sees.")] = 96,
    steps: Annotated[
        int | None, Option(metavar="N", help="Batches of 32 frames. By default 80 for each stage.")
    ] = None,
    minutes: options.MinutesOption = None,
    hold_out: Annotated[float, Option(metavar="SHARE", help="Of the embryos, kept for scoring.")] = 0.2,
    seed: options.SeedOption = 0,
) -> None:
    """Teach a ResNet-18 your labelled embryos. Repeat the command to resume."""
    with progress_bars() as progress:
        training = morula.stage.train(
            crops,
            output,
            annotations=annotations,
            stages=stages,
            model=model,
            input_size=input_size,
            steps=steps,
            minutes=minutes,
            hold_out=hold_out,
            seed=seed,
            progress=progress,
        )
    say(*training.lines())


@stage.command("import")
def import_model(
    checkpoint: Annotated[Path, Argument(metavar="CKPT", help="A .ckpt file of Arcadia Science's classifier.")],
    output: options.NewModelOption,
) -> None:
    """Make a model of the paper's authors' classifier. Nothing in the file is run."""
    folder = morula.stage.import_model(checkpoint, output)
    say(f"The model is in {folder}. Next:")
    say("  " + morula_line("stage", "run", "MOVIE", "-o", "OUT", "--model", folder))


@stage.command()
def run(
    movie: Movie,
    output: Output,
    model: Model,
    pixel_size: options.PixelSizeOption = None,
    embryo_size: EmbryoSize = None,
    interval: Interval = None,
    channel: Channel = None,
    plate: Plate = None,
    method: Annotated[Literal["viterbi", "paper"], Option(help="How a course is made of the frames.")] = "viterbi",
) -> None:
    """Crop, classify and report on a whole plate. MOVIE may be a folder of cropped embryos. Repeat it to resume."""
    with progress_bars() as progress:
        result = morula.stage.run(
            movie,
            output,
            model=model,
            pixel_size=pixel_size,
            embryo_size=embryo_size,
            interval=interval,
            channel=options.parse_channel(channel),
            plate=plate,
            method=method,
            progress=progress,
        )
    say(*result.lines())


@stage.command()
def evaluate(crops: Crops, output: Output, model: Model, annotations: Annotations = None) -> None:
    """Score a model on labelled embryos that it did not learn from."""
    with progress_bars() as progress:
        evaluation = morula.stage.evaluate(crops, output, model=model, annotations=annotations, progress=progress)
    say(*evaluation.lines())
