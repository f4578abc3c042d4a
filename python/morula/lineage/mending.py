"""How a nucleus was mended."""

from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MENDED = "mended"
"""The column of a table of nuclei. It is empty for a nucleus as the network or a person gave it."""


class Mending(StrEnum):
    """The values of that column."""

    CANDIDATE = "candidate"
    """The network saw it, but too weakly, or preferred a rival."""
    FOUND = "found"
    """The image shows it where its track expects it."""
    GUESSED = "guessed"
    """The image hardly shows it, so it has its cell's shape from other frames, and is not measured."""
    JOINED = "joined"
    """It was in two pieces."""
    PARTED = "parted"
    """It shared a label with a neighbour."""
    REMOVED = "removed"
    """It was haze, and so is in no table."""


def is_guessed(nuclei: pd.DataFrame) -> NDArray[np.bool_]:
    """Which rows of a table of nuclei have too little support in the image to be measured."""
    return nuclei.reindex(columns=[MENDED])[MENDED].isin([Mending.GUESSED]).to_numpy()
