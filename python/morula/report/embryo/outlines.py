"""Label outlines on the image, to judge the segmentation by eye."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy import ndimage
from skimage.measure import find_contours

from morula.images import Labels, Volume, VoxelSize
from morula.measure.signals import surroundings
from morula.report.charts import Chart
from morula.report.embryo.drawing import broken_lines
from morula.report.style import ORANGE, PAGE_IN, SCALE_BAR_UM, panels

MARGIN_UM = 8.0
SMOOTHING_UM = 0.4
DIM = 5.0
"""Nuclei less than this many times the noise above the background are smoothed twice as much."""
WHITE, BRIGHT_QUANTILE = 1.6, 0.8
"""White lies so many times as far above the background as this quantile of the nuclei's pixels."""
VIEWS = ("xy", "xz")


@dataclass(frozen=True, eq=False)
class Cut:
    """One plane of a frame."""

    image: NDArray[Any] | None
    labels: NDArray[Any]
    pixel_um: tuple[float, float]


def cut_through(labels: Labels, image: Volume | None, voxel_size: VoxelSize) -> list[Cut]:
    """For each of `VIEWS`, the plane that holds the most nuclear voxels. There must be some."""
    box = surroundings(labels, round(MARGIN_UM / voxel_size[1]), round(MARGIN_UM / voxel_size[2]))
    planes = round(MARGIN_UM / voxel_size[0])
    box = (slice(max(box[0].start - planes, 0), min(box[0].stop + planes, labels.shape[0])), box[1], box[2])
    filled, cuts = np.count_nonzero(labels.voxels, axis=2), []
    for axis in (0, 1):
        at = labels.offset[axis] + int(filled.sum(axis=1 - axis).argmax())
        region = (slice(at, at + 1), box[1], box[2]) if axis == 0 else (box[0], slice(at, at + 1), box[2])
        plane = np.array(image.read(region), np.float32).squeeze(axis) if image else None
        cuts.append(Cut(plane, labels.read(region).squeeze(axis), (voxel_size[1 - axis], voxel_size[2])))
    return cuts


def outline_chart(cuts: Mapping[int, list[Cut]]) -> Chart:
    """A column for each frame, all at one scale."""
    side = max(float((np.multiply(cut.labels.shape, cut.pixel_um)).max()) for views in cuts.values() for cut in views)
    side *= 1.08  # Room for the names.
    count, tables = len(cuts), []
    all_axes = panels(len(VIEWS) * count, columns=count, width=PAGE_IN * max(count, 2) / 4, height=PAGE_IN / 4)
    for column, (t, views) in enumerate(cuts.items()):
        for axes, view, cut in zip(all_axes[column::count], VIEWS, views, strict=True):
            tables.append(_draw(axes, cut, side).assign(t=t, view=view))
            axes.text(0.03, 0.97, f"Frame {t}, {view}", color="white", size=7, va="top", transform=axes.transAxes)
    all_axes[0].figure.figure.set_layout_engine("constrained", w_pad=0.01, h_pad=0.01, wspace=0, hspace=0)
    right, bottom = 0.45 * side, 0.45 * side
    all_axes[-1].plot([right - SCALE_BAR_UM, right], [bottom, bottom], color="white", lw=2, solid_capstyle="butt")
    all_axes[-1].text(right, bottom - 0.025 * side, f"{SCALE_BAR_UM} µm", color="white", size=7, ha="right")
    imaged = all(cut.image is not None for views in cuts.values() for cut in views)
    caption = "The plane with the most nuclei in each frame, from above (xy) and from the side (xz). "
    caption += (
        "Each nucleus should have one outline that follows its edge." if imaged else "Only the labels are at hand."
    )
    table = pd.concat(tables)[["t", "view", "label", "outline", "across_um", "down_um"]]
    return Chart("outlines", "Label outlines", caption, all_axes[0], table)


def _draw(axes: Axes, cut: Cut, side: float) -> pd.DataFrame:
    """Micrometres count from the middle of the cut."""
    height, width = np.multiply(cut.labels.shape, cut.pixel_um)
    picture, limits = (cut.labels > 0).astype(np.float32), (0.0, 2.5)
    if cut.image is not None:
        picture = np.nan_to_num(cut.image)
        noise, contrast = (
            np.abs(np.diff(picture)).sum() / picture.size,
            picture[cut.labels > 0].mean() - np.median(picture),
        )
        width_um = SMOOTHING_UM * (2 if contrast < DIM * noise else 1)
        picture = ndimage.gaussian_filter(picture, width_um / np.array(cut.pixel_um))
        low = float(np.median(picture))
        bright = float(np.quantile(picture[cut.labels > 0], BRIGHT_QUANTILE) - low)
        limits = low, max(low + WHITE * bright, low + 1e-6)
    extent = (-width / 2, width / 2, height / 2, -height / 2)
    axes.imshow(picture, cmap="gray", vmin=limits[0], vmax=limits[1], extent=extent, interpolation="none")
    names, numbered = np.unique(np.pad(cut.labels, 1), return_inverse=True)
    pieces: list[NDArray[Any]] = []
    for number, (rows, columns) in enumerate(ndimage.find_objects(numbered), start=1):
        around = numbered[rows.start - 1 : rows.stop + 1, columns.start - 1 : columns.stop + 1]
        for points in find_contours(around == number):
            # One pixel goes for the margin of `around` and one for the padding; a pixel's centre is half a pixel in.
            places = (points + np.array([rows.start, columns.start]) - 1.5) * cut.pixel_um - (height / 2, width / 2)
            pieces.append(np.column_stack([np.tile([names[number], len(pieces)], (len(places), 1)), places]))
    table = pd.DataFrame(np.concatenate(pieces), columns=["label", "outline", "down_um", "across_um"])
    broken_lines(axes, table, "across_um", "down_um", ["outline"], color=ORANGE, linewidth=0.6)
    axes.set(xlim=(-side / 2, side / 2), ylim=(side / 2, -side / 2), facecolor="black")
    axes.xaxis.set_visible(False)
    axes.yaxis.set_visible(False)
    return table
