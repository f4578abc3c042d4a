"""Which pixels of a user's mask are the structure."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

TRUE_VALUES = {1, 255}
"""Programs write either for the structure, so slices from two of them may have both."""


def structure(plane: NDArray[Any], labels: Collection[int] = ()) -> NDArray[np.bool_]:
    """The pixels with one of the labels. With none, those that are a number other than 0."""
    if labels:
        return np.asarray(np.logical_or.reduce([plane == label for label in labels]))
    return np.asarray((plane != 0) & ~np.isnan(plane) if plane.dtype.kind == "f" else plane != 0)


def values_in(plane: NDArray[Any], inside: NDArray[np.bool_]) -> set[float]:
    """The different values that a plane has `inside` the structure."""
    values = plane[inside]
    return set((values[:1] if not len(values) or values.min() == values.max() else np.unique(values)).tolist())


def is_binary(values: set[float]) -> bool:
    """Whether a mask with these values besides 0 has one structure at most."""
    return len(values) < 2 or values == TRUE_VALUES
