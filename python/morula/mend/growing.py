"""Outlining a missed nucleus from the shape that is expected of it, and from as much as the image shows.

The ellipsoid is laid where it stands out most. The voxels are then ranked by

    (their light, from 0 in the shell to 1 inside) - EDGE_LEVEL + stiffness * (1 - their distance in radii)

and the best are taken, up to the volume that the image shows, within bounds from the cell's own. The clearer the
image, the less the ellipsoid and the cell's volume count. So a nucleus neither floods nor fails.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.arrays import Bools, Floats
from morula.errors import MorulaError
from morula.images import VoxelSize
from morula.images.regions import Point
from morula.mend.expected import Expected
from morula.mend.search import EllipsoidFit, Surroundings
from morula.segment.resampling import binned

REACH = 2.6
"""How much of the frame is read around the place, in radii of the largest nucleus that is expected."""
FURTHEST = 1.5
"""The distance from the middle, in radii, beyond which a voxel's rank starts to fall faster."""
BEYOND = 2.0
"""The further rank that it loses for each radius beyond that, so that the nucleus does not flood a neighbour."""
EDGE_LEVEL = 0.45
"""The light at a nucleus's edge, from 0 in the shell to 1 inside: about half, as on any blurred edge."""
INSIDE_PERCENTILE = 70
"""The percentile of the nucleus's light that counts as 1. Nucleoli and the rim are darker."""
STIFFNESS = (0.8, 0.25)
"""The rank that a voxel loses for each radius from the middle: in a noisy image, and in a clear one."""
CORE = 0.7
"""The brighter half of what lies within so many radii is surely this nucleus."""
NEIGHBOURS_GLOW = 0.3
"""The rank that a voxel loses if its light rises towards another label."""
LOWEST_RANK = -0.8
"""No voxel below this is taken, however small that leaves the nucleus."""
ROUNDS = 3
"""Rounds in which the light inside and the outline are estimated from each other."""
CLEAR = 40.0
"""The contrast, in standard deviations of the blurred noise, at which an image is half trusted."""
WIDEST = (0.25, 2.0)
"""What the clearest image can make of the expected volume, as for a cell that divides."""
SEEN_ERRORS, SEEN_BRIGHTNESS = 4.5, 0.15
"""A nucleus is seen if its contrast has so many standard errors, and this share of its cell's brightness."""


@dataclass(frozen=True, eq=False)
class Grown:
    """A nucleus in a part of a frame."""

    mask: Bools
    place_um: Floats
    """The nucleus's middle, from the part's first voxel."""
    shown_um3: float | None
    """The volume that the image alone gives. None if it does not show the nucleus, which is then as expected."""


def grow(
    labels: NDArray[Any], image: NDArray[Any], click: Point, new: int, voxel_size: VoxelSize, radius_um: float
) -> NDArray[Any]:
    """Add the nucleus at `click` as `new`. `radius_um` is that of a typical nucleus."""
    check_free(labels[*np.round(click).astype(int)])
    expected = Expected.usual(np.multiply(click, voxel_size), radius_um, labels.shape, voxel_size)
    return np.where(outline(labels == 0, image, voxel_size, expected).mask, labels.dtype.type(new), labels)


def check_free(clicked: int) -> None:
    """Refuse a click on a label, which cannot mean a missed nucleus."""
    if clicked:
        raise MorulaError(f"Nucleus {clicked} is there already. Split it, or click outside the outlines.")


def reach_um(expected: Expected) -> float:
    """How far around its place `outline` needs the frame."""
    return REACH * expected.radius_um * float(np.cbrt(expected.volumes_um3[1] / expected.volume_um3))


def warm_up() -> None:
    """Load the compiled loop now, so that the first click need not wait for it."""
    binned(np.zeros((2, 2, 2), np.float32), (2, 2, 2))


def outline(free: Bools, image: NDArray[Any] | None, voxel_size: VoxelSize, expected: Expected) -> Grown:
    """The nucleus among the `free` voxels. The expected place counts from the first of them."""
    around = Surroundings(free, image, voxel_size, expected)
    match, voxel_um3 = around.best_match(), float(np.prod(voxel_size))
    if match.merit > SEEN_ERRORS * around.noise and not match.contrast < SEEN_BRIGHTNESS * expected.brightness:
        clarity = 1 / (1 + (CLEAR * around.blurred_noise / match.contrast) ** 4)
        rank = around.on_frame(_ranks(around, match, clarity))
        shown = max(int((rank[free] > 0).sum()), 1) * voxel_um3
        volume = _volume(shown * expected.generosity, expected, clarity)
        return Grown(_best_voxels(rank, free, round(volume / voxel_um3)), match.place_um, shown)
    rank = around.on_frame(1 - around.distance(expected.place_um, expected.volume_um3))
    count = min(int((rank[free] > 0).sum()), round(expected.volumes_um3[1] / voxel_um3))
    return Grown(_best_voxels(rank, free, count), expected.place_um, None)


def _ranks(around: Surroundings, match: EllipsoidFit, clarity: float) -> Floats:
    from skimage.segmentation import watershed

    smooth, free = around.blurred(), around.free > 0.5
    distance = around.distance(match.place_um, match.volume_um3)
    core = distance <= max(CORE, distance.min())
    core &= smooth >= np.median(smooth[core])
    own = (watershed(-smooth, np.where(core, 1, 2 * ~free)) == 1) | (distance < 1 - clarity)
    shape = np.interp(clarity, (0, 1), STIFFNESS) * np.minimum(1 - distance, 1 - clarity)
    shape -= BEYOND * np.maximum(distance - FURTHEST, 0)
    rank = 1 - distance
    for _ in range(ROUNDS):
        inside = np.percentile(smooth[core | (free & (rank > 0))], INSIDE_PERCENTILE)
        rank = np.minimum((smooth - match.shell) / max(inside - match.shell, match.contrast), 1) - EDGE_LEVEL + shape
        rank = np.where(own, rank, np.minimum(rank, 0) - NEIGHBOURS_GLOW * clarity)
    return np.asarray(rank)


def _volume(shown_um3: float, expected: Expected, clarity: float) -> float:
    """What the image shows, within what the cell may have. A clear image widens those bounds."""
    least, most = expected.volumes_um3
    free_least, free_most = np.multiply(WIDEST, expected.volume_um3)
    widened = np.power([min(free_least / least, 1), max(free_most / most, 1)], clarity) * (least, most)
    return float(np.clip(shown_um3, *widened))


def _best_voxels(rank: NDArray[Any], free: Bools, count: int) -> Bools:
    """The largest piece of the `count` best free voxels, without holes."""
    ranked = np.sort(rank[free & (rank > LOWEST_RANK)])[::-1][: max(count, 1)]
    if not len(ranked):
        return np.zeros_like(free)
    pieces = ndimage.label(free & (rank >= ranked[-1]))[0]
    largest = pieces == 1 + np.bincount(pieces.ravel())[1:].argmax()
    box = ndimage.find_objects(largest.view(np.uint8))[0]
    largest[box] = [ndimage.binary_fill_holes(plane) for plane in largest[box]]
    return np.asarray(largest & free)
