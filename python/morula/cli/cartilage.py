"""`morula cartilage`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from morula import cartilage as workflow
from morula.cli import options
from morula.cli.cartilage_thickness import compare, thickness
from morula.cli.cartilage_train import train
from morula.cli.console import progress_bars
from morula.errors import MorulaError

cartilage = Typer(no_args_is_help=True, help="Segment thin structures in micro-CT, and measure their wall thickness.")
cartilage.command()(train)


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
    model: Annotated[Path, Option(metavar="FOLDER", help="Made by `morula cartilage train`; none is bundled.")],
    voxel_size: options.VoxelSizeOption = None,
    largest: Annotated[int | None, Option(metavar="N", help="Keep only the N largest separate pieces.")] = None,
) -> None:
    """Write each scan's mask and a report. Repeat the command to resume, or to take in corrections."""
    with progress_bars() as progress:
        result = workflow.segment_scans(
            scans, output, model=model, voxel_size=voxel_size, largest=largest, progress=progress
        )
    print(*result.lines(), sep="\n")
    if result.failed:
        raise MorulaError(" ".join(f"Scan {name} failed: {message}" for name, message in result.failed.items()))


cartilage.command()(thickness)
cartilage.command()(compare)
