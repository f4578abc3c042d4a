"""A user's label images, in place of segmenting."""

from collections.abc import Callable
from functools import partial

from morula.folders.digests import digest
from morula.folders.sources import sample_digest
from morula.images import Frame, VoxelSize, read_given_labels
from morula.measure.geometry import describe_nuclei
from morula.pipeline.detections import update_detections
from morula.pipeline.labelling import FrameLabels, label_frames
from morula.pipeline.workers import Workers
from morula.progress import Progress
from morula.results import Results


def import_labels(results: Results, workers: Workers, progress: Progress) -> None:
    """Copy the manifest's label images into the results folder."""
    assert results.manifest.labels
    movie = results.open(results.manifest.labels)
    images = results.movie().frames if results.manifest.movie else {}
    voxel_size = results.voxel_size

    def label(t: int) -> Callable[[], FrameLabels]:
        return partial(_import_frame, movie.frames[t], images.get(t), voxel_size)

    method = digest("imported", voxel_size, bool(images))
    notes = label_frames(results, movie.frames, label, method, "Reading labels", workers, progress)
    update_detections(results, list(movie.frames), {}, [*movie.notes, *notes], progress)


def _import_frame(frame: Frame, image: Frame | None, voxel_size: VoxelSize) -> FrameLabels:
    labels = read_given_labels(frame)
    voxels = image.read(labels.region) if image and labels.voxels.size else None
    with frame.open() as volume:
        return FrameLabels(labels, describe_nuclei(labels, voxel_size, voxels), sample_digest(volume, labels))
