"""`morula cartilage`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from morula import cartilage as workflow
from morula.cli import options
from morula.cli.cartilage_thickness import compare, thickness
from morula.cli.cartilage_train import train
from morula.cli.console import progress_bars, say
from morula.errors import MorulaError
from morula.shell import morula_line

cartilage = Typer(no_args_is_help=True, help="Segment thin structures in micro-CT, and measure their wall thickness.")
cartilage.command()(train)


@cartilage.command("import")
def import_model(
    file: Annotated[Path, Argument(metavar="H5", help="One of the Keras models of Matula and colleagues.")],
    output: options.NewModelOption,
) -> None:
    """Make a model of one of the paper's authors'. Nothing in the file is run."""
    folder = workflow.import_model(file, output)
    say(f"The model is in {folder}.")
    say("Next:  " + morula_line("cartilage", "segment", "SCAN", "-o", "RESULTS", "--model", folder))


@cartilage.command()
def segment(
    scans: Annotated[
        list[str],
        Argument(
            metavar="SCAN...",
            help="TIFF stacks, folders of slices, NIfTI files, or a folder of these.",
            show_default=False,
        ),
    ],
    output: options.OutputOption,
    model: Annotated[
        Path, Option(metavar="FOLDER", help="Made by `morula cartilage train` or `import`; none is bundled.")
    ],
    voxel_size: options.VoxelSizeOption = None,
    largest: Annotated[int | None, Option(metavar="N", help="Keep only the N largest separate pieces.")] = None,
) -> None:
    """Write each scan's mask and a report. Repeat the command to resume, or to take in corrections."""
    with progress_bars() as progress:
        result = workflow.segment_scans(
            scans, output, model=model, voxel_size=voxel_size, largest=largest, progress=progress
        )
    say(*result.lines())
    if result.failed:
        raise MorulaError(" ".join(f"Scan {name} failed: {message}" for name, message in result.failed.items()))


cartilage.command()(thickness)
cartilage.command()(compare)
