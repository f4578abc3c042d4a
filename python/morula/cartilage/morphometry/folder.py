"""What `thickness` and `compare` write."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from morula.cartilage.morphometry.mask_input import MaskInput
from morula.errors import MorulaError
from morula.folders.figures import FIGURES
from morula.folders.outputs import OutputRecord, check_outputs
from morula.images import VoxelSize

MAP, MESH, SLICES = "thickness.tif", "thickness.ply", "slices.csv"
SUMMARY, HISTOGRAM, REPORT = "summary.csv", "histogram.csv", "report.html"


class ThicknessRecord(OutputRecord):
    """Which mask was measured."""

    FILE = "thickness.json"
    OUTPUTS: ClassVar[Sequence[str]] = (MAP, MESH, SUMMARY, HISTOGRAM, REPORT, FIGURES)

    masks: list[str]
    labels: list[list[int]]
    voxel_size_um: VoxelSize | None

    def check_folder(self, folder: Path, inputs: Sequence[MaskInput]) -> None:
        """Refuse a folder in which a mask, or a user's own file, would be overwritten or added to."""
        for each in inputs:
            first, here = each.files[0].resolve(), folder.resolve()
            beside = first.parent == here and (len(each.files) > 1 or first.name in self.OUTPUTS)
            if beside or each.path.resolve() == here:
                raise MorulaError(f"{folder} holds the mask's own files. Choose another folder for the results.")
        check_outputs(folder, type(self), self.OUTPUTS)


class ComparisonRecord(ThicknessRecord):
    """Which masks were compared."""

    FILE = "comparison.json"
    OUTPUTS = (SLICES, SUMMARY, HISTOGRAM, REPORT, FIGURES)
