"""Volumes averaged over two segmentations, as the paper does from the 32-cell to the 64-cell stage."""

import numpy as np

from morula.arrays import Floats
from morula.images import Labels, VoxelSize
from morula.images.overlap import Overlap

SAME_NUCLEUS_IOU = 0.5
"""The overlap from which two models' labels are one nucleus. Above a half, no label has two matches."""


def averaged_volumes(labels: Labels, second: Labels, voxel_size: VoxelSize) -> Floats:
    """For each label in order, the mean of its volume and its match's in `second`; its own where it has no match."""
    overlap = Overlap.between(labels, second)
    pairs = overlap.matched(SAME_NUCLEUS_IOU)
    theirs = overlap.predicted_voxels.copy()
    theirs[overlap.pair_predicted[pairs]] = overlap.true_voxels[overlap.pair_true[pairs]]
    return np.asarray((overlap.predicted_voxels + theirs) / 2 * np.prod(voxel_size))
