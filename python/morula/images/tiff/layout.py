"""Where each plane of each frame lies among a TIFF's pages."""

import math
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tifffile

from morula.errors import MorulaError
from morula.images.axes import name_axes, size_of
from morula.images.limits import MAX_OME_PLANES, check_frame
from morula.images.stored import damaged
from morula.images.tiff.metadata import ome_pixels


class Page(NamedTuple):
    """The strips or tiles of one page, and how to decode them."""

    offsets: tuple[int, ...]
    sizes: tuple[int, ...]
    decode: Callable[..., Any]
    jpeg_tables: bytes | None


class Layout:
    """Planes are numbered as they are stored. A page holds one, or several as "colours". It outlives the open file."""

    def __init__(self, path: Path, tiff: tifffile.TiffFile, *, one_frame: bool, one_channel: bool, flat: bool) -> None:
        parts = _parts(path, tiff)
        series, first = parts[0], parts[0].keyframe
        separate, depth, self.height, self.width, self.interleaved = first.shaped
        if depth > 1:
            raise MorulaError(f"{path} has three-dimensional tiles, which ImageJ cannot read. Save it plane by plane.")
        self.per_page = separate
        axes, sizes = _leading_axes(series)
        axes, sizes = "Q" + axes, [len(parts), *sizes]
        if separate > 1 and "S" in axes:
            # Python's writers store a stack of 3 or 4 planes as colours unless they are told not to.
            axes = axes.replace("S", "C" if "Z" in axes else "Q")
        if self.interleaved > 1:
            axes, sizes = axes + "C", [*sizes, self.interleaved]
        self.axes, self.note = name_axes(path, axes, sizes, one_frame=one_frame, one_channel=one_channel, flat=flat)
        self.sizes = sizes
        self.is_colour = self.interleaved >= 3 and self.axes[-1] == "C"
        self.times, self.channels, planes = (size_of(name, self.axes, sizes) for name in "TCZ")
        self.shape = (planes, self.height, self.width)
        self.dtype = series.dtype.newbyteorder(tiff.byteorder)
        check_frame(path, self.shape, self.dtype)
        self.chunks = (1, first.tilelength, first.tilewidth) if first.is_tiled else (1, first.rowsperstrip, self.width)
        self.is_plain: bool = first.is_final
        """Whether the stored bytes are the voxels, row after row."""
        self.start = series.dataoffset if self.is_plain and len(parts) == 1 else None
        """The first byte, if all planes follow it without a break. Such a file may list only its first page."""
        self._pages = [] if self.start else [_page(path, page) for part in parts for page in part]

    def planes(self, time: int, channel: int) -> tuple[list[int], int]:
        """The numbers of a frame's planes, and its place among the samples of a colour pixel."""
        place: dict[str, Any] = {"T": time, "C": channel, "Z": np.arange(self.shape[0]), "1": 0}
        numbers = np.atleast_1d(np.ravel_multi_index([place[name] for name in self.axes], self.sizes))
        return (numbers // self.interleaved).tolist(), int(numbers[0] % self.interleaved)

    def page(self, plane: int) -> Page:
        """The page that holds a plane."""
        return self._pages[plane // self.per_page]


def _page(path: Path, page: tifffile.TiffPage | tifffile.TiffFrame | None) -> Page:
    if page is None:
        raise damaged(path, "some of its planes are missing")
    return Page(page.dataoffsets, page.databytecounts, page.decode, page.jpegtables)


def _parts(path: Path, tiff: tifffile.TiffFile) -> list[tifffile.TiffPageSeries]:
    """The image: one series, or one for each plane or frame that a script appended."""
    if not len(tiff.pages) or _has_lost_pages(tiff):
        raise damaged(path, "its last planes are missing")
    # tifffile makes a list as long as the planes that OME's description claims.
    if (ome := ome_pixels(tiff)) and ome["planes"] > MAX_OME_PLANES:
        raise MorulaError(f"{path} claims {ome['planes']:,} planes; the limit is {MAX_OME_PLANES:,}. Split it.")
    largest = max(tiff.series, key=lambda series: series.size)
    parts = [series for series in tiff.series if (series.shape, series.dtype) == (largest.shape, largest.dtype)]
    pages = sum(series.size // series.keyframe.size for series in parts)
    if ome:
        if len(parts) > 1:
            raise MorulaError(f"{path} holds {len(parts)} positions. Export each embryo as its own file.")
        if largest.kind != "ome" and pages not in (1, int(ome["SizeZ"])):
            raise MorulaError(
                f"{path} is one part of an OME-TIFF that is spread over several files. "
                "Export it as one file, or as one file for each frame and channel."
            )
    elif pages < (stated := (tiff.imagej_metadata or {}).get("images", 1)) and largest.kind != "imagej":
        raise damaged(path, f"it holds {pages} of its {stated} planes")
    return parts


def _has_lost_pages(tiff: tifffile.TiffFile) -> bool:
    """tifffile stops at a page that it cannot reach, and would give a stack with fewer planes."""
    if (place := tiff.pages.next_page_offset) is None:
        return False
    tiff.filehandle.seek(place)
    link = tiff.filehandle.read(tiff.tiff.offsetsize)
    return len(link) < tiff.tiff.offsetsize or struct.unpack(tiff.tiff.offsetformat, link)[0] != 0


def _leading_axes(series: tifffile.TiffPageSeries) -> tuple[str, list[int]]:
    """The axes that count planes: those before the ones that one plane fills."""
    _, _, height, width, interleaved = series.keyframe.shaped
    planes = series.size // (height * width * interleaved)
    count = next(count for count in range(series.ndim + 1) if math.prod(series.shape[:count]) == planes)
    return series.axes[:count], list(series.shape[:count])
