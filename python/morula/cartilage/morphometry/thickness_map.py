"""One mask's thickness, and what a reader should know before trusting it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from morula.cartilage.morphometry.distribution import Distribution
from morula.cartilage.morphometry.local_thickness import local_thickness
from morula.cartilage.morphometry.mask_input import MaskInput
from morula.cartilage.morphometry.surface import Surface
from morula.cartilage.sparse import SparseMask
from morula.images import VoxelSize
from morula.images.calibration import overruled
from morula.progress import Progress

RESOLVED_VOXELS = 4
"""In a wall of fewer voxels, an error of one voxel is more than a quarter."""
MOST_UNRESOLVED_PERCENT = 25
"""With more of its volume that thin, a mask gets a note: its rims alone are seldom so much."""
MOST_NEW_IN_SLICE = 0.5
"""The share of the voxels that may have background in the slice before."""


@dataclass(frozen=True, eq=False)
class ThicknessMap:
    """A mask and its thickness."""

    mask: SparseMask
    thickness_um: NDArray[np.float32]
    """The thickness at each voxel of the mask."""
    distribution: Distribution
    surface: Surface

    @classmethod
    def of(cls, mask: SparseMask, voxel_size: VoxelSize, progress: Progress) -> "ThicknessMap":
        """The mask must be `measurable`."""
        values = local_thickness(mask, voxel_size, progress)
        return cls(mask, values, Distribution.of(values, voxel_size), Surface.of(mask, values, voxel_size))

    def doubts(self, name: str) -> list[str]:
        """Sentences about the mask with this name."""
        found, shape, voxels = [], np.array(self.mask.shape), self.surface.voxels
        if len(self.mask) > math.prod(self.mask.shape) / 2:
            found.append(f"{name} fills most of the image. If the structure is the black part, give its label, 0.")
        if shape[0] == 1:
            found.append(f"{name} has one slice, so these are the diameters of circles in it.")
        if shape[0] > 1 and self.surface.sides[voxels[:, 0] > 0, 0, 0].sum() > MOST_NEW_IN_SLICE * len(self.mask):
            found.append(f"{name} changes greatly from slice to slice. Thickness needs consecutive slices of one scan.")
        if (((voxels.min(axis=0) == 0) | (voxels.max(axis=0) == shape - 1)) & (shape > 1)).any():
            found.append(
                f"{name} reaches the edge of the image, and is taken to go on beyond it. "
                "A wall that lies flat against the edge reads too thick."
            )
        if self.distribution.percentile(MOST_UNRESOLVED_PERCENT) < RESOLVED_VOXELS * max(self.surface.voxel_size):
            found.append(
                f"{name} is under {RESOLVED_VOXELS} voxels thick in {MOST_UNRESOLVED_PERCENT}% or more of its volume, "
                "where the error of up to one voxel matters."
            )
        return found


def measurable(mask: SparseMask) -> bool:
    """Whether it has both a structure and a background."""
    return 0 < len(mask) < math.prod(mask.shape)


def input_notes(inputs: Sequence[MaskInput], voxel_size: VoxelSize | None) -> list[str]:
    """What the readers remarked, and where a stated voxel size was overruled."""
    return [note for each in inputs for note in (*each.notes, *overruled(each.voxel_size, voxel_size, each.name))]
