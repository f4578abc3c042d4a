"""Edits of whole labels and of one slice. Each returns a new array, and none takes a voxel from another nucleus."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.arrays import Bools, Voxels
from morula.errors import MorulaError
from morula.mend.growing import grow as grow
from morula.mend.splitting import split as split


def delete(labels: Voxels, label: int) -> Voxels:
    """Make a nucleus background."""
    return merge(labels, 0, label)


def merge(labels: Voxels, label: int, other: int) -> Voxels:
    """Make `other` a part of `label`."""
    return np.where(labels == other, labels.dtype.type(label), labels)


def paint(labels: Voxels, mask: Bools, label: int) -> Voxels:
    """Give `label` the background under the mask."""
    return np.where(mask & (labels == 0), labels.dtype.type(label), labels)


def erase(labels: Voxels, mask: Bools, label: int) -> Voxels:
    """Take from `label` what is under the mask."""
    return np.where(mask & (labels == label), labels.dtype.type(0), labels)


def redraw(labels: Voxels, mask: Bools, label: int) -> Voxels:
    """Make the mask the whole of `label` in this array."""
    return paint(delete(labels, label), mask, label)


def interpolate(labels: Voxels, label: int) -> Voxels:
    """Fill the slices that a nucleus skips, by blending the outlines on either side as they slide into each other."""
    own = labels == label
    drawn = np.flatnonzero(own.any(axis=(1, 2)))
    gaps = [(int(low), int(high)) for low, high in zip(drawn, drawn[1:], strict=False) if high - low > 1]  # noqa: RUF007
    if not gaps:
        raise MorulaError(f"Nucleus {label} skips no slice. Outline it on two slices that are apart, then interpolate.")
    between = np.zeros_like(own)
    for low, high in gaps:
        below, above = _depth(own[low]), _depth(own[high])
        slide = np.argwhere(own[high]).mean(axis=0) - np.argwhere(own[low]).mean(axis=0)
        for z in range(low + 1, high):
            share = (z - low) / (high - low)
            blend = (1 - share) * ndimage.shift(below, share * slide, order=1, mode="nearest")
            blend += share * ndimage.shift(above, (share - 1) * slide, order=1, mode="nearest")
            between[z, :, :] = blend[1:-1, 1:-1] > 0
    return paint(labels, between, label)


def _depth(mask: Bools) -> NDArray[np.float64]:
    """Each pixel's distance from the outline, positive inside, in a plane with one more pixel all round."""
    mask = np.pad(mask, 1)
    return np.where(mask, ndimage.distance_transform_edt(mask) - 0.5, 0.5 - ndimage.distance_transform_edt(~mask))
