"""TIFF frames: mapped where they are uncompressed, else decoded a strip or tile at a time."""

import logging
import mmap
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import tifffile
from numpy.typing import NDArray

from morula.images.arrays import Paged, Raw, array_volume
from morula.images.blocks import COMPARED_BYTES, BlockVolume
from morula.images.mapped import MappedVolume, page_out
from morula.images.movie import Region, Shape, Volume
from morula.images.stored import REMEMBERED_MOVIES, FileContents, StoredFrame, damaged, numbered, reading
from morula.images.tiff.layout import TiffLayout
from morula.images.tiff.metadata import ome_calibration, ome_channels, ome_images, stated_calibration, time_taken

# Without a handler, tifffile's own remarks on a damaged file would be printed above our one line.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


class TiffFrame(StoredFrame):
    """A frame in a TIFF file."""

    TAKES_AXES = True
    TRUSTED = False

    def positions(self) -> tuple[str, ...]:
        with reading(self.path), self.path.open("rb") as file:
            return numbered(self._layout(file).axes.size("P"))

    def contents(self) -> FileContents:
        with reading(self.path), self.path.open("rb") as file, _parsed(file) as tiff:
            layout = TiffLayout(self, tiff)
            axes, ome = layout.axes, ome_images(tiff)
            voxel_size, pixel_size, interval = ome_calibration(ome[0]) if ome else stated_calibration(tiff)
            return FileContents(
                axes.shape,
                axes.size("T"),
                ome_channels(ome[0], axes.size("C")) if ome else ("",) * axes.size("C"),
                voxel_size,
                interval,
                (axes.note,) if axes.note else (),
                time_taken(tiff),
                pixel_size,
                layout.is_colour,
                str(axes),
            )

    @contextmanager
    def open(self) -> Iterator[Volume]:
        with ExitStack() as stack:
            # One open file gives both layout and voxels, even if the labels are replaced in between.
            with reading(self.path), self.path.open("rb") as file:
                layout = self._layout(file)
                axes = layout.axes
                place = (*self.place(axes.size("T"), axes.size("C")), self.position_among(axes.size("P")))
                volume = _mapped(self.path, layout, place)
                if volume is None:
                    stored = stack.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
                    if layout.is_upright:
                        volume = _SegmentVolume(self.path, layout, *layout.planes(*place), stored)
                    else:
                        pages = Paged(axes.sizes, layout.dtype, layout.page_axes, partial(_plane, layout, stored))
                        volume = array_volume(self.path, pages, axes, place)
                volume.zero = layout.zero
            yield volume

    def _layout(self, file: BinaryIO) -> TiffLayout:
        if self.time is not None:
            status = os.fstat(file.fileno())
            first = replace(self, time=0, channel=self.channel and 0, position=None)
            return _movie_layout(first, (status.st_size, status.st_mtime_ns, status.st_ino))
        with _parsed(file) as tiff:
            return TiffLayout(self, tiff)


def _parsed(file: BinaryIO) -> tifffile.TiffFile:
    # Each file stands alone: one part of an OME set would otherwise open all the others.
    return tifffile.TiffFile(file, _multifile=False, is_mmstack=False, is_ndtiff=False)


@lru_cache(maxsize=REMEMBERED_MOVIES)
def _movie_layout(first: TiffFrame, version: object) -> TiffLayout:
    """Listing a whole movie's pages again for each frame would take time as the square of its length."""
    with first.path.open("rb") as file, _parsed(file) as tiff:
        return TiffLayout(first, tiff)


def _plane(layout: TiffLayout, stored: mmap.mmap, number: int) -> NDArray[Any]:
    """Decode a whole plane, with all the samples of its pixels."""
    page, plane = layout.page(number), np.zeros((layout.height, layout.width, layout.interleaved), layout.dtype)
    count = len(page.offsets) // layout.per_page
    for at in range(first := number % layout.per_page * count, first + count):
        segment = stored[page.offsets[at] : page.offsets[at] + page.sizes[at]]
        voxels, (_, _, y, x, _), (_, height, width, _) = page.decode(segment, at, jpegtables=page.jpeg_tables)
        plane[y : y + height, x : x + width] = voxels[0, : layout.height - y, : layout.width - x]
    return plane


def _mapped(path: Path, layout: TiffLayout, place: tuple[int, int, int]) -> Volume | None:
    """A frame mapped from its file; None unless its planes are uncompressed and evenly spaced in the file."""
    if layout.start:
        return array_volume(path, Raw(path, layout.start, layout.axes.sizes, layout.dtype), layout.axes, place)
    if not (layout.is_plain and layout.is_upright):
        return None
    planes, sample = layout.planes(*place)
    pixel = layout.dtype.itemsize * layout.interleaved
    plane_bytes = layout.height * layout.width * pixel
    if any((np.diff(page.offsets) != page.sizes[:-1]).any() for page in map(layout.page, planes)):
        return None
    offsets = [layout.page(plane).offsets[0] + plane % layout.per_page * plane_bytes for plane in planes]
    steps = set(np.diff(offsets).tolist()) or {plane_bytes}
    if len(steps) > 1 or min(steps) < plane_bytes:
        return None
    strides = (steps.pop(), layout.width * pixel, pixel)
    return MappedVolume(path, layout.axes.shape, layout.dtype, offsets[0] + sample * layout.dtype.itemsize, strides)


class _SegmentVolume(BlockVolume):
    def __init__(self, path: Path, layout: TiffLayout, planes: list[int], sample: int, stored: mmap.mmap) -> None:
        super().__init__(path, layout.axes.shape, layout.dtype, layout.chunks)
        self._sample, self._stored = sample, stored
        self._pages = [layout.page(plane) for plane in planes]
        self._firsts = [plane % layout.per_page * self.grid[1] * self.grid[2] for plane in planes]
        if any(np.add(page.offsets, page.sizes).max() > len(stored) for page in self._pages):
            raise damaged(path, "it ends before its last plane")

    def release(self, keep: Region | None = None) -> None:
        super().release(keep)
        page_out(self._stored)

    def short_bytes(self, block: Shape) -> bytes | None:
        _, start, size = self._segment(block)
        return self._stored[start : start + size] if size < COMPARED_BYTES else None

    def decode(self, block: Shape) -> NDArray[Any]:
        number, start, size = self._segment(block)
        _, height, width = extent = self.extent(block)
        if not size:
            return np.zeros(extent, self.dtype)
        page = self._pages[block[0]]
        voxels = page.decode(self._stored[start : start + size], number, jpegtables=page.jpeg_tables)[0]
        return np.asarray(voxels, self.dtype)[:, :height, :width, self._sample].reshape(extent)

    def _segment(self, block: Shape) -> tuple[int, int, int]:
        """A block's number in its page, its first byte and its size."""
        z, y, x = block
        number = self._firsts[z] + y // self.chunks[1] * self.grid[2] + x // self.chunks[2]
        page = self._pages[z]
        return number, page.offsets[number], page.sizes[number]
