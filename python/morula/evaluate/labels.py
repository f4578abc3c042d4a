"""Detection and panoptic quality of labels at an IoU cut-off, as StarDist's `matching` defines them."""

from dataclasses import dataclass

from morula.evaluate.counts import Counts, ratio
from morula.images import Labels
from morula.images.overlap import Overlap

DEFAULT_IOU = 0.5
"""The field's usual cut-off. Above a half, no label has two matches."""


@dataclass(frozen=True)
class LabelScore(Counts):
    """Counts of nuclei. Pool frames with `sum(scores, LabelScore())`."""

    iou_sum: float = 0.0
    """The sum of the IoU over the matched pairs."""

    @property
    def mean_iou(self) -> float:
        """The mean IoU of the matched pairs."""
        return ratio(self.iou_sum, self.right)

    @property
    def panoptic_quality(self) -> float:
        """F1 times the mean IoU."""
        return ratio(2 * self.iou_sum, self.predicted + self.true)


def score_labels(predicted: Labels, truth: Labels, iou: float = DEFAULT_IOU) -> LabelScore:
    """Match nuclei one to one where their IoU is at least `iou`."""
    return score_overlap(Overlap.between(predicted, truth), iou)


def score_overlap(overlap: Overlap, iou: float) -> LabelScore:
    """Score as `score_labels` does. Use it to try several cut-offs on one count of the voxels."""
    pairs = overlap.matched(iou)
    return LabelScore(len(pairs), len(overlap.predicted), len(overlap.true), float(overlap.iou[pairs].sum()))
