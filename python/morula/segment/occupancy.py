"""Where in a frame there may be nuclei. The rest is skipped, so every doubt counts as occupied."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.images import VoxelSize
from morula.networks.boxes import BrickMask
from morula.networks.layers import Sizes
from morula.segment.levels import Levels
from morula.segment.survey import Survey

NOISE_MULTIPLE = 5.5
"""A cell is occupied if it is this many standard deviations of the survey above the local background..."""
FAINTEST = 0.05
"""An occupied cell also has this share of a typical nucleus's contrast."""
CERTAIN = 0.5
"""A cell with this share of a typical nucleus's contrast is occupied whatever lies around it."""
SPECK_UM3 = 30.0
"""Smaller groups of such cells are noise: the survey's smoothing spreads even a point over five times as much."""


def occupied_cells(survey: Survey, levels: Levels) -> NDArray[np.bool_]:
    """A flag for each cell of the survey."""
    contrast = levels.foreground - levels.background
    floor = survey.floor + np.float32(max(NOISE_MULTIPLE * survey.noise, FAINTEST * contrast))
    np.minimum(floor, levels.background + CERTAIN * contrast, out=floor)
    for axis, size in enumerate(survey.smooth.shape):
        floor = floor.take(np.arange(size) // 2, axis)
    above = survey.smooth > floor
    groups = ndimage.label(above)[0][above]
    above[above] = np.bincount(groups)[groups] * np.prod(survey.cell_um) >= SPECK_UM3
    return np.asarray(above)


def mask_around(
    cells: NDArray[np.bool_],
    cell_um: VoxelSize,
    margin_um: VoxelSize,
    shape: Sizes,
    brick: Sizes,
    voxel_size: VoxelSize,
) -> BrickMask:
    """The bricks of a frame that come within a margin of the flagged cells."""
    flags = cells
    for axis in (2, 1, 0):
        edges = np.arange(-(-shape[axis] // brick[axis]) + 1) * brick[axis] * voxel_size[axis]
        # Rounded, so that a brick that ends exactly where a cell begins does not take it in.
        first = np.floor(np.round((edges[:-1] - margin_um[axis]) / cell_um[axis], 3)).astype(int)
        last = np.ceil(np.round((edges[1:] + margin_um[axis]) / cell_um[axis], 3)).astype(int) - 1
        reached = flags.take(first, axis, mode="clip")
        for step in range(1, int((last - first).max()) + 1):
            reached |= flags.take(np.minimum(first + step, last), axis, mode="clip")
        flags = reached
    return BrickMask(flags, brick)
