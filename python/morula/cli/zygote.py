"""`morula zygote`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import morula.zygote
from morula.cli import options, zygote_training
from morula.cli.console import progress_bars, say
from morula.errors import MorulaError
from morula.shell import morula_line

zygote = Typer(no_args_is_help=True, help="Measure day-one human embryos in time-lapse movies. For research only.")


@zygote.command()
def measure(
    movies: Annotated[
        list[str],
        Argument(
            metavar="MOVIE...",
            help="A folder of frames, a TIFF, a video, or a folder of those. Or a results folder, after correcting it.",
        ),
    ],
    output: Annotated[Path | None, Option("--output", "-o", metavar="OUT", help="The results folder.")] = None,
    pixel_size: options.PixelSizeOption = None,
    well_diameter: Annotated[
        float | None, Option(metavar="UM", help="Take the pixel size from the well: 250 for an EmbryoSlide.")
    ] = None,
    interval: options.IntervalOption = None,
    start: Annotated[float | None, Option(metavar="MINUTES", help="From insemination to the first frame.")] = None,
    model: Annotated[Path | None, Option(metavar="FOLDER", help="A model of your own, from `train`.")] = None,
    group: options.GroupOption = None,
) -> None:
    """Outline and measure the cytoplasm, the zona and the pronuclei in every frame. For research only."""
    with progress_bars() as progress:
        done = morula.zygote.measure(
            movies,
            output,
            pixel_size=pixel_size,
            well_diameter=well_diameter,
            interval=interval,
            start=start,
            model=model,
            groups=options.parse_groups(group) or None,
            progress=progress,
        )
    say(*done.lines())
    one = done.folder if len(done.embryos) + len(done.failed) == 1 else done.folder / "EMBRYO"
    say("Next:")
    say(f"  Open {done.report} in a browser, and check the outlines.")
    say("  To mend one in Fiji:  " + morula_line("correct", one))
    say("  And then:  " + morula_line("zygote", "measure", done.folder))
    if done.failed:
        raise MorulaError(" ".join(f"Embryo {name} failed: {message}" for name, message in done.failed.items()))


zygote.command()(zygote_training.train)
zygote.command()(zygote_training.evaluate)
zygote.command()(zygote_training.train_enhancer)
