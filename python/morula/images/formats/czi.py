"""Zeiss CZI: a subblock for each plane. Every scene, view, illumination and tile is a position here.

czifile was rewritten in 2026, for Python 3.12 and later. `IS_REWRITTEN` marks what differs in the earlier one.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import czifile
import numpy as np
from defusedxml import ElementTree
from imagecodecs import zstd_decode
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.limits import check_frame, check_planes
from morula.images.listed import PLANE, ListedFrame, Listing, count_from_zero
from morula.images.stored import FileContents, damaged

IS_REWRITTEN = hasattr(czifile, "CziSegment")
POSITION_AXES = {
    "S": "scene",
    "V": "view",
    "I": "illumination",
    "R": "rotation",
    "H": "phase",
    "B": "block",
    "M": "tile",
}
ZSTD, ZSTD_WITH_HEADER = 5, 6
SPLIT_BYTES_HEADER = b"\3\1\1"
"""The header which says that the low bytes of all pixels come first, and then the high ones."""


class CziFrame(ListedFrame):
    """A frame in a CZI file."""

    def list_planes(self) -> Listing:
        with self._file() as file:
            if not file.header.directory_position or file.header.directory_position >= self.path.stat().st_size:
                raise damaged(self.path, "it ends before its list of planes")
            check_planes(self.path, len(file.subblock_directory))
            # The other subblocks are reduced copies, for a quick look at a mosaic.
            entries = [entry for entry in file.subblock_directory if entry.shape == entry.stored_shape]
            if file.header.file_part or any(entry.file_part for entry in entries):
                raise MorulaError(f"{self.path} is one part of a CZI of several files. Open it in Fiji, and run that.")
            found: dict[tuple[int, ...], int] = {}
            sizes = {}
            planes = np.zeros(len(entries), PLANE)
            for at, entry in enumerate(entries):
                start, size = _dimensions(entry)
                position = found.setdefault(tuple(start.get(axis, 0) for axis in POSITION_AXES), len(found))
                sizes[position] = (1, size["Y"], size["X"])
                if np.prod(entry.shape) != size["Y"] * size["X"]:
                    raise MorulaError(f"{self.path} does not hold grey planes. Open it in Fiji, and run that.")
                planes[at] = (position, *(start.get(axis, 0) for axis in "TCZ"), 0, entry.file_position)
            if len(np.unique(planes[["position", "time", "channel", "z"]])) < len(planes):
                raise MorulaError(f"{self.path} holds planes in several pieces. Open it in Fiji, and run that.")
            places = sorted(found)
            planes["position"] = np.argsort([found[place] for place in places])[planes["position"]]
            count_from_zero(planes)
            numbers, planes["channel"] = np.unique(planes["channel"], return_inverse=True)
            root = ElementTree.fromstring(file.metadata())
            interval = _interval(file, root, int(planes["time"].max()) + 1)
        names = dict(
            enumerate(each.get("Name", "") for each in root.iterfind("*/Information/Image/*/Channels/Channel"))
        )
        channels = tuple(names.get(number, "") for number in numbers.tolist())
        lengths = [root.findtext(f"*/Scaling/Items/Distance[@Id='{axis}']/Value") for axis in "ZYX"]
        voxel_size = calibration.voxel_size(lengths, ["m"] * 3)
        contents = []
        for place in places:
            check_frame(self.path, sizes[found[place]], np.dtype(np.uint8))
            contents.append(FileContents((0, *sizes[found[place]][1:]), 1, channels, voxel_size, interval))
        return Listing(planes, _position_names(root, places), contents)

    @contextmanager
    def reader(self, listing: Listing) -> Iterator[Callable[[np.void], NDArray[Any]]]:
        with self._file() as file:
            yield lambda plane: _subblock(file, int(plane["start"]))

    @contextmanager
    def _file(self) -> Iterator[Any]:
        with warnings.catch_warnings(action="ignore"):  # It warns of a file that was not closed, which may be whole.
            file = czifile.CziFile(self.path)
        with file:
            yield file


def _dimensions(entry: Any) -> tuple[dict[str, int], dict[str, int]]:
    """Return a subblock's first index and its size, along each axis."""
    axes = (entry.dims if IS_REWRITTEN else entry.axes)[:-1]
    start = dict(zip(axes, entry.start, strict=False)) | {"M": max(entry.mosaic_index or 0, 0)}
    return start | ({"S": max(entry.scene_index, 0)} if IS_REWRITTEN else {}), dict(
        zip(axes, entry.shape, strict=False)
    )


def _subblock(file: Any, start: int) -> NDArray[Any]:
    if IS_REWRITTEN:
        return np.asarray(czifile.CziSegment(file, start).data().data())
    block = czifile.Segment(file._fh, start).data()
    if block.compression not in (ZSTD, ZSTD_WITH_HEADER):
        return np.asarray(block.data())
    stored, dtype = block.data(raw=True), np.dtype(block.dtype)
    header = stored[: stored[0]] if block.compression == ZSTD_WITH_HEADER else b""
    plain = np.frombuffer(zstd_decode(stored[len(header) :], out=int(np.prod(block.shape)) * dtype.itemsize), np.uint8)
    if header == SPLIT_BYTES_HEADER:
        plain = plain.reshape(dtype.itemsize, -1).T.ravel()
    return np.frombuffer(plain, dtype)


def _interval(file: Any, root: Any, times: int) -> float | None:
    """The time stamps tell what happened, and the increment only what was planned."""
    attached = file.attachments() if file.header.attachment_directory_position else ()
    stamps = [each.data() for each in attached if each.attachment_entry.name == "TimeStamps"]
    measured = calibration.interval_of(dict(enumerate(stamps[0][:times]))) if stamps else None
    planned = root.findtext("*/Information/Image/Dimensions/T/Positions/Interval/Increment")
    return measured or calibration.minutes(planned, "s")


def _position_names(root: Any, places: list[tuple[int, ...]]) -> list[str]:
    scenes = {each.get("Index"): each.get("Name") for each in root.iterfind("*/Information/Image/*/S/Scenes/Scene")}
    varying = [(at, word) for at, word in enumerate(POSITION_AXES.values()) if len({each[at] for each in places}) > 1]
    return [
        " ".join((word == "scene" and scenes.get(str(place[at]))) or f"{word}{place[at] + 1}" for at, word in varying)
        for place in places
    ]
