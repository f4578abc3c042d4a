"""Calibrated TIFF stacks that ImageJ opens along Z. The same voxels always give the same bytes."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from morula.atomic import replacing
from morula.errors import MorulaError
from morula.images.blocks import in_threads
from morula.images.labels import Labels
from morula.images.limits import MAX_LABEL
from morula.images.movie import Shape, VoxelSize

STRIP_BYTES = 2**17
"""Before compression. Smaller strips hug the nuclei more closely, but each costs a call. ImageJ reads no tiles."""
LEVEL = 2
"""Deflate's effort. On labels zlib-ng is as fast at 2 as at 1, and its files are five times smaller."""


def write_tiff(path: Path, voxels: NDArray[Any], voxel_size: VoxelSize | None = None) -> None:
    """Write one volume uncompressed, so that it can be mapped when it is read."""
    z, y, x = voxels.shape
    with replacing(path) as partial:
        tifffile.imwrite(partial, voxels, **_imagej_tags((z, y, x), voxel_size))


def write_labels(path: Path, labels: Labels, voxel_size: VoxelSize | None) -> None:
    """Write a whole frame compressed, in 16 bits, or in 32 if a label is above 65,535."""
    from imagecodecs import zlibng_encode

    if (highest := int(labels.voxels.max(initial=0))) > MAX_LABEL:
        raise MorulaError(f"Cannot write {path}: label {highest:,} is above {MAX_LABEL:,}. Number the nuclei from 1.")
    dtype = np.dtype("<u2" if highest <= np.iinfo(np.uint16).max else "<u4")
    depth, height, width = labels.shape
    rows = min(height, max(1, STRIP_BYTES // (width * dtype.itemsize)))
    planes, lines, columns = labels.region
    empty = cache(lambda count: bytes(zlibng_encode(bytes(count * width * dtype.itemsize), LEVEL)))

    def encode(z: int) -> list[bytes]:
        occupied = np.zeros(height, bool)
        if planes.start <= z < planes.stop:
            occupied[lines] = labels.voxels[z - planes.start].any(axis=1)
        strips = []
        for y in range(0, height, rows):
            count = min(rows, height - y)
            if occupied[y : y + count].any():
                strip = np.zeros((count, width), dtype)
                strip[:, columns] = labels.read((slice(z, z + 1), slice(y, y + count), columns))[0]
                strips.append(bytes(zlibng_encode(strip.tobytes(), LEVEL)))
            else:
                strips.append(empty(count))
        return strips

    strips = (strip for plane in in_threads(encode, range(depth)) for strip in plane)
    tags = _imagej_tags(labels.shape, voxel_size, f"min=0\nmax={max(highest, 1)}\n")
    with replacing(path) as partial:
        tifffile.imwrite(
            partial, strips, shape=labels.shape, dtype=dtype, compression="zlib", rowsperstrip=rows, **tags
        )


def _imagej_tags(shape: Shape, voxel_size: VoxelSize | None, display: str = "") -> dict[str, Any]:
    """tifffile's own ImageJ mode refuses 32-bit integers, which ImageJ does read."""
    description = f"ImageJ=1.53t\nimages={shape[0]}\nslices={shape[0]}\nloop=false\n{display}"
    tags: dict[str, Any] = {"photometric": "minisblack", "metadata": None, "software": "Morula", "byteorder": "<"}
    if voxel_size:
        description += f"unit=micron\nspacing={float(voxel_size[0])}\n"
        tags |= {"resolution": (1 / voxel_size[2], 1 / voxel_size[1]), "resolutionunit": "none"}
    return tags | {"description": description}
