"""The level that a camera records where there is no embryo."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.images import Labels

SAMPLES_PER_AXIS = 48
"""About so many voxels along each axis are looked at, which bounds the time."""
CORNER_SHARE = 0.1
"""The share of the unlabelled voxels, furthest from the box's middle that is taken to be outside the embryo."""
OUTLIER_SPREADS = 3.0
"""A voxel more than so many standard deviations from the median is debris or a hot pixel."""


def cut_edges(labels: Labels) -> NDArray[np.bool_]:
    """For y and x: whether nuclei reach the frame's first edge, and its last."""
    parts = zip(labels.region[1:], labels.shape[1:], strict=True)
    return np.array([[part.start <= 0, part.stop >= size] for part, size in parts])


def background_level(image: NDArray[Any], labels: NDArray[Any], cut: NDArray[np.bool_] | None = None) -> float:
    """The level in the corners of a box around the embryo, which a ball does not reach; NaN if all is labelled.

    The embryo's middle is taken to lie at the edges that `cut` it, so only the corners away from those count.
    It is a mean without outliers: a median of whole counts could be off by half a count, a tenth of a dim signal.
    """
    sparse = tuple(slice(None, None, max(1, size // SAMPLES_PER_AXIS)) for size in image.shape)
    free = (labels[sparse] == 0) & np.isfinite(image[sparse])
    if not free.any():
        return np.nan
    ends = np.tile([-1.0, 1.0], (3, 1))
    if cut is not None and not cut.all():
        ends[1:][cut] = 0
    z, y, x = np.ix_(*(np.linspace(a, b, size) ** 2 for (a, b), size in zip(ends, free.shape, strict=True)))
    remoteness = (z + y + x)[free]
    corners = image[sparse][free][remoteness >= np.quantile(remoteness, 1 - CORNER_SHARE)].astype(float)
    low, middle, high = np.quantile(corners, [0.16, 0.5, 0.84], method="nearest")  # One deviation on each side.
    return float(corners[np.abs(corners - middle) <= OUTLIER_SPREADS * (high - low) / 2].mean())
