"""The two repairs that look at the image, on the labels of a whole frame."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.arrays import Floats
from morula.images import Labels, Region, Shape, VoxelSize
from morula.images.regions import Point, region_around, within
from morula.mend.expected import BEYOND, Expected
from morula.mend.growing import Grown, outline, reach_um
from morula.mend.splitting import split

SPLIT_MARGIN_UM = 2.0
"""The margin around a label, where the image shows its background."""
EXAMPLES = 5
"""So many labels show how tightly a frame's nuclei are outlined."""
BY_CHANCE, MOST_GENEROUS = 1.1, 2.0
"""Factors of volume: what so few examples can show by chance, and the most that they are believed."""

ImageReader = Callable[[Region], NDArray[Any] | None]
"""Reads a part of a frame's image, or gives None if there is no image."""


def grown(labels: Labels, image: ImageReader, voxel_size: VoxelSize, expected: Expected) -> tuple[Labels, Floats, bool]:
    """A missed nucleus as the label 1, its middle in micrometres, and whether the image shows it."""
    found, first = _outlined(labels, image, voxel_size, expected)
    nucleus = Labels(found.mask.view(np.uint8), first, labels.shape).trimmed()
    # The glow around a neighbour is bright too, but as a crescent it has its middle in that neighbour.
    is_own = nucleus.voxels.size > 0 and not labels.at(nucleus.middle)
    return nucleus, found.place_um + np.multiply(first, voxel_size), found.shown_um3 is not None and is_own


def generosity_near(labels: Labels, image: ImageReader, voxel_size: VoxelSize, place_um: Floats) -> float:
    """How many times as large the labels around a place are as their nuclei in the image; 1 if too few tell."""
    numbers, centres = labels.centres()
    ratios = []
    for at in np.argsort(np.linalg.norm(centres * voxel_size - place_um, axis=1))[:EXAMPLES].tolist():
        volume = np.count_nonzero(labels.voxels == numbers[at]) * float(np.prod(voxel_size))
        expected = Expected(centres[at] * voxel_size, np.eye(3), volume, (volume / BEYOND, volume * BEYOND))
        if shown := _outlined(labels, image, voxel_size, expected, numbers[at])[0].shown_um3:
            ratios.append(volume / shown)
    if len(ratios) < EXAMPLES / 2:
        return 1.0
    ratio = np.clip(np.median(ratios), 1 / MOST_GENEROUS, MOST_GENEROUS)
    return float(ratio / np.clip(ratio, 1 / BY_CHANCE, BY_CHANCE))


def _outlined(
    labels: Labels, image: ImageReader, voxel_size: VoxelSize, expected: Expected, own: int = 0
) -> tuple[Grown, Shape]:
    """The nucleus among the voxels of the background and of the label `own`, and the first voxel of its part."""
    size = np.array(voxel_size)
    place = np.clip(expected.place_um / size, 0, np.subtract(labels.shape, 1))
    region = z, y, x = region_around(labels.shape, [place], reach_um(expected) / size)
    first, free = (z.start, y.start, x.start), np.isin(labels.read(region), (0, own))
    return outline(free, image(region), voxel_size, expected.at((place - first) * size)), first


def cut_off(
    labels: Labels, label: int, image: ImageReader, voxel_size: VoxelSize, clicks: tuple[Point, Point] | None = None
) -> Labels:
    """The part of a label that is a second nucleus, as the label 1: the smaller part, or that at the second click."""
    corners = labels.only(label).corners
    region = z, y, x = region_around(labels.shape, corners, SPLIT_MARGIN_UM / np.array(voxel_size))
    local = clicks and (within(region, clicks[0]), within(region, clicks[1]))
    before = labels.read(region)
    second = split(before, label, 0, voxel_size, image(region), local) != before
    return Labels(second.view(np.uint8), (z.start, y.start, x.start), labels.shape).trimmed()


def centres_of_two(labels: Labels, label: int, hidden: Floats) -> tuple[Point, Point] | None:
    """Two clicks for a label that covers a second nucleus at the voxel `hidden`: its own middle, and that voxel.

    None if that voxel is the label's middle, which says nothing of where to cut.
    """
    middle = labels.only(label).centres()[1][0]
    if np.allclose(middle, hidden, atol=1):
        return None
    (z, y, x), (hidden_z, hidden_y, hidden_x) = (2 * middle - hidden).tolist(), hidden.tolist()
    return (z, y, x), (hidden_z, hidden_y, hidden_x)
