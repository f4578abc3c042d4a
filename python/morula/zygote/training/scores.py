"""Intersection over union of each structure, frame by frame, and the paper's table of it."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from morula.arrays import Bools
from morula.zygote.classes import HIDDEN, ClassMask, is_cytoplasm, is_pronucleus, is_zona
from morula.zygote.network import Segmenter
from morula.zygote.outlines.class_masks import outline_frame
from morula.zygote.training.labelled import MaskedFrame

STRUCTURES = ("cytoplasm", "zona", "pronuclei")


def overlaps(found: ClassMask, true: ClassMask) -> dict[str, float]:
    """Each structure's IoU, or NaN if it is not labelled. Sectors in which the true zona is hidden do not count."""
    seen = ~_sectors(true == HIDDEN, is_cytoplasm(true))
    return {
        "cytoplasm": _iou(is_cytoplasm(found), is_cytoplasm(true)),
        "zona": _iou(is_zona(found) & seen, is_zona(true) & seen),
        "pronuclei": _iou(is_pronucleus(found), is_pronucleus(true)),
    }


def score_frames(segment: Segmenter, frames: Sequence[MaskedFrame]) -> pd.DataFrame:
    """A row of scores for each frame, which is outlined without help from its neighbours in time."""
    rows = []
    for one in frames:
        found = outline_frame(segment(one.image, one.pixel_um), one.pixel_um, one.image)
        scores = {f"{name}_iou": value for name, value in overlaps(found, one.mask).items()}
        false = is_pronucleus(found).any() and not is_pronucleus(one.mask).any()
        rows.append({"embryo": one.embryo, "patient": one.patient, "t": one.t, **scores, "false_pronuclei": int(false)})
    return pd.DataFrame(rows)


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each model, structure and fold, and one for all folds."""
    rows = []
    for model, own in scores.groupby("model", sort=False):
        folds = [(f"fold-{fold}", part) for fold, part in own.groupby("fold")] if own["fold"].nunique() > 1 else []
        for name in STRUCTURES:
            for fold, part in [*folds, ("all", own)]:
                values = part[f"{name}_iou"].dropna()
                counts = {"patients": part.loc[values.index, "patient"].nunique(), "frames": len(values)}
                where = {"model": model, "structure": name, "fold": fold}
                rows.append({**where, **counts, "iou_mean": values.mean(), "iou_sd": values.std()})
    return pd.DataFrame(rows)


def _iou(found: Bools, true: Bools) -> float:
    return np.count_nonzero(found & true) / np.count_nonzero(found | true) if true.any() else math.nan


def _sectors(area: Bools, cytoplasm: Bools) -> Bools:
    """All pixels in the directions, to a degree, in which the area lies from the cytoplasm's centre."""
    if not area.any() or not cytoplasm.any():
        return area
    y, x = np.argwhere(cytoplasm).mean(axis=0)
    rows, columns = np.ogrid[: area.shape[0], : area.shape[1]]
    degrees = np.degrees(np.arctan2(rows - y, columns - x)).round().astype(int) % 360
    return np.asarray(np.bincount(degrees[area], minlength=360)[degrees] > 0)
