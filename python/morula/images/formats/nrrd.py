"""NRRD, as 3D Slicer, ITK and Fiji write it: a header of text, then one array with its fastest axis first."""

import bz2
import gzip
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import nrrd
import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.arrays import Array, ArrayFrame, Paged, Raw, StoredArray
from morula.images.axes import UNNAMED, letters_of
from morula.images.limits import MAX_BLOCK_BYTES
from morula.images.stored import damaged

STREAMS: dict[str, Any] = {"gzip": gzip.open, "gz": gzip.open, "bzip2": bz2.open, "bz2": bz2.open}
SPATIAL_KINDS = ("domain", "space", "???", "none")
WIDEST_VOXEL_BYTES = 8
UNREAD_FIELDS = ("data file", "datafile", "line skip", "lineskip", "byte skip", "byteskip")


class NrrdFrame(ArrayFrame):
    """A frame in a `.nrrd` file."""

    @contextmanager
    def images(self) -> Iterator[dict[str, StoredArray]]:
        with self.path.open("rb") as file:
            header = nrrd.read_header(file)
            shape, dtype = tuple(header["sizes"][::-1].tolist()), _dtype(header)
            if header["encoding"] not in ("raw", *STREAMS) or any(map(header.get, UNREAD_FIELDS)):
                raise MorulaError(f"{self.path} is not a plain NRRD. Save it as one file, raw or with gzip.")
            array: Array | Raw = Raw(self.path, file.tell(), shape, dtype)
            if header["encoding"] == "raw":
                yield {"": _image(array, header)}
                return
            if (size := math.prod(shape) * dtype.itemsize) > MAX_BLOCK_BYTES:
                raise MorulaError(
                    f"{self.path} expands to {size:,} bytes; the limit for a compressed NRRD is {MAX_BLOCK_BYTES:,}. "
                    "Save it uncompressed, or as a file for each frame."
                )
            with STREAMS[header["encoding"]](file) as stream:

                def read(number: int) -> NDArray[Any]:
                    stream.seek(number * page_bytes)
                    if len(stored := stream.read(page_bytes)) < page_bytes:
                        raise damaged(self.path, "it ends before its last plane")
                    return np.frombuffer(stored, dtype)

                # A stream is quick only forwards, so a page is all that lies from the slowest axis of a frame on.
                letters = _letters(header)
                slowest = min((at for at, name in enumerate(letters) if name in "ZYX"), default=max(len(shape) - 3, 0))
                page_bytes = math.prod(shape[slowest:]) * dtype.itemsize
                yield {"": _image(Paged(shape, dtype, len(shape) - slowest, read), header)}


def _dtype(header: dict[str, Any]) -> np.dtype[Any]:
    """The library tells a header's type only with the voxels, so it is asked to read the last voxel of a few zeros."""
    kind = {key: header[key] for key in ("type", "endian") if key in header}
    one_voxel = kind | {"dimension": 1, "sizes": np.array([1]), "encoding": "gzip", "byte skip": -1}
    dtype: np.dtype[Any] = nrrd.read_data(one_voxel, io.BytesIO(gzip.compress(bytes(WIDEST_VOXEL_BYTES)))).dtype
    return dtype


def _letters(header: dict[str, Any]) -> str:
    """The axes of space are x, y and z in their order. A list, as in Slicer's sequences, may be anything."""
    count = header["dimension"]
    named = letters_of(header.get("labels", [""] * count))
    kinds = [kind.lower() for kind in header.get("kinds", ["domain"] * count)]
    spatial = [at for at, kind in enumerate(kinds) if kind in SPATIAL_KINDS and named[at] in ("Z", "Y", "X", UNNAMED)]
    if "space directions" in header:
        spatial = [at for at in spatial if not math.isnan(_steps(header)[at])]
    letters = ["T" if kind == "time" else "C" if "color" in kind else UNNAMED for kind in kinds]
    for at, name in zip(spatial, "XYZ" if len(spatial) <= 3 else "XY", strict=False):
        letters[at] = name
    return "".join(other if name == UNNAMED else name for name, other in zip(named, letters, strict=True))[::-1]


def _steps(header: dict[str, Any]) -> list[float]:
    if "space directions" in header:
        return [math.nan if row is None else float(np.linalg.norm(row)) for row in header["space directions"]]
    return [float(step) for step in header.get("spacings", [math.nan] * header["dimension"])]


def _image(array: Array | Raw, header: dict[str, Any]) -> StoredArray:
    letters = _letters(header)
    units = header.get("units") or header.get("space units", [])[:1] * len(letters)
    stated = dict(zip(letters[::-1], zip(_steps(header), units, strict=False), strict=False))
    lengths, length_units = zip(*(stated.get(name, (None, None)) for name in "ZYX"), strict=True)
    interval = calibration.minutes(*stated.get("T", (None, None)))
    return StoredArray(array, letters, calibration.voxel_size(lengths, length_units), interval=interval)
