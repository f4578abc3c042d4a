"""Where labels that leave out polar bodies and dim nuclei say nothing. A network learns neither answer there."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.segment.survey import MAD_TO_SD

BLOB_VOXELS = (1.6, 2.4, 2.4)
"""The standard deviations of a small nucleus, on a model's grid."""
LEAST_CONTRAST = 0.05
"""A blob stands this share of a nucleus's brightness above its surroundings..."""
NOISE_MULTIPLE = 5.0
"""A blob also stands out by this many standard deviations of the filtered noise."""
REACH_VOXELS = (5, 7, 7)
"""The radii of what is unknown around a blob."""
SCRAP_SHARE = 0.08
"""A label with less than this share of the median volume is a slip of the pen, or the start of a dim nucleus."""


def without_scraps(labels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The labels without their scraps, and where those were."""
    numbers, counts = np.unique_counts(labels[labels > 0])
    scraps = np.isin(labels, numbers[counts < SCRAP_SHARE * np.median(counts)])
    return np.where(scraps, 0, labels), scraps


def unknown_places(image: NDArray[np.float32], labels: NDArray[Any], scraps: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The voxels around the scraps and each blob without a label. Haze and the tails of nuclei are no blobs."""
    blobs = ndimage.gaussian_filter(image, BLOB_VOXELS) - ndimage.gaussian_filter(image, np.multiply(BLOB_VOXELS, 2))
    least = max(LEAST_CONTRAST, NOISE_MULTIPLE * MAD_TO_SD * float(np.median(np.abs(blobs))))
    peaks = scraps | (blobs == ndimage.maximum_filter(blobs, 3)) & (blobs > least) & (labels == 0)
    if not peaks.any():
        return np.zeros(labels.shape, bool)
    return np.asarray((ndimage.distance_transform_edt(~peaks, np.divide(1, REACH_VOXELS)) <= 1) & (labels == 0))
