"""What a worker does with one frame of a movie that is being segmented."""

from contextlib import nullcontext

import pandas as pd

from morula.errors import MorulaError
from morula.folders.sources import sample_digest
from morula.images import Frame, Labels, Volume, VoxelSize
from morula.measure.geometry import describe_nuclei
from morula.pipeline.labelling import FrameLabels, KnownEvidence
from morula.segment import Model, UnusableFrame, memory, segment_with_evidence
from morula.segment.spares import Spares


def segment_frame(frame: Frame, voxel_size: VoxelSize, model: Model, nucleus_size: float | None) -> FrameLabels:
    """Find the frame's nuclei and describe them."""
    with frame.open() as volume:
        try:
            labels, evidence, spares = segment_with_evidence(volume, voxel_size, model, nucleus_size)
        except UnusableFrame as error:
            raise MorulaError(f"Cannot segment {frame.path}: {error}") from error
        return _described(volume, voxel_size, labels, evidence.known(), spares)


def describe_frame(
    frame: Frame, voxel_size: VoxelSize, labels: Labels, evidence: KnownEvidence, spares: Spares | None
) -> FrameLabels:
    """Describe nuclei that were found before."""
    with frame.open() as volume:
        return _described(volume, voxel_size, labels, evidence, spares)


def _described(
    volume: Volume, voxel_size: VoxelSize, labels: Labels, evidence: KnownEvidence, spares: Spares | None
) -> FrameLabels:
    geometry = _geometry(volume, voxel_size, labels)
    of_spares = _geometry(volume, voxel_size, spares.labels) if spares else None
    return FrameLabels(labels, geometry, sample_digest(volume, labels), evidence, spares, of_spares)


def _geometry(volume: Volume, voxel_size: VoxelSize, labels: Labels) -> pd.DataFrame:
    with memory.turn if labels.voxels.size > memory.LARGE_BOX_VOXELS else nullcontext():
        return describe_nuclei(labels, voxel_size, volume.read(labels.region) if labels.voxels.size else None)
