"""A user's label images, in place of segmenting."""

from collections.abc import Callable
from functools import partial

import numpy as np

from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.folders.sources import sample_digest
from morula.images import Frame, VoxelSize, read_labels
from morula.measure.geometry import describe_nuclei
from morula.pipeline.detections import update_detections
from morula.pipeline.labelling import Labelled, label_frames
from morula.pipeline.workers import Workers
from morula.progress import Progress
from morula.results import Results

LEAST_PIECE = 0.2
"""Of a label's largest piece. Anything smaller may be a stray part of the same nucleus."""


def import_labels(results: Results, workers: Workers, progress: Progress) -> None:
    """Copy the manifest's label images into the results folder."""
    assert results.manifest.labels
    movie = results.open(results.manifest.labels)
    images = results.movie().frames if results.manifest.movie else {}
    voxel_size = results.voxel_size

    def label(t: int) -> Callable[[], Labelled]:
        return partial(_import_frame, movie.frames[t], images.get(t), voxel_size)

    method = digest("imported", voxel_size, bool(images))
    notes = label_frames(results, movie.frames, label, method, "Reading labels", workers, progress)
    update_detections(results, list(movie.frames), {}, [*movie.notes, *notes], progress)


def check_labels(frame: Frame) -> None:
    """Refuse a microscope image, and a thresholded mask, which would be tracked as one large nucleus."""
    voxels = read_labels(frame).voxels
    if voxels.size and ((voxels == 0) | (voxels == voxels.max())).all():
        from scipy.ndimage import label

        sizes = np.bincount(label(voxels)[0].ravel())[1:]
        if (sizes >= LEAST_PIECE * sizes.max()).sum() > 1:
            raise MorulaError(
                f"{frame.path} is a mask: all its nuclei have the value {voxels.max()}. Give each its own number, "
                "as with Connected Components Labeling in Fiji, or make labels with `morula segment`."
            )


def _import_frame(frame: Frame, image: Frame | None, voxel_size: VoxelSize) -> Labelled:
    labels = read_labels(frame)
    voxels = image.read(labels.region) if image and labels.voxels.size else None
    with frame.open() as volume:
        return Labelled(labels, describe_nuclei(labels, voxel_size, voxels), sample_digest(volume, labels))
