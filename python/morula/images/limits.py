"""The largest input that Morula takes. A header that claims more is refused before anything is allocated."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from morula.errors import MorulaError

MAX_FRAME_VOXELS = 2**32
MAX_AXIS_VOXELS = 2**16
MAX_PLANE_PIXELS = 2**27
MAX_BLOCKS = 2**21
"""Separately stored blocks, strips or tiles in one frame."""
MAX_HEADER_BYTES = 2**28
MAX_FRAME_NUMBER = 999_999
MAX_LABEL = 2**32 - 1


def check_frame(path: Path, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    """Refuse a frame that is too large, has no voxels, or does not hold plain numbers."""
    size = " x ".join(map(str, shape))
    if min(shape) < 1:
        raise MorulaError(f"{path} holds no voxels ({size}). Copy or export it again.")
    if math.prod(shape) > MAX_FRAME_VOXELS or max(shape) > MAX_AXIS_VOXELS:
        raise MorulaError(
            f"{path} has {size} voxels; the limit is {MAX_FRAME_VOXELS:,} in a frame and {MAX_AXIS_VOXELS:,} "
            "along an axis. Crop or bin it."
        )
    if math.prod(shape[-2:]) > MAX_PLANE_PIXELS:
        raise MorulaError(f"{path} has {size} voxels; the limit is {MAX_PLANE_PIXELS:,} in a plane. Crop or bin it.")
    if dtype.kind not in "buif":
        raise MorulaError(f"{path} holds values of type {dtype}, not brightness. Export it as a greyscale image.")


def too_many_planes(path: Path, count: int) -> MorulaError:
    """The error for a movie or scan that is longer than `MAX_FRAME_NUMBER`."""
    return MorulaError(f"{path} has {count:,} frames or slices; the limit is {MAX_FRAME_NUMBER:,}. Split it.")
