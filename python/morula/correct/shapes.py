"""Edits of whole labels and of one slice. Each returns a new array, and none takes a voxel from another nucleus."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.errors import MorulaError

Voxels = NDArray[Any]
Mask = NDArray[np.bool_]
Point = tuple[float, float, float]
"""z, y and x in voxels, where a whole number is a voxel's centre."""


def delete(labels: Voxels, label: int) -> Voxels:
    """Make a nucleus background."""
    return merge(labels, 0, label)


def merge(labels: Voxels, label: int, other: int) -> Voxels:
    """Make `other` a part of `label`."""
    return np.where(labels == other, labels.dtype.type(label), labels)


def paint(labels: Voxels, mask: Mask, label: int) -> Voxels:
    """Give `label` the background under the mask."""
    return np.where(mask & (labels == 0), labels.dtype.type(label), labels)


def erase(labels: Voxels, mask: Mask, label: int) -> Voxels:
    """Take from `label` what is under the mask."""
    return np.where(mask & (labels == label), labels.dtype.type(0), labels)


def redraw(labels: Voxels, mask: Mask, label: int) -> Voxels:
    """Make the mask the whole of `label` in this array."""
    return paint(delete(labels, label), mask, label)


def stroke(shape: tuple[int, int], path: NDArray[np.float64], radius: float) -> Mask:
    """The pixels that a round brush covers along a path of (y, x) points. It always covers those under the path."""
    mask = np.zeros(shape, bool)
    reach = max(radius, np.sqrt(0.5))
    for start, end in zip(path, [*path[1:], path[-1]], strict=True):
        low = np.clip(np.minimum(start, end) - reach, 0, shape).astype(int)
        high = np.clip(np.maximum(start, end) + reach + 1, 0, shape).astype(int)
        y, x = np.arange(low[0], high[0])[:, None] - start[0], np.arange(low[1], high[1]) - start[1]
        dy, dx = end - start
        along = np.clip((y * dy + x * dx) / max(dy**2 + dx**2, 1e-12), 0, 1)
        mask[low[0] : high[0], low[1] : high[1]] |= np.hypot(y - along * dy, x - along * dx) <= reach
    return mask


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


def _depth(mask: Mask) -> NDArray[np.float64]:
    """Pixels from the outline, positive inside, in a plane with one more pixel all round."""
    mask = np.pad(mask, 1)
    return np.where(mask, ndimage.distance_transform_edt(mask) - 0.5, 0.5 - ndimage.distance_transform_edt(~mask))
