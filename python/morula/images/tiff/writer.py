"""Calibrated TIFF stacks that ImageJ opens along Z. The same voxels always give the same bytes."""

import math
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from morula.atomic import PARTIAL_PREFIX, replacing
from morula.errors import MorulaError
from morula.images.labels import Labels
from morula.images.limits import MAX_LABEL
from morula.images.movie import PixelSize, Shape, VoxelSize
from morula.threads import in_threads

STRIP_BYTES = 2**17
"""A strip's size before compression. Smaller ones hug the nuclei, but each costs a call. ImageJ reads no tiles."""
LEVEL = 2
"""Deflate's effort. On labels zlib-ng is as fast at 2 as at 1, and its files are five times smaller."""
CLASSIC_BYTES = 2**32 - 2**20
"""The most that a classic TIFF holds. ImageJ itself reads no BigTIFF, which Fiji hands to Bio-Formats."""
PAGE_BYTES = 512
"""A page's tags take fewer bytes than this, not counting the 8 bytes for each strip."""


def write_tiff(path: Path, voxels: NDArray[Any], voxel_size: VoxelSize | None = None) -> None:
    """Write one volume uncompressed, so that it can be mapped when it is read."""
    z, y, x = voxels.shape
    with replacing(path) as partial:
        tifffile.imwrite(partial, voxels, **_imagej_tags((z, y, x), *_split(voxel_size)))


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
    tags = _imagej_tags(labels.shape, *_split(voxel_size), display=f"min=0\nmax={max(highest, 1)}\n")
    with replacing(path) as partial:
        tifffile.imwrite(
            partial, strips, shape=labels.shape, dtype=dtype, compression="zlib", rowsperstrip=rows, **tags
        )


def write_stack(
    path: Path,
    planes: Iterable[NDArray[Any]],
    shape: Shape,
    dtype: np.dtype[Any],
    pixel_size: PixelSize | None,
    step: float | None,
    interval: float | None,
) -> None:
    """Write planes compressed, as they come. They wait in a scratch file until their size tells the kind of TIFF."""
    from imagecodecs import zlibng_encode

    dtype = dtype.newbyteorder("<")
    rows = min(shape[1], max(1, STRIP_BYTES // (shape[2] * dtype.itemsize)))
    empty = cache(lambda size: bytes(zlibng_encode(bytes(size), LEVEL)))
    sizes: list[int] = []
    low, high = math.inf, -math.inf
    with replacing(path) as partial, tempfile.TemporaryFile(dir=partial.parent, prefix=PARTIAL_PREFIX) as scratch:
        for plane in planes:
            low, high = min(low, float(np.fmin.reduce(plane, None))), max(high, float(np.fmax.reduce(plane, None)))
            for y in range(0, shape[1], rows):
                strip = plane[y : y + rows].astype(dtype, copy=False)
                stored = zlibng_encode(strip.tobytes(), LEVEL) if strip.any() else empty(strip.nbytes)
                sizes.append(scratch.write(stored))
        scratch.seek(0)
        display = f"min={low}\nmax={high}\n" if 0 < high - low < math.inf else ""
        tifffile.imwrite(
            partial,
            (scratch.read(size) for size in sizes),
            shape=shape,
            dtype=dtype,
            compression="zlib",
            rowsperstrip=rows,
            bigtiff=sum(sizes) + 8 * len(sizes) + PAGE_BYTES * shape[0] > CLASSIC_BYTES,
            **_imagej_tags(shape, pixel_size, step, interval, display),
        )


def _split(voxel_size: VoxelSize | None) -> tuple[PixelSize | None, float | None]:
    return (voxel_size[1:], voxel_size[0]) if voxel_size else (None, None)


def _imagej_tags(
    shape: Shape, pixel_size: PixelSize | None, step: float | None, interval: float | None = None, display: str = ""
) -> dict[str, Any]:
    """tifffile's own ImageJ mode refuses 32-bit integers, which ImageJ does read."""
    axis = "frames" if interval and not step else "slices"
    description = f"ImageJ=1.53t\nimages={shape[0]}\n{axis}={shape[0]}\nloop=false\n{display}"
    tags: dict[str, Any] = {"photometric": "minisblack", "metadata": None, "software": "Morula", "byteorder": "<"}
    if pixel_size:
        description += "unit=micron\n" + (f"spacing={float(step)}\n" if step else "")
        tags |= {"resolution": (1 / pixel_size[1], 1 / pixel_size[0]), "resolutionunit": "none"}
    if interval:
        description += f"finterval={float(interval)}\ntunit=min\n"
    return tags | {"description": description}
