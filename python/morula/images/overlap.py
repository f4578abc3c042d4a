"""How the nuclei of two label images of one frame overlap."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images import Labels
from morula.images.pairing import best_pairs

LABEL_BITS = 32


@dataclass(frozen=True, eq=False)
class Overlap:
    """The nuclei on each side, and the pairs that share voxels. A pair holds indices into `predicted` and `true`."""

    predicted: NDArray[np.int64]
    predicted_voxels: NDArray[np.int64]
    true: NDArray[np.int64]
    true_voxels: NDArray[np.int64]
    pair_predicted: NDArray[np.intp]
    pair_true: NDArray[np.intp]
    shared_voxels: NDArray[np.int64]

    @classmethod
    def between(cls, predicted: Labels, truth: Labels) -> "Overlap":
        """Count voxels. Time and memory follow the boxes, whatever the label numbers are."""
        if tuple(predicted.shape) != tuple(truth.shape):
            raise MorulaError(
                f"The predicted labels have the shape {predicted.shape} and the true ones {truth.shape}. "
                "Compare labels of the same image, at the same size."
            )
        ours, true = _run_counts(predicted.voxels), _run_counts(truth.voxels)
        under = predicted.read(truth.region)
        both = (under != 0) & (truth.voxels != 0)
        pairs, shared = _run_counts(under[both].astype(np.uint64) << LABEL_BITS | truth.voxels[both].astype(np.uint64))
        rows = np.searchsorted(ours[0], (pairs >> LABEL_BITS).astype(np.int64))
        columns = np.searchsorted(true[0], (pairs & (2**LABEL_BITS - 1)).astype(np.int64))
        return cls(ours[0].astype(np.int64), ours[1], true[0].astype(np.int64), true[1], rows, columns, shared)

    @cached_property
    def iou(self) -> NDArray[np.float64]:
        """Each pair's IoU: the voxels in both over the voxels in either."""
        either = self.predicted_voxels[self.pair_predicted] + self.true_voxels[self.pair_true] - self.shared_voxels
        return self.shared_voxels / either

    def matched(self, iou: float) -> NDArray[np.intp]:
        """The most one-to-one pairs that reach the cut-off; among equally many, those that overlap most."""
        reach = np.flatnonzero(self.iou >= iou)
        return reach[best_pairs(self.pair_predicted[reach], self.pair_true[reach], self.iou[reach])]


def _run_counts(voxels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """Each value but 0, and how often it occurs. Labels come in long runs, so only one value a run is sorted."""
    flat = voxels.ravel()
    starts = np.flatnonzero(np.r_[True, flat[1:] != flat[:-1]][: flat.size])
    values, which = np.unique(flat[starts], return_inverse=True)
    counts = np.bincount(which, np.diff(starts, append=flat.size)).astype(np.int64)
    return values[values != 0], counts[values != 0]
