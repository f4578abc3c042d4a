"""Any file that Fiji's Bio-Formats opens. Its other half is `morula.images.BioFormats`."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from defusedxml.ElementTree import fromstring
from numpy.typing import NDArray

from morula.images.fiji.hyperstacks import Hyperstack, HyperstackFrame
from morula.images.fiji.pipe import FIJI, UnreachableError
from morula.images.tiff.metadata import ome_calibration, ome_channels

TYPES = ("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8", "u1")
"""The kinds of pixel, by Bio-Formats' numbers. It gives a byte for each bit of the last."""
REMEMBERED_FILES = 4


class BioFormatsFrame(HyperstackFrame):
    """A frame in a file that Morula has no reader for."""

    def hyperstacks(self) -> Mapping[str, Hyperstack]:
        return series_of(self.path)


def series_of(path: Path) -> Mapping[str, Hyperstack]:
    """Return the file's series by name, without its thumbnails."""
    status = path.stat()
    try:
        return _series(str(path), f"{status.st_size} {status.st_mtime_ns}")
    except UnreachableError as error:
        raise UnreachableError(f"{path} is not in a format that Morula reads without Fiji. {error}") from error


@lru_cache(maxsize=REMEMBERED_FILES)
def _series(path: str, version: str) -> Mapping[str, Hyperstack]:
    answer = FIJI.ask("file", path=path, version=version)
    described = fromstring(answer.payload).findall("{*}Image")
    found: dict[str, Hyperstack] = {}
    for number, (series, ome) in enumerate(zip(answer.fields["series"], described, strict=True)):
        if not series["is_thumbnail"]:
            name = ome.get("Name") or f"series{number + 1}"
            address = {"path": path, "version": version, "series": number}
            found[f"{name} {number + 1}" if name in found else name] = _hyperstack(address, series, ome)
    return found


def _hyperstack(address: dict[str, Any], series: dict[str, Any], ome: Any) -> Hyperstack:
    sizes, pixels = tuple(series["shape"]), ome.find("{*}Pixels")
    dtype = np.dtype(("<" if series["is_little_endian"] else ">") + TYPES[series["type"]])

    def plane(t: int, z: int, channel: int) -> NDArray[Any]:
        return np.frombuffer(FIJI.ask("plane", **address, zct=[z, channel, t]).payload, dtype).reshape(sizes[3:])

    voxel_size, _, interval = ome_calibration(pixels)
    return Hyperstack(sizes, dtype, plane, voxel_size, interval, ome_channels(pixels, sizes[2]))
