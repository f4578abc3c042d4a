"""TIFF frames: mapped where they are uncompressed, else decoded a strip or tile at a time."""

import logging
import mmap
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import tifffile
from numpy.typing import NDArray

from morula.images.blocks import COMPARED_BYTES, BlockVolume
from morula.images.mapped import MappedVolume, page_out
from morula.images.movie import Region, Shape, Volume
from morula.images.stored import Contents, StoredFrame, damaged, reading
from morula.images.tiff.layout import Layout
from morula.images.tiff.metadata import ome_pixels, stated_calibration

REMEMBERED_MOVIES = 4

# Without a handler, tifffile's own remarks on a damaged file would be printed above our one line.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


class TiffFrame(StoredFrame):
    """A frame in a TIFF file."""

    def contents(self) -> Contents:
        with reading(self.path), self.path.open("rb") as file, _parsed(file) as tiff:
            layout = Layout(
                self.path, tiff, one_frame=self.time is None, one_channel=self.channel is None, flat=self.flat
            )
            names = ome_pixels(tiff).get("names", [])
            channels = tuple(names) if len(names) == layout.channels else ("",) * layout.channels
            voxel_size, pixel_size, interval = stated_calibration(tiff)
        notes = (layout.note,) if layout.note else ()
        return Contents(
            layout.shape,
            layout.times,
            channels,
            voxel_size,
            interval,
            notes,
            pixel_size=pixel_size,
            is_colour=layout.is_colour,
        )

    @contextmanager
    def open(self) -> Iterator[Volume]:
        with ExitStack() as stack:
            # One open file gives both layout and voxels, even if the labels are replaced in between.
            with reading(self.path), self.path.open("rb") as file:
                layout = self._layout(file)
                planes, sample = layout.planes(*self.place(layout.times, layout.channels))
                volume: Volume | None = _mapped(self.path, layout, planes, sample)
                if volume is None:
                    stored = stack.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
                    volume = _SegmentVolume(self.path, layout, planes, sample, stored)
            yield volume

    def _layout(self, file: BinaryIO) -> Layout:
        if self.time is not None:
            status = os.fstat(file.fileno())
            return _movie_layout(
                self.path, self.channel is None, self.flat, (status.st_size, status.st_mtime_ns, status.st_ino)
            )
        with _parsed(file) as tiff:
            return Layout(self.path, tiff, one_frame=True, one_channel=self.channel is None, flat=self.flat)


def _parsed(file: BinaryIO) -> tifffile.TiffFile:
    # Each file stands alone: one part of an OME set would otherwise open all the others.
    return tifffile.TiffFile(file, _multifile=False, is_mmstack=False, is_ndtiff=False)


@lru_cache(maxsize=REMEMBERED_MOVIES)
def _movie_layout(path: Path, one_channel: bool, flat: bool, version: object) -> Layout:
    """Listing a whole movie's pages again for each frame would take time as the square of its length."""
    with path.open("rb") as file, _parsed(file) as tiff:
        return Layout(path, tiff, one_frame=False, one_channel=one_channel, flat=flat)


def _mapped(path: Path, layout: Layout, planes: list[int], sample: int) -> MappedVolume | None:
    """None unless the planes are uncompressed and evenly spaced in the file."""
    if not layout.is_plain:
        return None
    pixel = layout.dtype.itemsize * layout.interleaved
    plane_bytes = layout.height * layout.width * pixel
    if layout.start:
        offsets = [layout.start + plane * plane_bytes for plane in planes]
    elif any((np.diff(page.offsets) != page.sizes[:-1]).any() for page in map(layout.page, planes)):
        return None
    else:
        offsets = [layout.page(plane).offsets[0] + plane % layout.per_page * plane_bytes for plane in planes]
    steps = set(np.diff(offsets).tolist()) or {plane_bytes}
    if len(steps) > 1 or min(steps) < plane_bytes:
        return None
    strides = (steps.pop(), layout.width * pixel, pixel)
    return MappedVolume(path, layout.shape, layout.dtype, offsets[0] + sample * layout.dtype.itemsize, strides)


class _SegmentVolume(BlockVolume):
    def __init__(self, path: Path, layout: Layout, planes: list[int], sample: int, stored: mmap.mmap) -> None:
        super().__init__(path, layout.shape, layout.dtype, layout.chunks)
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
        """Its number in its page, its first byte and its size."""
        z, y, x = block
        number = self._firsts[z] + y // self.chunks[1] * self.grid[2] + x // self.chunks[2]
        page = self._pages[z]
        return number, page.offsets[number], page.sizes[number]
