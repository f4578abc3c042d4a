"""What kind of mistake each nucleus without a match is."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.images.overlap import Overlap

KINDS = ("merge", "split", "miss", "extra", "poor_outline")
COVERED_SHARE = 0.5
"""A nucleus lies in another if more than this share of its voxels does."""


def find_mistakes(overlap: Overlap, iou: float) -> pd.DataFrame:
    """A row for each mistake: its `kind`, lists of its `true_labels` and `predicted_labels`, and their best `iou`."""
    ours, true = overlap.pair_predicted, overlap.pair_true
    true_inside = overlap.shared_voxels > COVERED_SHARE * overlap.true_voxels[true]
    ours_inside = overlap.shared_voxels > COVERED_SHARE * overlap.predicted_voxels[ours]
    matched = overlap.matched(iou)
    ours_told, true_told = np.zeros(len(overlap.predicted), bool), np.zeros(len(overlap.true), bool)
    ours_told[ours[matched]] = true_told[true[matched]] = True
    rows: list[tuple[str, list[int], list[int], float]] = []

    def tell(kind: str, pairs: NDArray[np.intp]) -> None:
        ours_told[ours[pairs]] = true_told[true[pairs]] = True
        labels = np.unique(overlap.true[true[pairs]]), np.unique(overlap.predicted[ours[pairs]])
        rows.append((kind, labels[0].tolist(), labels[1].tolist(), float(overlap.iou[pairs].max())))

    for kind, inside, whole in ("merge", true_inside, ours), ("split", ours_inside, true):
        for one in np.flatnonzero(np.bincount(whole[inside]) > 1):
            tell(kind, np.flatnonzero(inside & (whole == one)))
    for pair in np.argsort(-overlap.iou):
        if (true_inside[pair] or ours_inside[pair]) and not (ours_told[ours[pair]] or true_told[true[pair]]):
            tell("poor_outline", np.array([pair]))
    ours_best, true_best = np.zeros(len(ours_told)), np.zeros(len(true_told))
    np.maximum.at(ours_best, ours, overlap.iou)
    np.maximum.at(true_best, true, overlap.iou)
    rows += [("miss", [int(overlap.true[at])], [], true_best[at]) for at in np.flatnonzero(~true_told)]
    rows += [("extra", [], [int(overlap.predicted[at])], ours_best[at]) for at in np.flatnonzero(~ours_told)]
    return pd.DataFrame(rows, columns=["kind", "true_labels", "predicted_labels", "iou"])
