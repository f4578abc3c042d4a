"""Frames whose labels are known, and how a model scores on them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from morula.errors import MorulaError
from morula.evaluate.labels import DEFAULT_IOU, LabelScore, score_labels, score_overlap
from morula.images import Labels, Volume, VoxelSize
from morula.images.overlap import Overlap
from morula.segment.config import Thresholds
from morula.segment.models import Model
from morula.segment.polyhedra import distinct, paint
from morula.segment.prediction import find_candidates
from morula.segment.preparation import prepare
from morula.segment.rays import rays_of
from morula.segment.resampling import resample_labels
from morula.segment.size import size_in_labels, zoom_for
from morula.segment.unusable import UnusableFrame
from morula.segment.volume import segment_volume

PROBABILITIES = (0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8)
OVERLAPS = (0.2, 0.3, 0.4, 0.5)
IOUS = (0.3, 0.5, 0.7)
"""Thresholds are judged by their mean F1 at these cut-offs, as StarDist judges them."""
AS_GOOD = 0.002
"""Thresholds within this F1 of the best are tied, and so are those within one nucleus of it."""


@dataclass(frozen=True, eq=False)
class LabelledFrame:
    """An image and its labels."""

    name: str
    open: Callable[[], AbstractContextManager[Volume]]
    read_labels: Callable[[], Labels]
    voxel_size: VoxelSize
    is_complete: bool = True
    """Whether every nucleus has a label. If not, a blob without one is not learnt as background."""
    guessed: Sequence[int] = ()
    """Labels that the image hardly shows. They are learnt neither as nuclei nor as background."""

    @cached_property
    def size_um(self) -> float:
        """The typical width of its nuclei; 0 without any."""
        return size_in_labels(self.read_labels().voxels, self.voxel_size)

    @contextmanager
    def opened(self) -> Iterator[tuple[Volume, Labels]]:
        """The image and its labels, on one grid."""
        labels = self.read_labels()
        with self.open() as volume:
            if volume.shape != labels.shape:
                raise MorulaError(
                    f"{self.name} has the shape {volume.shape}, and its labels {labels.shape}. "
                    "Give labels on the same grid as their image."
                )
            try:
                yield volume, labels
            except UnusableFrame as error:
                raise MorulaError(f"Cannot use {self.name}: {error}") from error


def score_model(model: Model, frames: Iterable[LabelledFrame]) -> LabelScore:
    """A model's scores, pooled over the frames, at IoU 0.5."""
    score = LabelScore()
    for frame in frames:
        with frame.opened() as (volume, truth):
            score += score_labels(segment_volume(volume, frame.voxel_size, model), truth, DEFAULT_IOU)
    return score


def best_thresholds(model: Model, frames: Iterable[LabelledFrame]) -> Thresholds:
    """The network runs once on each frame."""
    lenient = replace(model, thresholds=Thresholds(prob=min(PROBABILITIES)), key=f"{model.key} lenient")
    rays = rays_of(model)
    scores = np.full((len(PROBABILITIES), len(OVERLAPS), len(IOUS)), LabelScore())
    for frame in frames:
        with frame.opened() as (volume, labels):
            prepared = prepare(volume, frame.voxel_size, model.input, zoom=zoom_for(frame.size_um, model.input))
            candidates = find_candidates(prepared, lenient).likely
        truth = Labels.from_array(resample_labels(labels.read(), prepared.steps))
        for column, overlap in enumerate(OVERLAPS):
            # Suppression goes from the most probable down, so a higher threshold only shortens its result.
            nuclei = distinct(candidates, rays, overlap)
            counts = (nuclei.probabilities > np.array(PROBABILITIES)[:, None]).sum(axis=1)
            for count in np.unique(counts):
                painted = paint(nuclei.take(np.arange(count)), rays, (1, 1, 1), truth.shape).trimmed()
                shared = Overlap.between(painted, truth)
                scores[counts == count, column] += np.array([score_overlap(shared, iou) for iou in IOUS])
    f1 = np.nan_to_num(np.vectorize(lambda score: score.f1)(scores)).mean(axis=-1)
    # On a few frames many settings tie. The one nearest the middle of the tie is the safest on other frames.
    tied = np.argwhere(f1 >= f1.max() - max(AS_GOOD, 1 / max(scores[0, 0, 0].true, 1)))
    row, column = tied[np.linalg.norm(tied - tied.mean(axis=0), axis=1).argmin()]
    return Thresholds(prob=PROBABILITIES[row], nms=OVERLAPS[column])
