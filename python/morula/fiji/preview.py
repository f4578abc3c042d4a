"""A frame with its outlines, for the dialog's Preview and for the progress window."""

import base64
import io
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from morula.arrays import Voxels
from morula.errors import MorulaError
from morula.fiji.corrector.contrast import Contrast, choose_contrast
from morula.fiji.corrector.palette import PALETTE
from morula.images import Labels, Region
from morula.measure.signals import surroundings
from morula.progress import Progress
from morula.results import Results, open_results
from morula.words import count

PICTURE = "Picture. "
"""A task that starts so is a caption, and on a second line a PNG in base 64. Its other half is in `morula.menu.Job`."""
SLICE_PIXELS, LATEST_PIXELS, GAP_PIXELS = 400, 300, 6
"""The size of the preview's slice and of the progress window's, and the gap between two views."""
MARGIN = 0.25
"""The share of the labels' box that is added on each side: nuclei that were missed beside them must show."""
LEAST_PAUSE_SECONDS, TIME_SHARE = 2.0, 0.02
"""The shortest pause between two pictures during a run, and the largest share of its time that they may take."""


def frame_picture(results: Results, t: int, *, with_side: bool) -> tuple[str, str]:
    """Return a caption, and a PNG in base 64 of the slice through most nuclei, perhaps with an xz view beside it."""
    labels, (step_z, step_y, step_x) = results.labels.read(t), results.voxel_size
    z, y, x = _around(labels)
    plane, row = (_fullest(labels, axis) for axis in (0, 1))
    sides = [(y.stop - y.start) * step_y, (x.stop - x.start) * step_x, z.stop * step_z * with_side]
    scale = (SLICE_PIXELS if with_side else LATEST_PIXELS) / max(sides)
    with results.movie().frames[t].open() as volume:
        cut = (slice(plane, plane + 1), y, x)
        contrast = choose_contrast(image := volume.read(cut)[0], own := labels.read(cut)[0])[0]
        panels = [_outlined(image, own, contrast, (step_y * scale, step_x * scale))]
        if with_side:
            cut = (z, slice(row, row + 1), x)
            image, own = volume.read(cut)[:, 0], labels.read(cut)[:, 0]
            panels.append(_outlined(image, own, replace(contrast, blur=0), (step_z * scale, step_x * scale)))
    step, height = panels[0].width + GAP_PIXELS, max(panel.height for panel in panels)
    whole = Image.new("RGB", (len(panels) * step - GAP_PIXELS, height), "#444")
    for place, panel in enumerate(panels):
        whole.paste(panel, (place * step, (height - panel.height) // 2))
    whole.save(png := io.BytesIO(), "PNG")
    found = count(len(np.unique(labels.runs()[2])) if labels.voxels.size else 0, "nucleus", "nuclei")
    views = f"Slice {plane + 1} of {z.stop}" + ", and a side view" * with_side
    return f"Frame {t}: {found}. {views}.", base64.b64encode(png.getvalue()).decode()


def with_latest_frame(progress: Progress, folders: Sequence[Path]) -> Progress:
    """Return a `Progress` that also reports a picture of the frame that was last segmented into these folders."""
    started, due = time.time(), 0.0
    shown: Path | None = None

    def report(task: str, done: int, total: int) -> None:
        nonlocal due, shown
        progress(task, done, total)
        if not done or (now := time.monotonic()) < due:
            return
        with suppress(MorulaError, OSError):  # The run itself says what is wrong with a frame.
            written = [(path.stat().st_mtime, path) for each in folders for path in each.glob("labels/t*.tif")]
            if written and (newest := max(written))[0] >= started and newest[1] != shown:
                shown = newest[1]
                caption, png = frame_picture(open_results(shown.parents[1]), int(shown.stem[1:]), with_side=False)
                progress(f"{PICTURE}{caption}\n{png}", 1, 1)
                due = now + max(LEAST_PAUSE_SECONDS, (time.monotonic() - now) / TIME_SHARE)

    return report


def _around(labels: Labels) -> Region:
    """Return the box to show: all slices, and in y and x the labels with a margin, or the whole of an empty frame."""
    margin = round(MARGIN * max(labels.voxels.shape[1:])) if labels.voxels.size else max(labels.shape)
    _, y, x = surroundings(labels, margin, margin)
    return slice(0, labels.shape[0]), y, x


def _fullest(labels: Labels, axis: int) -> int:
    """Return the slice, or the row, that has the most voxels of nuclei."""
    if not labels.voxels.size:
        return labels.shape[axis] // 2
    return labels.offset[axis] + int(np.count_nonzero(labels.voxels, axis=(1 - axis, 2)).argmax())


def _outlined(image: Voxels, labels: Voxels, contrast: Contrast, zoom: tuple[float, float]) -> Image.Image:
    height, width = (max(1, round(side * factor)) for side, factor in zip(labels.shape, zoom, strict=True))
    levels = gaussian_filter(np.nan_to_num(image.astype(np.float32)), contrast.blur)
    levels = np.clip((levels - contrast.black) / (contrast.white - contrast.black), 0, 1)
    grey = Image.fromarray((255 * levels).astype(np.uint8)).resize((width, height), Image.Resampling.BILINEAR)
    rows = ((np.arange(height) + 0.5) * labels.shape[0] / height).astype(int)
    columns = ((np.arange(width) + 0.5) * labels.shape[1] / width).astype(int)
    around = np.pad(labels[np.ix_(rows, columns)], 1)
    own, picture = around[1:-1, 1:-1], np.array(grey.convert("RGB"))
    edge = (own != 0) & (own != [around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]]).any(axis=0)
    picture[edge] = np.take(PALETTE, own[edge] % len(PALETTE))[:, None] >> [16, 8, 0] & 255
    return Image.fromarray(picture)
