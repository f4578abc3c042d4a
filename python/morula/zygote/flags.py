"""Which frames are not measured, and why."""

from collections.abc import Sequence

import numpy as np

from morula.zygote.sightings import Sighting

EMPTY, BLURRED, CLEAVED = "empty", "blurred", "cleaved"
UNREADABLE, ERASED = "unreadable", "erased"
MEANINGS = {
    EMPTY: "No zygote was found",
    BLURRED: "Out of focus",
    CLEAVED: "After the first cleavage",
    UNREADABLE: "The image is damaged",
    ERASED: "A person erased the cytoplasm",
}

CLEAVAGE_FRAMES = 8
"""A cleavage is believed if most of so many frames show it. Later ones need not: a morula is one lump."""
LEAST_SHARPNESS = 0.6
"""Of the sharpness that is usual among a frame's neighbours."""
NEIGHBOURS = 10  # frames to each side


def flag_frames(sightings: Sequence[Sighting | None]) -> list[str]:
    """A flag for each frame, which is empty text for one to measure."""
    flags = [EMPTY if each is None else "" for each in sightings]
    cleavage = first_cleaved(sightings)
    found = [(index, each) for index, each in enumerate(sightings[:cleavage]) if each]
    sharpness = np.array([each.sharpness for _, each in found])
    for place, (index, each) in enumerate(found):
        usual = np.quantile(sharpness[max(place - NEIGHBOURS, 0) : place + NEIGHBOURS + 1], 0.75)
        if each.blurred > 0.5 or each.sharpness < LEAST_SHARPNESS * usual:
            flags[index] = BLURRED
    return flags[:cleavage] + [CLEAVED] * (len(flags) - cleavage)


def first_cleaved(sightings: Sequence[Sighting | None]) -> int:
    """The index of the first frame with two cells or more; the number of frames if there is none."""
    found = [(index, each.cleaved) for index, each in enumerate(sightings) if each]
    leaning = np.array([chance for _, chance in found]) - 0.5
    for place in np.flatnonzero(leaning > 0):
        if np.cumsum(leaning[place : place + CLEAVAGE_FRAMES]).min() > 0:
            return found[place][0]
    return len(sightings)
