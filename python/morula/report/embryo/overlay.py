"""The frames of the registered overlay movie: the image seen from one side of the embryo, however it has turned."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from scipy.spatial import ConvexHull

from morula.arrays import Floats
from morula.images import Labels, Volume, VoxelSize
from morula.measure.binning import bin_planes
from morula.measure.signals import surroundings
from morula.report.embryo.terms import CLONE_COLOURS
from morula.report.style import SCALE_BAR_UM

SIDE_PX = 400
VOXEL_UM = 0.85
MARGIN_UM = 12.0
"""The margin around the labels, to show a nucleus that was missed."""
WHITE = 2.2
"""White is so many times the nuclei's median brightness, which a few bright mitoses do not move."""
NOISE_FLOOR = 2.5
"""Standard deviations above the background: the brightest of the noise along a ray, which is shown as black."""
ONE_SD_BELOW = 0.16
"""The quantile of Gaussian noise that lies one standard deviation below its median."""
STRAY_SHARE = 0.001
"""This share of the positions may lie beyond each side of the view."""


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """A view that looks along the first frame's z, at a square of `side_um`."""

    pose: Floats
    """4x4, from this frame's positions to positions around the middle of the picture."""
    side_um: float

    def pixels(self, zyx_um: Floats) -> Floats:
        """The row and column at which positions of the frame are seen."""
        return np.asarray((zyx_um @ self.pose[1:3, :3].T + self.pose[1:3, 3]) * SIDE_PX / self.side_um + SIDE_PX / 2)


def field_of_view(registered_um: Floats) -> tuple[Floats, float]:
    """Give the middle and the side of the square that shows these positions of a whole movie, but for strays."""
    low, high = np.nanquantile(registered_um, [STRAY_SHARE, 1 - STRAY_SHARE], axis=0)
    return (low + high) / 2, float((high - low)[1:].max()) + 3 * MARGIN_UM


def overlay_frame(
    labels: Labels,
    image: Volume | None,
    voxel_size: VoxelSize,
    camera: Viewpoint,
    colours: dict[int, str],
    caption: str,
) -> Image.Image:
    """The maximum projection, with the outline of each label that has a colour. The nearest are drawn last."""
    lit = image is not None and labels.voxels.size
    picture = _project(labels, image, voxel_size, camera) if image and lit else Image.new("L", (SIDE_PX, SIDE_PX))
    # Lines are drawn at twice the size, which smooths them.
    large = picture.resize((2 * SIDE_PX, 2 * SIDE_PX), Image.Resampling.NEAREST).convert("RGB")
    pen = ImageDraw.Draw(large)
    for label, outline in _outlines(labels, voxel_size, camera):
        if label in colours:
            corners = (2 * outline[:, ::-1]).ravel().tolist()
            if not lit:
                pen.polygon(corners, fill="#303030")
            pen.line(corners + corners[:2], fill=colours[label], width=3)
    small = large.reduce(2)
    pen, font, edge = ImageDraw.Draw(small), ImageFont.load_default(size=13), SIDE_PX - 10
    pen.text((10, 8), caption, "white", font)
    pen.rectangle((edge - SCALE_BAR_UM * SIDE_PX / camera.side_um, edge - 2, edge, edge), "white")
    pen.text((edge, edge - 6), f"{SCALE_BAR_UM} um", "white", font, anchor="rs")
    return small


@cache
def movie_palette() -> Image.Image:
    """The 256 colours of a GIF, the same in every frame: greys, and each outline's blends with them."""
    greys = np.linspace(0, 1, 64)[:, None].repeat(3, axis=1)
    blends = [
        cover * np.array(to_rgb(colour)) + (1 - cover) * grey
        for colour in CLONE_COLOURS
        for cover in (0.25, 0.5, 0.75, 1)
        for grey in np.linspace(0, 1, 6)
    ]
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.round(255 * np.vstack([greys, blends])).astype(np.uint8).tobytes())
    return palette


