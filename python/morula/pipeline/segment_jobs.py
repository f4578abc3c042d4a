"""What a worker does with one frame of a movie that is being segmented."""

from contextlib import nullcontext

from morula.errors import MorulaError
from morula.folders.sources import sample_digest
from morula.images import Frame, Labels, Volume, VoxelSize
from morula.measure.geometry import describe_nuclei
from morula.pipeline.labelling import Evidence, Labelled
from morula.segment import Model, UnusableFrame, memory, segment_with_evidence


def segment_frame(frame: Frame, voxel_size: VoxelSize, model: Model, nucleus_size: float | None) -> Labelled:
    """Find the frame's nuclei and describe them."""
    with frame.open() as volume:
        try:
            labels, evidence = segment_with_evidence(volume, voxel_size, model, nucleus_size)
        except UnusableFrame as error:
            raise MorulaError(f"Cannot segment {frame.path}: {error}") from error
        return _described(volume, voxel_size, labels, evidence.known())


def describe_frame(frame: Frame, voxel_size: VoxelSize, labels: Labels, evidence: Evidence) -> Labelled:
    """Describe nuclei that were found before."""
    with frame.open() as volume:
        return _described(volume, voxel_size, labels, evidence)


def _described(volume: Volume, voxel_size: VoxelSize, labels: Labels, evidence: Evidence) -> Labelled:
    with memory.turn if labels.voxels.size > memory.LARGE_BOX_VOXELS else nullcontext():
        image = volume.read(labels.region) if labels.voxels.size else None
        return Labelled(labels, describe_nuclei(labels, voxel_size, image), sample_digest(volume, labels), evidence)
