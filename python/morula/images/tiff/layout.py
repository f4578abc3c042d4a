"""Where each plane of each frame lies among a TIFF's pages."""

import math
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import tifffile

from morula.errors import MorulaError
from morula.images.axes import UNNAMED, name_axes
from morula.images.limits import check_frame, check_planes
from morula.images.stored import StoredFrame, damaged
from morula.images.tiff.metadata import ome_images, ome_planes, stored_zero
from morula.mentions import option

LETTERS = {**{name: name for name in "TCZYX"}, **dict.fromkeys("PRMAV", "P"), "E": "C"}
"""Ours for tifffile's: a phase or position, a region, a tile, an angle and a view; and a wavelength."""


class TiffPage(NamedTuple):
    """The strips or tiles of one page, and how to decode them."""

    offsets: tuple[int, ...]
    sizes: tuple[int, ...]
    decode: Callable[..., Any]
    jpeg_tables: bytes | None


class TiffLayout:
    """Planes are numbered as they are stored. A page holds one, or several as "colours". It outlives the open file."""

    def __init__(self, frame: StoredFrame, tiff: tifffile.TiffFile) -> None:
        path = frame.path
        if tiff.is_micromanager and len(tiff.pages) > 1 and not (frame.axes or tiff.is_ome or tiff.is_imagej):
            raise MorulaError(
                f"{path} is Micro-Manager's, and lacks the list of its planes: NDTiff.index, or the description that "
                f"ends a run. Put that file beside it, or say how the planes are ordered with {option('axes')}, such "
                "as TZ24."
            )
        parts = _parts(path, tiff)
        series, first = parts[0], parts[0].keyframe
        separate, depth, self.height, self.width, self.interleaved = first.shaped
        if depth > 1:
            raise MorulaError(f"{path} has three-dimensional tiles, which ImageJ cannot read. Save it plane by plane.")
        self.per_page = separate
        letters, sizes = _stated_axes(series)
        if len(parts) > 1:
            letters, sizes = UNNAMED + letters, [len(parts), *sizes]
        self.axes = name_axes(frame, letters, sizes)
        self.page_axes = 2 + (self.interleaved > 1)
        """How many of the axes lie within a plane."""
        self.is_upright = self.axes.names[-self.page_axes :] in ("YX", "YXC")
        """Whether the planes are those of the frames, and not slices of them in another direction."""
        self.is_colour = self.interleaved >= 3 and self.axes.names[-1] == "C"
        self.dtype = series.dtype.newbyteorder(tiff.byteorder)
        self.zero = stored_zero(tiff)
        check_frame(path, self.axes.shape, self.dtype)
        self.chunks = (1, first.tilelength, first.tilewidth) if first.is_tiled else (1, first.rowsperstrip, self.width)
        self.is_plain: bool = first.is_final
        """Whether the stored bytes are the voxels, row after row."""
        self.start = series.dataoffset if self.is_plain and len(parts) == 1 else None
        """The first byte, if all planes follow it without a break. Such a file may list only its first page."""
        self._pages = [] if self.start else [_page(path, page) for part in parts for page in part]

    def planes(self, time: int, channel: int, position: int) -> tuple[list[int], int]:
        """The numbers of an upright frame's planes, and its place among the samples of a colour pixel."""
        sample = self.axes.index(time, channel, position)[-1].start if self.interleaved > 1 else 0
        return self.axes.planes(time, channel, position), sample

    def page(self, plane: int) -> TiffPage:
        """The page that holds a plane."""
        return self._pages[plane // self.per_page]


def _page(path: Path, page: tifffile.TiffPage | tifffile.TiffFrame | None) -> TiffPage:
    if page is None:
        raise damaged(path, "some of its planes are missing")
    return TiffPage(page.dataoffsets, page.databytecounts, page.decode, page.jpegtables)


def _parts(path: Path, tiff: tifffile.TiffFile) -> list[tifffile.TiffPageSeries]:
    """The image: one series, or one for each plane or frame that a script appended."""
    count_pages(path, tiff)
    # tifffile makes a list as long as the planes that OME's description claims.
    check_planes(path, sum(map(ome_planes, ome := ome_images(tiff))))
    largest = max(tiff.series, key=lambda series: series.size)
    parts = [series for series in tiff.series if (series.shape, series.dtype) == (largest.shape, largest.dtype)]
    pages = sum(series.size // series.keyframe.size for series in parts)
    if ome:
        if len(parts) > 1:
            raise MorulaError(f"{path} holds {len(parts)} positions. Export each embryo as its own file.")
        if largest.kind != "ome" and pages not in (1, int(ome[0].get("SizeZ"))):
            raise MorulaError(
                f"{path} is one part of an OME-TIFF that is spread over several files. "
                "Export it as one file, or as one file for each frame and channel."
            )
    elif pages < (stated := (tiff.imagej_metadata or {}).get("images", 1)) and largest.kind != "imagej":
        raise damaged(path, f"it holds {pages} of its {stated} planes")
    return parts


def count_pages(path: Path, tiff: tifffile.TiffFile) -> int:
    """Return the number of pages, all of which must be there."""
    if not len(tiff.pages) or _has_lost_pages(tiff):
        raise damaged(path, "its last planes are missing")
    return len(tiff.pages)


def _has_lost_pages(tiff: tifffile.TiffFile) -> bool:
    """tifffile stops at a page that it cannot reach, and would give a stack with fewer planes."""
    if (place := tiff.pages.next_page_offset) is None:
        return False
    tiff.filehandle.seek(place)
    link = tiff.filehandle.read(tiff.tiff.offsetsize)
    return len(link) < tiff.tiff.offsetsize or struct.unpack(tiff.tiff.offsetformat, link)[0] != 0


def _stated_axes(series: tifffile.TiffPageSeries) -> tuple[str, list[int]]:
    """Return the letters and sizes of the axes that count planes, and then of those that one plane fills."""
    separate, _, height, width, interleaved = series.keyframe.shaped
    planes = series.size // (height * width * interleaved)
    count = next(count for count in range(series.ndim + 1) if math.prod(series.shape[:count]) == planes)
    # Python's writers store a stack of 3 or 4 planes as colours unless they are told not to.
    letters = LETTERS | {"S": "C" if "Z" in series.axes or separate == 1 else UNNAMED}
    names = [letters.get(name, UNNAMED) for name in series.axes]
    plane = [height, width, interleaved][: 2 + (interleaved > 1)]
    within = [name for name, size in zip(names[count:], series.shape[count:], strict=True) if size > 1]
    if len(within) != len(plane) or not {"Y", "X"} <= {*names[:count], *within}:
        names = [UNNAMED if name in "YX" else name for name in names]
        within = list("YXC"[: len(plane)])
    return "".join(names[:count] + within), [*series.shape[:count], *plane]