def _project(labels: Labels, image: Volume, voxel_size: VoxelSize, camera: Viewpoint) -> Image.Image:
    """Project a frame by shear and warp: slices are shifted so that the rays line up, and one flat picture is then
    stretched. That costs far less than turning the volume."""
    region = surroundings(labels, round(MARGIN_UM / voxel_size[1]), round(MARGIN_UM / voxel_size[2]))
    step = max(1, int(VOXEL_UM / max(voxel_size[1:])))
    if min(part.stop - part.start for part in region[1:]) < step:
        step = 1
    voxels = _brightness(bin_planes(image.read(region), step), labels.read(region)[:, ::step, ::step])
    repeats = max(1, round(voxel_size[0] / (step * voxel_size[2])))
    voxels = voxels.repeat(repeats, axis=0)
    size = np.array(voxel_size) * (1 / repeats, step, step)
    origin = (np.array([part.start for part in region]) - 0.5) * voxel_size + size / 2

    ray = camera.pose[0, :3] / size
    along = int(np.abs(ray).argmax())
    across = [axis for axis in range(3) if axis != along]
    slices = np.ascontiguousarray(np.moveaxis(voxels, along, 0))
    shifts = np.round(np.outer(np.arange(len(slices)), -ray[across] / ray[along])).astype(int)
    least = shifts.min(axis=0)
    sheared = np.zeros(np.array(slices.shape[1:]) + shifts.max(axis=0) - least, np.uint8)
    for plane, (row, column) in zip(slices, shifts - least, strict=True):
        window = sheared[row : row + plane.shape[0], column : column + plane.shape[1]]
        np.maximum(window, plane, out=window)

    # Pillow maps (x, y) of the picture to the source, and its pixels start half a pixel before their centres.
    corners = np.tile(origin, (3, 1))
    corners[:, across] += (np.array([[0, 0], [0, 1], [1, 0]]) + least - 0.5) * size[across]
    seen = camera.pixels(corners)[:, ::-1]
    back = np.linalg.inv(np.vstack([np.column_stack([seen[1] - seen[0], seen[2] - seen[0], seen[0]]), [0, 0, 1]]))
    source = Image.fromarray(sheared)
    return source.transform((SIDE_PX,) * 2, Image.Transform.AFFINE, back[:2].ravel().tolist(), Image.Resampling.BICUBIC)


def _brightness(binned: NDArray[np.float32], labels: NDArray[Any]) -> NDArray[np.uint8]:
    smooth = ndimage.uniform_filter(np.nan_to_num(binned), (1, 3, 3))
    low, middle = np.quantile(smooth[::2, ::3, ::3], [ONE_SD_BELOW, 0.5])
    nuclear = smooth[labels[:, : smooth.shape[1], : smooth.shape[2]] > 0]
    black = middle + NOISE_FLOOR * (middle - low)
    white = WHITE * ((np.median(nuclear) if nuclear.size else smooth.max()) - middle)
    return np.asarray(np.clip((smooth - black) * np.float32(255 / max(white, 1e-6)), 0, 255), np.uint8)


def _outlines(labels: Labels, voxel_size: VoxelSize, camera: Viewpoint) -> list[tuple[int, Floats]]:
    """Each label's convex outline in pixels, the furthest first."""
    step = max(1, int(VOXEL_UM / voxel_size[1]))
    starts, lengths, values = Labels(labels.voxels[:, ::step], (0, 0, 0), labels.shape).runs()
    starts = starts * (1, step, 1) + labels.offset
    # The two ends of each run stand for its label; the small offsets keep a single voxel from being a line.
    ends = np.stack([starts + np.array([0.1, 0.1, -0.5]), starts + np.outer(lengths - 0.5, [0, 0, 1])], axis=1)
    ends *= voxel_size
    outlines = []
    for label in np.unique(values):
        own = ends[values == label].reshape(-1, 3)
        seen = camera.pixels(own)
        seen = np.vstack([seen, seen[0] + [[0.5, 0], [0, 0.5]]])
        outlines.append((-own.mean(axis=0) @ camera.pose[0, :3], int(label), seen[ConvexHull(seen).vertices]))
    return [(label, outline) for _, label, outline in sorted(outlines, key=lambda each: each[0])]
