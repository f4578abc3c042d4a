"""A network's masks against the labelled ones, on each scan's own grid."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from morula.cartilage.agreement import dice_of, slice_counts, surface_distance
from morula.cartilage.inference import SliceSegmenter
from morula.cartilage.sparse import SparseMask
from morula.cartilage.training.recipe import CartilageRecipe
from morula.cartilage.training.specimens import LabelledScan, runs
from morula.networks.layers import Layer
from morula.progress import Progress


class Score(BaseModel):
    """The scores of one specimen: a row of `scores.csv`."""

    test: str
    """What kept these slices from the network: a fold, or the hold-out."""
    scan: str
    slices: int
    dice: float
    surface_mean_um: float | None
    surface_p95_um: float | None
    """Both distances are None where no run of slices has a surface in both masks."""
    path: str


def scored(
    network: Layer, specimens: Sequence[LabelledScan], recipe: CartilageRecipe, test: str, progress: Progress
) -> list[Score]:
    """Score a network on each specimen.

    Dice is over all labelled slices. Distances are averaged over their runs, by the true volume in each.
    """
    segmenter = SliceSegmenter(network)
    scores = []
    for specimen in specimens:
        scan, masks = specimen.scan, specimen.masks(specimen.indices)
        stacks = scan.stacks(specimen.indices, recipe.architecture.neighbours, recipe.model_voxel_size)
        counts, distances, weights, done = np.zeros(3, np.int64), [], [], 0
        for run in runs(specimen.indices):
            predicted = SparseMask.of(segmenter(next(stacks), scan.planes.shape) for _ in run)
            truth = SparseMask.of(next(masks) for _ in run)
            counts += slice_counts(predicted, truth).sum(axis=0)
            if not math.isnan((distance := surface_distance(predicted, truth, scan.voxel_size)).mean_um):
                distances.append((distance.mean_um, distance.p95_um))
                weights.append(len(truth))
            progress(f"Scoring {scan.planes.name} ({test})", (done := done + len(run)), len(specimen.indices))
        mean, p95 = np.average(distances, axis=0, weights=weights).tolist() if weights else (None, None)
        scores.append(
            Score(
                test=test,
                scan=scan.planes.name,
                slices=len(specimen.indices),
                dice=float(dice_of(*counts)),
                surface_mean_um=mean,
                surface_p95_um=p95,
                path=scan.planes.source.path,
            )
        )
    return scores
