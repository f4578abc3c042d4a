"""The largest input that Morula takes. A header that claims more is refused before anything is allocated."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from morula.errors import MorulaError
from morula.images.movie import VoxelSize
from morula.mentions import option
from morula.words import sides

MAX_FRAME_VOXELS = 2**32
MAX_AXIS_VOXELS = 2**16
MAX_PLANE_PIXELS = 2**27
MAX_BLOCKS = 2**21
"""Separately stored blocks, strips or tiles in one frame."""
MAX_BLOCK_BYTES = 2**31
MAX_CHANNELS_STORED = 1024
MAX_POSITIONS = 2**16
MAX_LISTED_PLANES = 2**22
"""The most planes in a file that lists each of them: OME-TIFF, CZI or NDTiff."""
MAX_HEADER_BYTES = 2**28
MAX_FRAME_NUMBER = 999_999
MAX_LABEL = 2**32 - 1
MAX_VOXEL_SIZE_UM = 100.0  # more than any nucleus: such a size is in nanometres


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


def check_block(path: Path, size: int) -> None:
    """Refuse a block, tile or chunk of too many bytes: it must be decoded whole."""
    if size > MAX_BLOCK_BYTES:
        raise MorulaError(
            f"{path} is stored in blocks of {size:,} bytes; the limit is {MAX_BLOCK_BYTES:,}. "
            "Export it with smaller ones."
        )


def check_counts(path: Path, times: int, channels: int = 1, positions: int = 1) -> None:
    """Refuse a file of too many frames, channels or positions."""
    if times > MAX_FRAME_NUMBER:
        raise MorulaError(f"{path} has {times:,} frames or slices; the limit is {MAX_FRAME_NUMBER:,}. Split it.")
    if channels > MAX_CHANNELS_STORED:
        raise MorulaError(f"{path} has {channels:,} channels; the limit is {MAX_CHANNELS_STORED:,}. Export one.")
    if positions > MAX_POSITIONS:
        raise MorulaError(f"{path} has {positions:,} positions; the limit is {MAX_POSITIONS:,}. Export one.")


def check_planes(path: Path, count: int) -> None:
    """Refuse a file that lists too many planes."""
    if count > MAX_LISTED_PLANES:
        raise MorulaError(f"{path} claims {count:,} planes; the limit is {MAX_LISTED_PLANES:,}. Split it.")


def check_voxel_size(voxel_size: VoxelSize | None) -> None:
    """Refuse a voxel size that cannot be."""
    if voxel_size and (len(voxel_size) != 3 or not all(0 < size <= MAX_VOXEL_SIZE_UM for size in voxel_size)):
        raise MorulaError(
            f"The voxel size {sides(voxel_size)} um is not possible. Give {option('voxel_size')} as z, y and x in "
            f"micrometres, each above 0 and at most {MAX_VOXEL_SIZE_UM:g}."
        )
