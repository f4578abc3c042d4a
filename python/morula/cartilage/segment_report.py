"""The report of `segment`: whether the scan is like the training scans, and its mask drawn on some slices."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from numpy.typing import NDArray

from morula.cartilage.card import CartilageCard
from morula.cartilage.intensities import BRIGHT, QUANTILES, IntensityCheck
from morula.cartilage.resampling import resized
from morula.cartilage.scan import Scan, evenly
from morula.cartilage.verdict import judge_mask
from morula.masks.folder import Masks
from morula.mentions import option
from morula.report.charts import Chart
from morula.report.page import Check, Page, Section, write_page
from morula.report.style import BLUE, COLUMN_IN, GREY, ORANGE, PAGE_IN, house_style, panels
from morula.results.manifest import Verdict
from morula.words import sides

PICTURES, COLUMNS = 9, 3
PICTURE_PX = 480
"""The longer side of a slice's picture."""
OPACITY = 0.55
"""The mask's opacity, at which the scan still shows through."""
UM2_PER_MM2, UM3_PER_MM3 = 1e6, 1e9


class Projections:
    """How many of a mask's voxels lie on each line along z, y and x."""

    def __init__(self, depth: int, shape: tuple[int, int]) -> None:
        self.along = [np.zeros(size, np.int32) for size in (shape, (depth, shape[1]), (depth, shape[0]))]

    def add(self, z: int, plane: NDArray[np.uint8]) -> None:
        """Count one slice."""
        y, x = np.divmod(np.flatnonzero(plane != 0), plane.shape[1])
        self.along[0][y, x] += 1
        self.along[1][z] = np.bincount(x, minlength=plane.shape[1])
        self.along[2][z] = np.bincount(y, minlength=plane.shape[0])


@dataclass(frozen=True)
class SegmentedScan:
    """A scan, its model and the projections of its mask: all that the report and the verdict need."""

    scan: Scan
    card: CartilageCard
    model: Path
    projections: Projections
    intensity_checks: list[IntensityCheck]
    notes: tuple[str, ...]

    @property
    def areas_px(self) -> NDArray[np.int64]:
        """The mask's area in each slice."""
        return np.asarray(self.projections.along[1].sum(axis=1, dtype=np.int64))

    @property
    def volume_mm3(self) -> float:
        return float(self.areas_px.sum()) * math.prod(self.scan.voxel_size) / UM3_PER_MM3

    @property
    def verdict(self) -> Verdict:
        return judge_mask(self.scan, self.card, self.intensity_checks, not self.areas_px.any())


def write_report(path: Path, segmented: SegmentedScan, masks: Masks, mask_file: str) -> None:
    """The page and its figures."""
    scan = segmented.scan
    verdict = segmented.verdict
    checks = [] if verdict.state == "good" else [Check("Verdict", "look", "See the reason above.")]
    checks += [Check(each.name, "good" if each.alike else "look", each.text) for each in segmented.intensity_checks]
    checks += [Check("Note", "note", note) for note in segmented.notes]
    size = sides(scan.voxel_size)
    facts = {
        "volume (mm³)": f"{segmented.volume_mm3:.4g}",
        "slices": f"{len(scan.planes):,}",
        "with a mask": f"{np.count_nonzero(segmented.areas_px):,}",
        "corrected": f"{len(masks.logged()):,}",
    }
    subtitle = f"Voxels of {size} µm, segmented at {segmented.card.pixel_um:g} µm by {segmented.model.resolve().name}"
    with house_style():
        sections = [
            Section("Checks", [checks]),
            Section("Mask", [_sides(segmented), _pictures(segmented, masks), _areas(segmented)]),
            Section("Intensities", [_grey_values(segmented)]),
        ]
        files = {mask_file: "is the mask on the scan's own grid: 1 in the structure, 0 elsewhere."}
        write_page(path, Page(scan.planes.name, subtitle, sections, facts, files, verdict))


