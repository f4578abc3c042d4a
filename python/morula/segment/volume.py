"""From one frame to its labels."""

import numpy as np

from morula.images import Labels, Volume, VoxelSize
from morula.segment import memory
from morula.segment.models import Model
from morula.segment.polyhedra import distinct, paint
from morula.segment.prediction import find_candidates, free_networks
from morula.segment.preparation import prepare
from morula.segment.rays import rays_of


def segment_volume(volume: Volume, voxel_size: VoxelSize, model: Model, *, skip: bool = True) -> Labels:
    """The nuclei of one frame, on its own grid. Several threads may call this; they take turns at the network.

    Args:
        skip: Leave out empty space. Without it the network runs on every voxel, which is only useful as a check.
    """
    frame = prepare(volume, voxel_size, model.input, skip=skip)
    rays = rays_of(model)
    with memory.turn:
        candidates = find_candidates(frame, model)
        if (
            len(candidates.centres)
            and np.prod(np.ptp(candidates.centres, axis=0) * frame.steps) > memory.LARGE_BOX_VOXELS
        ):
            free_networks()
        return paint(distinct(candidates, rays, model.thresholds.nms), rays, frame.steps, volume.shape).trimmed()
