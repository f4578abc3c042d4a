"""Which slices of a mask are labelled. An empty slice may be free of the structure, or may never have been drawn."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

EmptySlices = Literal["auto", "background", "unlabelled"]

TAPERED = 0.3
"""A structure has come to its end where its last slice has less than this share of its median area."""
DENSE_GAP = 3
"""In slices. With wider gaps between the drawn slices, a small last one says little about where the structure ends."""


def labelled_slices(areas: NDArray[np.int64], empty: EmptySlices) -> list[int]:
    """Indices, from each slice's area. With `auto`, empty slices count only beyond an end that tapers off."""
    drawn = np.flatnonzero(areas)
    labelled = (areas > 0) | (empty == "background")
    if empty == "auto" and len(drawn) > 1 and (gap := int(np.median(np.diff(drawn)))) <= DENSE_GAP:
        small = areas < TAPERED * np.median(areas[drawn])
        labelled[: max(0, drawn[0] - gap + 1)] = small[drawn[0]]
        labelled[drawn[-1] + gap :] = small[drawn[-1]]
    return [int(index) for index in np.flatnonzero(labelled)]


def runs(indices: list[int]) -> list[list[int]]:
    """Rising indices, split wherever one is skipped."""
    return [run.tolist() for run in np.split(np.array(indices), np.flatnonzero(np.diff(indices) > 1) + 1) if run.size]
