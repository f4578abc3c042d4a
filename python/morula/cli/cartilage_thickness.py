"""`morula cartilage thickness` and `compare`."""

from typing import Annotated

from typer import Argument, Option

from morula import cartilage as workflow
from morula.cli import options
from morula.cli.console import progress_bars, say

MaskArgument = Annotated[
    str,
    Argument(
        metavar="MASK",
        help="A TIFF stack, a folder of slices, a NIfTI file, or a folder that `segment` wrote.",
        show_default=False,
    ),
]
LabelOption = Annotated[
    list[int] | None, Option(metavar="VALUE", help="The structure, in a mask with several values. Repeatable.")
]


def thickness(
    mask: MaskArgument,
    output: options.OutputOption,
    voxel_size: options.VoxelSizeOption = None,
    label: LabelOption = None,
) -> None:
    """Measure wall thickness: a stack for Fiji, a histogram, a coloured mesh and a report."""
    with progress_bars() as progress:
        result = workflow.thickness(mask, output, voxel_size=voxel_size, labels=label or (), progress=progress)
    say(*result.lines())


def compare(
    mask: MaskArgument,
    truth: Annotated[str, Option(metavar="MASK", help="The mask to compare it with, such as one drawn by hand.")],
    output: options.OutputOption,
    voxel_size: options.VoxelSizeOption = None,
    label: LabelOption = None,
    truth_label: LabelOption = None,
) -> None:
    """Compare two masks of one scan: Dice, surface distance and wall thickness."""
    with progress_bars() as progress:
        result = workflow.compare(
            mask,
            truth,
            output,
            voxel_size=voxel_size,
            labels=label or (),
            truth_labels=truth_label or (),
            progress=progress,
        )
    say(*result.lines())
