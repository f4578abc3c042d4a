"""Which frames are not measured, and why."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import logit

from morula.arrays import Floats
from morula.zygote.outlines.detection import DetectedZygote

EMPTY, BLURRED, CLEAVED = "empty", "blurred", "cleaved"
CUT_OFF, OUTLIER, UNREADABLE, ERASED = "cut_off", "outlier", "unreadable", "erased"
MEANINGS = {
    EMPTY: "No zygote was found",
    BLURRED: "Out of focus",
    CLEAVED: "After the first cleavage",
    CUT_OFF: "Part of the cytoplasm is outside the picture",
    OUTLIER: "The cytoplasm is far from its size in the frames around it",
    UNREADABLE: "The image is damaged",
    ERASED: "A person erased the cytoplasm",
}

CLEAVAGE_FRAMES = 8
"""A cleavage is believed if most of so many frames show it. Later ones need not: a morula is one lump."""
PAST_FRAMES = 25
"""A cell's radius is compared with its median in so many earlier frames, which span several hours."""
SHRUNK_WEIGHT = 0.4
"""This adds to the probability of a cleavage where the radius has fallen by the tolerance. Alone it is too little."""
UNSURE_FRAMES = 3
"""The most frames for which a cleavage may be doubtful before it is clear. Two cells part in under an hour."""
LEAST_PROBABILITY = 1e-3
"""The network's probabilities are kept this far from 0 and 1, beyond which their log odds are noise."""
LEAST_SHARPNESS = 0.6
"""A frame is blurred below this share of the sharpness that is usual among its neighbours."""
SHARP_QUANTILE = 0.75
"""The usual sharpness is this quantile, and not the median, because half of the neighbours may be blurred too."""
NEIGHBOURS = 10
"""Frames to each side, which give a frame's usual sharpness and radius."""
RADIUS_TOLERANCE = 0.1
"""The share by which a radius may differ from that in the frames around it. A zygote shrinks by less in a day."""


def flag_frames(detections: Sequence[DetectedZygote | None], one_cell: int = 0) -> list[str]:
    """A flag for each frame, which is empty text for one to measure. The first `one_cell` are known to be uncleaved."""
    flags = [EMPTY if each is None else "" for each in detections]
    cleavage = first_cleaved(detections, one_cell)
    found = [(index, each) for index, each in enumerate(detections[:cleavage]) if each]
    sharpness = np.array([each.sharpness for _, each in found])
    radii = np.array([each.cytoplasm.radii.mean() for _, each in found])
    for place, (index, each) in enumerate(found):
        around = slice(max(place - NEIGHBOURS, 0), place + NEIGHBOURS + 1)
        if not each.in_picture:
            flags[index] = CUT_OFF
        elif not _is_usable(each) or each.sharpness < LEAST_SHARPNESS * np.quantile(sharpness[around], SHARP_QUANTILE):
            flags[index] = BLURRED
        elif abs(radii[place] / np.median(radii[around]) - 1) > RADIUS_TOLERANCE:
            flags[index] = OUTLIER
    return flags[:cleavage] + [CLEAVED] * (len(flags) - cleavage)


def first_cleaved(detections: Sequence[DetectedZygote | None], one_cell: int = 0) -> int:
    """The index of the first frame with two cells or more; the number of frames if there is none."""
    indices, seen = _usable(detections)
    earliest = bisect_left(indices, one_cell)
    if (believed := _believed_cleavage(seen, earliest)) == len(seen):
        return len(detections)
    return _onset(indices, seen, earliest, believed)


def has_cleaved(detections: Sequence[DetectedZygote | None], one_cell: int = 0) -> bool:
    """Whether the cleavage stands, whatever frames follow."""
    indices, seen = _usable(detections)
    return len(seen) - _believed_cleavage(seen, bisect_left(indices, one_cell)) >= CLEAVAGE_FRAMES


def _usable(detections: Sequence[DetectedZygote | None]) -> tuple[list[int], list[DetectedZygote]]:
    """The indices of the usable frames, and their detections."""
    found = {index: each for index, each in enumerate(detections) if each and _is_usable(each)}
    return list(found), list(found.values())


def _believed_cleavage(seen: Sequence[DetectedZygote], earliest: int) -> int:
    """The place from which the embryo looks cleaved and goes on doing so; `len(seen)` if there is none."""
    scores = _cleavage_scores(seen) if seen else np.zeros(0)
    for place in range(earliest, len(seen)):
        if np.cumsum(scores[place : place + CLEAVAGE_FRAMES]).min() > 0:
            return place
    return len(seen)


def _onset(indices: Sequence[int], seen: Sequence[DetectedZygote], earliest: int, believed: int) -> int:
    """The frame in which a believed cleavage began. Of two cells above one another, the network is at first unsure.

    The frames just before it count if their log odds of a cleavage have risen over half of the way from this embryo's
    usual ones before it to those after it. A longer doubt has another cause, and does not count.
    """
    if believed == earliest:
        return indices[believed]
    odds = logit(np.clip([each.cleaved for each in seen], LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))
    before = np.median(odds[max(believed - PAST_FRAMES, 0) : believed])
    after = np.median(odds[believed : believed + CLEAVAGE_FRAMES])
    onset = believed
    while onset > earliest and before < (before + after) / 2 < odds[onset - 1]:
        onset -= 1
    return indices[onset if indices[believed] - indices[onset] <= UNSURE_FRAMES else believed]


def _is_usable(detection: DetectedZygote | None) -> bool:
    """Whether a frame shows an embryo that is in focus and wholly in the picture."""
    return detection is not None and detection.blurred <= 0.5 and detection.in_picture


def _cleavage_scores(seen: Sequence[DetectedZygote]) -> Floats:
    """For each frame, a score that is positive if it looks cleaved.

    A cell that lies above its sister hides it, but is smaller than the zygote was.
    """
    radii = np.array([each.cytoplasm.radii.mean() for each in seen])
    usual = np.median(sliding_window_view(np.pad(radii, (PAST_FRAMES, 0), "edge")[:-1], PAST_FRAMES), axis=-1)
    shrunk = np.clip((1 - radii / usual) / RADIUS_TOLERANCE, 0, 1)
    return np.asarray(SHRUNK_WEIGHT * shrunk + [each.cleaved for each in seen] - 0.5)
