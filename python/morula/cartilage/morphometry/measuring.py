"""`morula cartilage thickness`: a mask's wall thickness, as a stack, tables, a mesh and a report."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from morula.atomic import write_bytes
from morula.cartilage.morphometry import pictures
from morula.cartilage.morphometry.distribution import Statistics, histograms
from morula.cartilage.morphometry.folder import HISTOGRAM, MAP, MESH, REPORT, SUMMARY, ThicknessRecord
from morula.cartilage.morphometry.mask_input import open_mask
from morula.cartilage.morphometry.pages import figure, write_thickness_page
from morula.cartilage.morphometry.ply import ply_bytes
from morula.cartilage.morphometry.thickness_map import ThicknessMap, input_notes, measurable
from morula.errors import MorulaError
from morula.folders.lock import holding
from morula.folders.outputs import renewing
from morula.images import VoxelSize, write_planes
from morula.images.calibration import chosen_voxel_size
from morula.mentions import option
from morula.progress import Progress, silent
from morula.tables import write_table

MESH_TRIANGLES = 4_000_000
"""A larger surface is saved coarser, so that viewers still turn it."""


@dataclass(frozen=True)
class Thickness:
    """What `thickness` found."""

    folder: Path
    statistics: Statistics
    notes: Sequence[str]

    def lines(self) -> list[str]:
        """What to tell the user."""
        found = self.statistics
        return [
            f"Wall thickness: median {figure(found.median_um)} um, mean {figure(found.mean_um)} um, "
            f"largest {figure(found.max_um)} um, in {figure(found.volume_mm3)} mm3.",
            *(f"Note: {note}" for note in self.notes),
            f"Open {self.folder / REPORT} in a browser, {MAP} in Fiji, or {MESH} in a mesh viewer.",
        ]


def thickness(
    mask: str | Path,
    output: str | Path,
    *,
    voxel_size: VoxelSize | None = None,
    labels: Sequence[int] = (),
    progress: Progress = silent,
) -> Thickness:
    """Measure a mask's wall thickness, and write it as a stack, a histogram, a mesh and a report.

    `voxel_size` is z, y and x in micrometres. `labels` are the values of the structure in a mask that has several.
    """
    source, folder = open_mask(mask), Path(output)
    size = chosen_voxel_size(voxel_size, source.voxel_size, source.path)
    record = ThicknessRecord(masks=[str(source.path.resolve())], labels=[list(labels)], voxel_size_um=size)
    record.check_folder(folder, [source])
    with holding(folder):
        if not measurable(voxels := source.read(labels, "labels", progress)):
            what = f"label {' or '.join(map(str, labels))}" if labels else "a value other than 0"
            raise MorulaError(
                f"{'Every' if len(voxels) else 'No'} voxel of {source.path} has {what}, so there is no wall to "
                f"measure. Give a mask with both a structure and a background, or another {option('labels')}."
            )
        measured = ThicknessMap.of(voxels, size, progress)
        result = Thickness(
            folder, measured.distribution.statistics(), [*input_notes([source], size), *measured.doubts(source.name)]
        )
        with renewing(folder, record, record.OUTPUTS):
            _write(result, source.name, measured, progress)
    return result


def _write(result: Thickness, name: str, measured: ThicknessMap, progress: Progress) -> None:
    folder, mask, size = result.folder, measured.mask, measured.surface.voxel_size
    progress("Writing", 0, 1)
    # Compressing needs no interpreter, so it runs beside the drawing.
    with ThreadPoolExecutor(1) as beside:
        planes = mask.planes(measured.thickness_um)
        stack = beside.submit(write_planes, folder / MAP, planes, mask.shape[0], pixel_size=size[1:], step=size[0])
        mesh, top_um = measured.surface.mesh(MESH_TRIANGLES), pictures.colour_top(measured)
        write_bytes(folder / MESH, ply_bytes(mesh, pictures.colours_of(mesh.thickness_um, top_um)))
        write_table(folder / HISTOGRAM, table := histograms([measured.distribution], [""]))
        write_table(folder / SUMMARY, pd.DataFrame([{"mask": name, **asdict(result.statistics)}]))
        write_thickness_page(folder, name, measured, table, result.notes)
        stack.result()
    progress("Writing", 1, 1)
