"""`morula cartilage`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from morula import cartilage as workflow
from morula.cli import options
from morula.cli.cartilage_thickness import compare, thickness
from morula.cli.cartilage_train import train
from morula.cli.console import progress_bars

cartilage = Typer(no_args_is_help=True, help="Segment thin structures in micro-CT, and measure their wall thickness.")
cartilage.command()(train)


@cartilage.command()
def segment(
    scan: Annotated[
        str, Argument(metavar="SCAN", help="A TIFF stack, a folder of slices, or a NIfTI file.", show_default=False)
    ],
    output: options.OutputOption,
    model: Annotated[Path, Option(metavar="FOLDER", help="Made by `morula cartilage train`; none is bundled.")],
    voxel_size: options.VoxelSizeOption = None,
) -> None:
    """Write a scan's mask and a report. Repeat the command to resume, or to take in corrections."""
    with progress_bars() as progress:
        result = workflow.segment(scan, output, model=model, voxel_size=voxel_size, progress=progress)
    print(*result.lines(), sep="\n")


cartilage.command()(thickness)
cartilage.command()(compare)
