"""Slices at a model's pixel size, and back. Only y and x change."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from morula.images import VoxelSize

SAME_WITHIN = 0.02
"""Pixel sizes that differ by a smaller share are taken as equal, which spares the slices a blur."""


def resampled_shape(shape: tuple[int, ...], voxel_size: VoxelSize, pixel_um: float) -> tuple[int, int]:
    """The shape of a slice at `pixel_um`, to which nothing is cropped."""
    height, width = (
        size if abs(um / pixel_um - 1) <= SAME_WITHIN else max(1, round(size * um / pixel_um))
        for size, um in zip(shape, voxel_size[1:], strict=True)
    )
    return height, width


def resized(image: NDArray[Any], shape: tuple[int, ...]) -> NDArray[np.float32]:
    """An image in another shape: bilinear, and averaged where it shrinks. Its outer edges stay where they are."""
    image = image.astype(np.float32, copy=False)
    if image.shape == shape:
        return image
    return np.asarray(Image.fromarray(image).resize((shape[1], shape[0]), Image.Resampling.BILINEAR))
