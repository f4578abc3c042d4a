"""Which frames are not measured, and why."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from morula.arrays import Floats
from morula.zygote.outlines.detection import Detection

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
SHRUNK_WEIGHT = 0.4
"""Added to the network's chance of a cleavage where the radius has fallen by `SIZE_PLAY`. Alone it is too little."""
LEAST_SHARPNESS = 0.6
"""Of the sharpness that is usual among a frame's neighbours."""
NEIGHBOURS = 10  # frames to each side
SIZE_PLAY = 0.1
"""Of the radius that is usual among a frame's neighbours. A zygote shrinks by less in a whole day."""


def flag_frames(detections: Sequence[Detection | None], one_cell: int = 0) -> list[str]:
    """A flag for each frame, which is empty text for one to measure. The first `one_cell` are known to be uncleaved."""
    flags = [EMPTY if each is None else "" for each in detections]
    cleavage = first_cleaved(detections, one_cell)
    found = [(index, each) for index, each in enumerate(detections[:cleavage]) if each]
    sharpness = np.array([each.sharpness for _, each in found])
    radii = np.array([each.cytoplasm.radii.mean() for _, each in found])
    for place, (index, each) in enumerate(found):
        around = slice(max(place - NEIGHBOURS, 0), place + NEIGHBOURS + 1)
        if not each.whole:
            flags[index] = CUT_OFF
        elif not _plain(each) or each.sharpness < LEAST_SHARPNESS * np.quantile(sharpness[around], 0.75):
            flags[index] = BLURRED
        elif abs(radii[place] / np.median(radii[around]) - 1) > SIZE_PLAY:
            flags[index] = OUTLIER
    return flags[:cleavage] + [CLEAVED] * (len(flags) - cleavage)


def first_cleaved(detections: Sequence[Detection | None], one_cell: int = 0) -> int:
    """The index of the first frame with two cells or more; the number of frames if there is none."""
    found = {index: each for index, each in enumerate(detections) if each and _plain(each)}
    leaning = _leaning(list(found.values())) if found else np.zeros(0)
    indices = list(found)
    for place in np.flatnonzero(leaning > 0):
        if indices[place] >= one_cell and np.cumsum(leaning[place : place + CLEAVAGE_FRAMES]).min() > 0:
            return indices[place]
    return len(detections)


def has_cleaved(detections: Sequence[Detection | None], one_cell: int = 0) -> bool:
    """Whether the cleavage stands, whatever frames follow."""
    return sum(map(_plain, detections[first_cleaved(detections, one_cell) :])) >= CLEAVAGE_FRAMES


def _plain(detection: Detection | None) -> bool:
    """In focus and whole."""
    return detection is not None and detection.blurred <= 0.5 and detection.whole


def _leaning(seen: Sequence[Detection]) -> Floats:
    """Positive for cleaved. A cell that lies above its sister hides it, but is smaller than the zygote was."""
    radii = np.array([each.cytoplasm.radii.mean() for each in seen])
    usual = np.median(sliding_window_view(np.pad(radii, (PAST_FRAMES, 0), "edge")[:-1], PAST_FRAMES), axis=-1)
    shrunk = np.clip((1 - radii / usual) / SIZE_PLAY, 0, 1)
    return np.asarray(SHRUNK_WEIGHT * shrunk + [each.cleaved for each in seen] - 0.5)
