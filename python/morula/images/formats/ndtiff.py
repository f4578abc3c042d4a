"""Micro-Manager's NDTiff: `NDTiff.index` lists the planes, which lie uncompressed in the TIFF files beside it."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.limits import MAX_HEADER_BYTES, check_frame, check_planes
from morula.images.listed import PLANE, ListedFrame, Listing, count_from_zero
from morula.images.stored import FileContents, damaged

GREY_8, COLOUR = 0, 2
"""The codes of two pixel types. All others have 16 bits."""
NOTED_PLANES = 4
"""How many planes' metadata is read along time, and along depth, to find the steps."""

logging.getLogger("tifffile").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class _NdTiffListing(Listing):
    dtype: np.dtype[Any] | None = None


class NdTiffFrame(ListedFrame):
    """A frame in an NDTiff data set, whose `path` is the index."""

    def list_planes(self) -> Listing:
        found: dict[str, dict[Any, int]] = {"position": {}, "channel": {}, "file": {}, "kind": {}}

        def number(axis: str, value: object) -> int:
            return found[axis].setdefault(value, len(found[axis]))

        planes = []
        noted: dict[tuple[int, int], Any] = {}
        for axes, file, start, width, height, kind, _, *metadata, _ in tifffile.read_ndtiff_index(self.path):
            time, z, channel = int(axes.pop("time", 0)), int(axes.pop("z", 0)), axes.pop("channel", "")
            place = number("position", tuple(sorted(axes.items()))), time, number("channel", channel), z
            number("kind", (height, width, kind))
            planes.append(np.array((*place, number("file", file), start), PLANE).tobytes())
            check_planes(self.path, len(planes))
            if place[0] == place[2] == 0:
                _note(noted, time, z, (file, *metadata))
        if not planes:
            raise damaged(self.path, "it lists no planes")
        (height, width, kind), *others = found["kind"]
        if others or kind == COLOUR:
            raise MorulaError(f"{self.path} lists planes in colour, or of several sizes. Export one channel as TIFF.")
        dtype = np.dtype("u1" if kind == GREY_8 else "<u2")
        check_frame(self.path, (1, height, width), dtype)
        listed = np.frombuffer(bytearray(b"".join(planes)), PLANE)
        count_from_zero(listed)
        names = {axis: _in_order(listed, axis, list(found[axis])) for axis in ("position", "channel")}
        stated = {place: self._metadata(*where) for place, where in noted.items()}
        channels = tuple(name if isinstance(name, str) else "" for name in names["channel"])
        notes: tuple[str, ...] = ()
        if (self.path.parent / file).stat().st_size >= sum(metadata) + height * width * dtype.itemsize:
            notes = (f"{file} is longer than {self.path.name} says: the run was stopped, or that file is cut short.",)
        contents = FileContents((0, height, width), 1, channels, *_calibration(stated), notes)
        positions = [" ".join(v if isinstance(v, str) else f"{k}{v}" for k, v in each) for each in names["position"]]
        return _NdTiffListing(listed, positions, [contents] * len(positions), list(found["file"]), dtype)

    @contextmanager
    def reader(self, listing: Listing) -> Iterator[Callable[[np.void], NDArray[Any]]]:
        assert isinstance(listing, _NdTiffListing)
        _, height, width = listing.contents[0].shape

        def read(plane: np.void) -> NDArray[Any]:
            path = self.path.parent / listing.files[plane["file"]]
            pixels = np.fromfile(path, listing.dtype, height * width, offset=int(plane["start"]))
            if len(pixels) < height * width:
                raise damaged(path, "it ends before its last plane")
            return pixels

        yield read

    def _metadata(self, name: str, start: int, size: int) -> dict[str, Any]:
        with (self.path.parent / name).open("rb") as file:
            file.seek(start)
            stored = file.read(min(max(size, 0), MAX_HEADER_BYTES))
        return dict(json.loads(stored)) if len(stored) == size > 0 else {}


def _note(noted: dict[tuple[int, int], Any], time: int, z: int, where: object) -> None:
    """Keep the first few planes of the first stack, and the first plane of the next few."""
    first_time, first_z = next(iter(noted), (time, z))
    if (time == first_time or z == first_z) and abs(time - first_time) + abs(z - first_z) < NOTED_PLANES:
        noted[time, z] = where


def _in_order(planes: NDArray[np.void], axis: str, values: list[Any]) -> list[Any]:
    """Sort an axis whose values are numbers. Names keep the order in which they were taken."""
    numbers = [[value for _, value in each] if isinstance(each, tuple) else [each] for each in values]
    if not all(isinstance(number, int) for each in numbers for number in each):
        return values
    order = sorted(range(len(values)), key=numbers.__getitem__)
    planes[axis] = np.argsort(order)[planes[axis]]
    return [values[at] for at in order]


def _calibration(stated: dict[tuple[int, int], dict[str, Any]]) -> tuple[Any, float | None]:
    (first_time, first_z), first = next(iter(stated.items()))
    seconds = {
        t: each["ElapsedTime-ms"] / 1000 for (t, z), each in stated.items() if z == first_z and "ElapsedTime-ms" in each
    }
    heights = {
        z: each.get("ZPosition_um_Intended", each.get("ZPositionUm"))
        for (t, z), each in stated.items()
        if t == first_time
    }
    pixel = first.get("PixelSizeUm", first.get("PixelSize_um"))
    return calibration.voxel_size([calibration.step_of(heights), pixel, pixel]), calibration.interval_of(seconds)
