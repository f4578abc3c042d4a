"""Which nucleus of a predicted lineage is which of the true one."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.pairing import best_pairs
from morula.lineage import POSITION, Lineage
from morula.lineage.formats import SOURCE_ID
from morula.mentions import option

MatchBy = Literal["position", "label"]
UNMATCHED = -1
"""The row that stands for no nucleus."""
REACH_SPACINGS = 0.5
"""How far apart two positions of one nucleus may be, in the frame's median distances between nearest true nuclei."""
MAX_REACH_UM = 15.0
"""The furthest match, where nuclei are few and far apart: about a nucleus's diameter at the 8-cell stage."""
NEIGHBOURS = 4
"""So many of the nearest nuclei are candidates for a match."""


def choose_match(predicted: Lineage, truth: Lineage) -> MatchBy:
    """Positions where both have them, since two segmentations number their nuclei differently."""
    if has_positions(predicted) and has_positions(truth):
        return "position"
    if SOURCE_ID in predicted.nuclei or SOURCE_ID in truth.nuclei:
        raise MorulaError(
            "One lineage has no labels and one has no positions in micrometres, so their nuclei cannot be matched. "
            f"Give the truth's label images with {option('truth_labels')}, or {option('voxel_size')} for positions in "
            "voxels."
        )
    return "label"


def match_nuclei(predicted: Lineage, truth: Lineage, by: MatchBy) -> NDArray[np.intp]:
    """For each predicted nucleus, the row of the true one or `UNMATCHED`. One to one, within each frame."""
    if by == "label":
        return truth.index.get_indexer(predicted.index)
    if not (has_positions(predicted) and has_positions(truth)):
        raise MorulaError(
            f"One of the lineages has no positions in micrometres. Leave out {option('match', 'position')}."
        )
    from scipy.spatial import KDTree

    matched = np.full(len(predicted.nuclei), UNMATCHED)
    ours, true = (each.nuclei[POSITION].to_numpy(float) for each in (predicted, truth))
    true_frames = truth.nuclei.groupby("t").indices
    for t, frame in predicted.nuclei.groupby("t").indices.items():
        if t in true_frames:
            rows, true_rows = np.asarray(frame), np.asarray(true_frames[t])
            tree = KDTree(true[true_rows])
            spacing = np.median(tree.query(true[true_rows], k=[2])[0])
            reach = np.clip(REACH_SPACINGS * spacing, 1e-6, MAX_REACH_UM)
            distances, nearest = map(np.asarray, tree.query(ours[rows], k=NEIGHBOURS))
            near = distances <= reach
            left, right = rows[near.nonzero()[0]], true_rows[nearest[near]]
            chosen = best_pairs(left, right, 1 - distances[near] / reach)
            matched[left[chosen]] = right[chosen]
    return matched


def has_positions(lineage: Lineage) -> bool:
    """Whether every nucleus has one, in micrometres."""
    return bool(np.isfinite(lineage.nuclei.reindex(columns=POSITION).to_numpy(float)).all())
