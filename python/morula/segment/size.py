"""The size of a frame's nuclei, and the zoom that brings them to the size that a model learnt."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.images import VoxelSize
from morula.segment.model_input import ModelInput

SUITABLE = (0.85, 1.1)
"""Nuclei between these multiples of a model's own size are left as they are; others are zoomed to the nearer end."""
ZOOMS_PER_DOUBLING = 6
"""Zooms come from a ladder, so that a slightly different size changes nothing."""


def typical_width(widths: NDArray[Any]) -> float:
    """The median, with each nucleus weighed by its area, so that debris and mitotic figures count little."""
    return float(np.quantile(widths, 0.5, weights=widths**2, method="inverted_cdf")) if len(widths) else 0.0


def size_in_labels(labels: NDArray[Any], voxel_size: VoxelSize) -> float:
    """The typical width in the plane, in micrometres; 0 without nuclei. Along z, optics stretch a nucleus."""
    if not labels.any():
        return 0.0
    numbered = np.searchsorted(np.union1d(labels, [0]), labels)
    areas = [(y.stop - y.start) * (x.stop - x.start) for _, y, x in ndimage.find_objects(numbered)]
    return typical_width(np.sqrt(np.multiply(areas, voxel_size[1] * voxel_size[2])))


def zoom_for(size_um: float | None, expects: ModelInput) -> float:
    """The factor by which a frame with nuclei of this size is enlarged for a model."""
    if not size_um or not expects.nucleus_size_um:
        return 1.0
    zoom = np.clip(size_um, *np.multiply(SUITABLE, expects.nucleus_size_um)) / size_um
    return float(2 ** (np.round(np.log2(zoom) * ZOOMS_PER_DOUBLING) / ZOOMS_PER_DOUBLING))