def _sides(segmented: SegmentedScan) -> Chart:
    size_um = np.multiply((len(segmented.scan.planes), *segmented.scan.planes.shape), segmented.scan.voxel_size)
    all_axes = panels(3, height=PAGE_IN / 3)
    for axis, (axes, projection) in enumerate(zip(all_axes, segmented.projections.along, strict=True)):
        height, width = np.delete(size_um, axis)
        depths = np.sqrt(resized(projection, tuple(min(side, PICTURE_PX) for side in projection.shape)))
        axes.imshow(depths, cmap="copper", vmin=0, vmax=max(1, depths.max()), extent=(0, width, height, 0))
        axes.set(title=f"Along {'zyx'[axis]}", xticks=[], yticks=[])
    caption = (
        "Brighter where there is more of it. If separate pieces are not the structure, repeat the command with "
        f"{option('largest', 1)}, or with the number of true pieces."
    )
    return Chart("sides", "The whole mask", caption, all_axes[0], pd.DataFrame({"axis": [*"zyx"], "um": size_um}))


def _pictures(segmented: SegmentedScan, masks: Masks) -> Chart:
    planes = segmented.scan.planes
    wanted = np.flatnonzero(segmented.areas_px) if segmented.areas_px.any() else np.arange(len(planes))
    indices = wanted[evenly(len(wanted), PICTURES)].tolist()
    numbers = [planes.numbers[index] for index in indices]
    size_um = np.multiply(planes.shape, segmented.scan.voxel_size[1:])
    shape = tuple(np.ceil(size_um / size_um.max() * min(PICTURE_PX, max(planes.shape))).astype(int).tolist())
    all_axes = panels(len(indices), columns=COLUMNS, height=PAGE_IN / COLUMNS * np.clip(shape[0] / shape[1], 0.5, 1.5))
    for axes, number, image in zip(all_axes, numbers, planes.stream(indices), strict=True):
        grey = resized(segmented.scan.intensities.standardised(image), shape).clip(0, BRIGHT)[..., None] / BRIGHT
        cover = OPACITY * resized(masks.read(number), shape)[..., None]
        picture = (1 - cover) * grey + cover * np.array(to_rgb(ORANGE))
        axes.imshow((255 * picture).astype(np.uint8), interpolation="none")
        axes.set_title(f"Slice {number}")
        axes.set_axis_off()
    caption = f"The mask, in orange, on evenly spaced slices. Each is {size_um[1] / 1000:.3g} mm wide."
    return Chart("slices", "Slices", caption, all_axes[0], pd.DataFrame({"slice": numbers}))


def _areas(segmented: SegmentedScan) -> Chart:
    areas = segmented.areas_px * math.prod(segmented.scan.voxel_size[1:]) / UM2_PER_MM2
    table = pd.DataFrame({"slice": segmented.scan.planes.numbers, "area_mm2": areas})
    (axes,) = panels(height=1.6)
    axes.plot(table["slice"], table["area_mm2"], color=ORANGE)
    axes.set(xlabel="Slice", ylabel="Area (mm²)", ylim=(0, None))
    return Chart("areas", "Area in each slice", "A sudden dip or spike marks slices to look at.", axes, table)


def _grey_values(segmented: SegmentedScan) -> Chart:
    learnt = {f"training_scan_{number}": each.tissue for number, each in enumerate(segmented.card.intensities, 1)}
    table = pd.DataFrame({"percentile": 100 * QUANTILES, "this_scan": segmented.scan.intensities.tissue, **learnt})
    (axes,) = panels(width=COLUMN_IN)
    others = axes.plot(table["percentile"], table[list(learnt)], color=GREY) if learnt else []
    own = axes.plot(table["percentile"], table["this_scan"], color=BLUE)
    axes.legend([*own, *others[:1]], ["This scan", "Training scans"][: 1 + len(others)])
    axes.set(xlabel="Percentile of tissue", ylabel="Grey value (dark 0, bright 1)")
    return Chart("grey_values", "Grey values of tissue", "Lines that lie apart suggest other staining.", axes, table)
