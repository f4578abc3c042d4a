"""Growing a missed nucleus from one click: the bright region around it, up to half of its contrast."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.correct.shapes import Voxels, paint
from morula.errors import MorulaError
from morula.images import VoxelSize
from morula.images.regions import Mask, Point
from morula.segment.resampling import binned, interpolated

REACH = 3.0
"""How far from the click a nucleus is looked for, in radii of a typical nucleus. So are the lengths below."""
WORKING_STEP = 0.1
"""Finer voxels are averaged to about this size."""
BLURS = (0.06, 0.1, 0.15, 0.2)
"""The least of these that gives `CLEAR_CONTRAST` is used."""
CLICK_REACH = 0.6
"""The nucleus's level is taken from this far around the click, which may be on a dark nucleolus or on the rim."""
CLEAR_CONTRAST = 16.0
LEAST_CONTRAST = 3.0
"""Both in standard deviations of the blurred noise."""
EDGE_LEVEL = 0.5
"""Of the way from the surroundings to the nucleus."""
ROUNDING = 0.17
"""Dents and spurs of the outline are blurred away at this scale."""
NECK_DEPTH = 0.15
"""A bulge is another object if it is thicker than its neck by this much."""
SURROUNDINGS = (0.4, 0.9)
"""The shell outside the nucleus that gives the level of its surroundings."""
LARGEST_SHARE = 0.5
"""Of the region searched. More than that is haze, and no nucleus."""

Floats = NDArray[np.float32]


def grow(labels: Voxels, image: Voxels, click: Point, new: int, voxel_size: VoxelSize, radius_um: float) -> Voxels:
    """Add the nucleus at `click` as `new`. `radius_um` is that of a typical nucleus, within a factor of 2."""
    if taken := labels[tuple(np.round(click).astype(int))]:
        raise MorulaError(f"Nucleus {taken} is there already. Split it, or click outside the outlines.")
    bins = np.clip(np.round(WORKING_STEP * radius_um / np.array(voxel_size)), 1, image.shape).astype(int)
    block = int(bins[0]), int(bins[1]), int(bins[2])
    step = bins * np.array(voxel_size) / radius_um
    free = binned((labels == 0).astype(np.float32), block) > 0.5
    places = np.moveaxis(np.indices(free.shape), 0, -1)
    distance = np.linalg.norm((places + 0.5 - np.add(click, 0.5) / bins) * step, axis=-1)
    near = free & (distance <= CLICK_REACH)
    nothing = MorulaError("No nucleus stands out there. Click nearer to its middle, or draw it with the outline tool.")
    if not near.any():
        raise nothing
    smooth, dark, bright = _blur(binned(image.astype(np.float32), block), step, free, near)
    if bright <= dark:
        raise nothing

    for _ in range(2):
        body = _body(smooth > dark + EDGE_LEVEL * (bright - dark), free, distance, step)
        if not (body & near).any() or body.mean() > LARGEST_SHARE:
            raise nothing
        away = ndimage.distance_transform_edt(~body, step)
        shell = free & (away > SURROUNDINGS[0]) & (away <= SURROUNDINGS[1])
        bright, dark = float(np.median(smooth[body])), float(np.median(smooth[shell])) if shell.any() else dark
    rounded = ndimage.gaussian_filter(body.astype(np.float32), (bins > 1) * 1.0)
    for axis, size in enumerate(labels.shape):
        rounded = interpolated(rounded, axis, (np.arange(size) + 0.5) / bins[axis] - 0.5)
    return paint(labels, rounded > 0.5, new)


def warm_up() -> None:
    """Load the compiled loop now, so that the first click need not wait for it."""
    binned(np.zeros((2, 2, 2), np.float32), (2, 2, 2))


def _blur(image: Floats, step: NDArray[np.float64], free: Mask, near: Mask) -> tuple[Floats, float, float]:
    """The blurred image, with its levels away from nuclei and at the click. They are equal if noise explains it."""
    image = np.minimum(image, ndimage.rank_filter(image, -2, (1, 3, 3)))  # A hot pixel becomes its brightest neighbour.
    for blur in BLURS:
        smooth = ndimage.gaussian_filter(image, blur / step, truncate=2.5)
        dark, bright = np.percentile(smooth[free], 35), np.percentile(smooth[near], 75)
        # Nuclei widen the bright side of the histogram, so the noise is read from its dark side.
        noise = (dark - np.percentile(smooth[free], 5)) / 1.26  # The 5th to 35th percentile of a normal variable.
        if bright - dark >= CLEAR_CONTRAST * noise:
            break
    return smooth, float(dark), float(bright if bright - dark > LEAST_CONTRAST * noise else dark)


def _body(bright: Mask, free: Mask, distance: NDArray[np.float64], step: NDArray[np.float64]) -> Mask:
    """The object nearest the click, cut off at its necks."""
    from skimage.morphology import local_maxima, reconstruction
    from skimage.segmentation import watershed

    filled = np.array([ndimage.binary_fill_holes(plane) for plane in bright], np.float32)
    solid = (ndimage.gaussian_filter(filled, ROUNDING / step) > 0.5) & free
    if not solid.any() or solid.all():
        return solid
    thickness = ndimage.distance_transform_edt(solid, step)
    cores = local_maxima(reconstruction(thickness - NECK_DEPTH, thickness)) & solid
    markers = ndimage.label(cores, np.ones((3, 3, 3)))[0]
    objects = watershed(-thickness, markers, mask=solid)
    if not objects.any():
        return np.zeros_like(solid)
    return np.asarray(objects == objects[objects > 0][distance[objects > 0].argmin()])
