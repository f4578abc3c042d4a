"""The level that a camera records where there is no embryo."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

SAMPLES_PER_AXIS = 48
CORNER_SHARE = 0.1
"""Of the unlabelled voxels, the share furthest from the box's middle that is taken to be outside the embryo."""
OUTLIER_SPREADS = 3.0


def background_level(image: NDArray[Any], labels: NDArray[Any]) -> float:
    """From the corners of a box around the embryo, which a ball does not reach; NaN if all of the box is labelled.

    It is a mean without outliers: a median of whole counts could be off by half a count, a tenth of a dim signal.
    """
    sparse = tuple(slice(None, None, max(1, size // SAMPLES_PER_AXIS)) for size in image.shape)
    free = (labels[sparse] == 0) & np.isfinite(image[sparse])
    if not free.any():
        return np.nan
    z, y, x = np.ix_(*(np.linspace(-1, 1, size) ** 2 for size in free.shape))
    remoteness = (z + y + x)[free]
    corners = image[sparse][free][remoteness >= np.quantile(remoteness, 1 - CORNER_SHARE)].astype(float)
    low, middle, high = np.quantile(corners, [0.16, 0.5, 0.84], method="nearest")
    return float(corners[np.abs(corners - middle) <= OUTLIER_SPREADS * (high - low) / 2].mean())
