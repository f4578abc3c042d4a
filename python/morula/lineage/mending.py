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
    """The image shows the nucleus where its track expects it."""
    GUESSED = "guessed"
    """The image hardly shows the nucleus, so it has its cell's shape from other frames, and is not measured."""
    JOINED = "joined"
    """The nucleus was in two pieces."""
    PARTED = "parted"
    """The nucleus shared a label with a neighbour."""
    REMOVED = "removed"
    """The label was haze, and so is in no table."""


def is_guessed(nuclei: pd.DataFrame) -> NDArray[np.bool_]:
    """Which rows of a table of nuclei have too little support in the image to be measured."""
    return nuclei.reindex(columns=[MENDED])[MENDED].isin([Mending.GUESSED]).to_numpy()
