"""TIFF frames: mapped where they are uncompressed, else decoded a strip or tile at a time."""

import logging
import mmap
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from morula.images.blocks import COMPARED_BYTES, BlockVolume
from morula.images.limits import check_frame
from morula.images.mapped import MappedVolume
from morula.images.movie import Shape, Volume
from morula.images.stored import Contents, StoredFrame, damaged, reading
from morula.images.tiff.layout import Layout
from morula.images.tiff.metadata import ome_pixels, stated_calibration

# Without a handler, tifffile's own remarks on a damaged file would be printed above our one line.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


class TiffFrame(StoredFrame):
    """A frame in a TIFF file."""

    def contents(self) -> Contents:
        with reading(self.path), self._file() as tiff:
            layout = self._layout(tiff)
            names = ome_pixels(tiff).get("names", [])
            channels = tuple(names) if len(names) == layout.channels else ("",) * layout.channels
            voxel_size, interval = stated_calibration(tiff)
        notes = (layout.note,) if layout.note else ()
        return Contents(layout.shape, layout.times, channels, voxel_size, interval, notes)

    @contextmanager
    def open(self) -> Iterator[Volume]:
        with ExitStack() as stack:
            with reading(self.path):
                tiff = stack.enter_context(self._file())
                layout = self._layout(tiff)
                planes, sample = layout.planes(*self.place(layout.times, layout.channels))
                volume: Volume | None = _mapped(self.path, layout, planes, sample)
                if volume is None:
                    stored = stack.enter_context(mmap.mmap(tiff.filehandle.fileno(), 0, access=mmap.ACCESS_READ))
                    volume = _SegmentVolume(self.path, layout, planes, sample, stored)
            yield volume

    def _file(self) -> tifffile.TiffFile:
        # Each file stands alone: one part of an OME set would otherwise open all the others.
        return tifffile.TiffFile(self.path, _multifile=False, is_mmstack=False, is_ndtiff=False)

    def _layout(self, tiff: tifffile.TiffFile) -> Layout:
        layout = Layout(self.path, tiff, one_frame=self.time is None, one_channel=self.channel is None)
        check_frame(self.path, layout.shape, layout.parts[0].dtype)
        return layout


def _page(path: Path, layout: Layout, plane: int) -> tifffile.TiffPage | tifffile.TiffFrame:
    if (page := layout.page(plane)) is None:
        raise damaged(path, f"plane {plane + 1} is missing")
    return page


def _mapped(path: Path, layout: Layout, planes: list[int], sample: int) -> MappedVolume | None:
    """None unless the planes are uncompressed and evenly spaced in the file."""
    if not layout.keyframe.is_final:
        return None
    dtype = layout.parts[0].dtype.newbyteorder(layout.keyframe.parent.byteorder)
    pixel = dtype.itemsize * layout.interleaved
    plane_bytes = layout.height * layout.width * pixel
    if len(layout.parts) == 1 and (start := layout.parts[0].dataoffset) is not None:
        offsets = [start + plane * plane_bytes for plane in planes]
    else:
        pages = [_page(path, layout, plane) for plane in planes]
        if any((np.diff(page.dataoffsets) != page.databytecounts[:-1]).any() for page in pages):
            return None
        offsets = [
            page.dataoffsets[0] + plane % layout.per_page * plane_bytes
            for page, plane in zip(pages, planes, strict=True)
        ]
    steps = set(np.diff(offsets).tolist()) or {plane_bytes}
    if len(steps) > 1 or min(steps) < plane_bytes:
        return None
    strides = (steps.pop(), layout.width * pixel, pixel)
    return MappedVolume(path, layout.shape, dtype, offsets[0] + sample * dtype.itemsize, strides)


class _SegmentVolume(BlockVolume):
    def __init__(self, path: Path, layout: Layout, planes: list[int], sample: int, stored: mmap.mmap) -> None:
        first = layout.keyframe
        high, wide = (first.tilelength, first.tilewidth) if first.is_tiled else (first.rowsperstrip, layout.width)
        super().__init__(path, layout.shape, layout.parts[0].dtype, (1, high, wide))
        self._sample, self._stored = sample, stored
        self._pages = [_page(path, layout, plane) for plane in planes]
        self._decoders = [page.decode for page in self._pages]
        self._firsts = [plane % layout.per_page * self.grid[1] * self.grid[2] for plane in planes]
        if any(np.add(page.dataoffsets, page.databytecounts).max() > len(stored) for page in self._pages):
            raise damaged(path, "it ends before its last plane")

    def short_bytes(self, block: Shape) -> bytes | None:
        _, start, size = self._segment(block)
        return self._stored[start : start + size] if size < COMPARED_BYTES else None

    def decode(self, block: Shape) -> NDArray[Any]:
        number, start, size = self._segment(block)
        _, height, width = extent = self.extent(block)
        if not size:
            return np.zeros(extent, self.dtype)
        tables = self._pages[block[0]].jpegtables
        voxels = self._decoders[block[0]](self._stored[start : start + size], number, jpegtables=tables)[0]
        return np.asarray(voxels, self.dtype)[:, :height, :width, self._sample].reshape(extent)

    def _segment(self, block: Shape) -> tuple[int, int, int]:
        """Its number in its page, its first byte and its size."""
        z, y, x = block
        number = self._firsts[z] + y // self.chunks[1] * self.grid[2] + x // self.chunks[2]
        page = self._pages[z]
        return number, page.dataoffsets[number], page.databytecounts[number]
