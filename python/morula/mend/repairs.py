"""The two repairs that look at the image, on the labels of a whole frame."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.images import Labels, Region, VoxelSize
from morula.images.regions import Point, region_around, within
from morula.mend.expected import Expected
from morula.mend.growing import outline, reach_um
from morula.mend.splitting import split
from morula.register.rigid import Floats

SPLIT_MARGIN_UM = 2.0
"""Around a label, where the image shows its background."""

Image = Callable[[Region], NDArray[Any] | None]
"""Reads a part of a frame's image, or gives None if there is no image."""


def grown(labels: Labels, image: Image, voxel_size: VoxelSize, expected: Expected) -> tuple[Labels, Floats, bool]:
    """A missed nucleus as the label 1, its middle in micrometres, and whether the image shows it."""
    size = np.array(voxel_size)
    place = np.clip(expected.place_um / size, 0, np.subtract(labels.shape, 1))
    region = z, y, x = region_around(labels.shape, [place], reach_um(expected) / size)
    first = np.array([z.start, y.start, x.start])
    found = outline(labels.read(region) == 0, image(region), voxel_size, expected.at((place - first) * size))
    nucleus = Labels(found.mask.view(np.uint8), (z.start, y.start, x.start), labels.shape).trimmed()
    return nucleus, found.place_um + first * size, found.is_seen


def cut_off(
    labels: Labels, label: int, image: Image, voxel_size: VoxelSize, clicks: tuple[Point, Point] | None = None
) -> Labels:
    """The part of a label that is a second nucleus, as the label 1: the smaller part, or that at the second click."""
    own = labels.only(label).region
    corners = [[part.start for part in own], [part.stop - 1 for part in own]]
    region = z, y, x = region_around(labels.shape, corners, SPLIT_MARGIN_UM / np.array(voxel_size))
    local = clicks and (within(region, clicks[0]), within(region, clicks[1]))
    before = labels.read(region)
    second = split(before, label, 0, voxel_size, image(region), local) != before
    return Labels(second.view(np.uint8), (z.start, y.start, x.start), labels.shape).trimmed()


def centres_of_two(labels: Labels, label: int, hidden: Floats) -> tuple[Point, Point] | None:
    """Of a label that covers a second nucleus at the voxel `hidden`: the middle of its own, and that voxel.

    None if that voxel is the label's middle, which says nothing of where to cut.
    """
    middle = labels.only(label).centres()[1][0]
    if np.allclose(middle, hidden, atol=1):
        return None
    (z, y, x), (hidden_z, hidden_y, hidden_x) = (2 * middle - hidden).tolist(), hidden.tolist()
    return (z, y, x), (hidden_z, hidden_y, hidden_x)
