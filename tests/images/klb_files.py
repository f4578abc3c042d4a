"""Writing KLB, which Morula itself only reads."""

import bz2
import itertools
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.atomic import replacing
from morula.images import VoxelSize
from morula.images.blocks import block_grid
from morula.images.formats.klb import BZIP2, DTYPES, HEADER, NOT_SET, VERSION
from morula.threads import in_threads

WRITTEN_BLOCK = (8, 96, 96)


def write_klb(path: Path, voxels: NDArray[Any], voxel_size: VoxelSize | None = None) -> None:
    """Write one volume with bzip2, in the blocks that the Keller lab's library uses."""
    dtype = voxels.dtype.newbyteorder("<")
    steps = tuple(map(min, WRITTEN_BLOCK, voxels.shape))
    empty = cache(lambda size: bz2.compress(bytes(size)))

    def encode(place: tuple[int, ...]) -> bytes:
        block = voxels[tuple(slice(at * step, (at + 1) * step) for at, step in zip(place, steps, strict=True))]
        return bz2.compress(block.astype(dtype, copy=False).tobytes()) if block.any() else empty(block.nbytes)

    blocks = in_threads(encode, list(itertools.product(*map(range, block_grid(path, voxels.shape, steps)))))
    lengths = (*(voxel_size or (NOT_SET,) * 3)[::-1], NOT_SET, NOT_SET)
    header = HEADER.pack(
        VERSION, *voxels.shape[::-1], 1, 1, *lengths, DTYPES.index(dtype), BZIP2, b"", *steps[::-1], 1, 1
    )
    with replacing(path) as partial, partial.open("wb") as file:
        file.writelines([header, np.cumsum([len(block) for block in blocks], dtype="<u8").tobytes(), *blocks])
