"""NIfTI scans, a slice at a time. The axes (z, y, x) are the file's (k, j, i): nothing is turned or mirrored."""

import gzip
import io
import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from nibabel.nifti1 import Nifti1Header
from nibabel.nifti2 import Nifti2Header
from numpy.typing import NDArray

from morula.atomic import replacing
from morula.errors import MorulaError
from morula.images import calibration
from morula.images.limits import MAX_HEADER_BYTES, check_frame
from morula.images.movie import Shape, VoxelSize
from morula.images.stored import FileContents, PlanarFrame, damaged, reading

LEVEL = 1
"""The level of deflate's compression: its fastest."""
SEEK_BYTES = 2**22
"""The bytes between the places from which a compressed scan can be decoded. Each takes 32 kB."""
REMEMBERED_SCANS = 16

_QUIET = logging.Logger("nibabel's repairs to a header", logging.CRITICAL + 1)


class NiftiFrame(PlanarFrame):
    """A volume in a `.nii` or `.nii.gz` file."""

    def contents(self) -> FileContents:
        header = read_header(self.path)
        with reading(self.path):
            times, *shape = _sizes(self.path, header)
            space, time = header.get_xyzt_units()
            x, y, z, interval = header["pixdim"][1:5].tolist()
        unitless = space == "unknown" and (z, y, x) != (1, 1, 1)
        return FileContents(
            (shape[0], shape[1], shape[2]),
            times,
            voxel_size=calibration.voxel_size((z, y, x), (space,) * 3) if shape[0] > 1 else None,
            interval=calibration.minutes(interval, time) if times > 1 else None,
            notes=(f"{self.path.name} gives its voxel size, {z:g} x {y:g} x {x:g}, no unit.",) if unitless else (),
            pixel_size=calibration.pixel_size((y, x), (space,) * 2),
        )

    def planes(self, places: Sequence[tuple[int, int]]) -> Iterator[NDArray[Any]]:
        header = read_header(self.path)
        with reading(self.path), _opened(self.path) as file:
            times, depth, height, width = _sizes(self.path, header)
            dtype, (slope, intercept) = header.get_data_dtype(), header.get_slope_inter()
            size = height * width * dtype.itemsize
            for time, z in places:
                start = header.get_data_offset() + (time * depth + z) * size
                if _is_gzip(self.path) and start not in (file.tell(), header.get_data_offset()):
                    stored = _indexed(self.path, self.fingerprint()).pread(size, start)
                else:
                    file.seek(start)
                    stored = file.read(size)
                    if (time, z) == (times - 1, depth - 1):
                        file.read(1)  # At the end of its stream, gzip compares the checksum.
                if len(stored) < size:
                    raise damaged(self.path, "it ends before its last plane")
                plane = np.frombuffer(stored, dtype).reshape(height, width).astype(dtype.newbyteorder("="), copy=False)
                scaled = slope is not None and (slope, intercept) != (1, 0)
                yield (plane * slope + intercept).astype(np.float32) if scaled else plane


def read_header(path: Path) -> Any:
    """Read a scan's header without its extensions, which may be of any size."""
    with reading(path), _opened(path) as file:
        start = file.read(Nifti2Header.sizeof_hdr)
        kinds: tuple[Any, ...] = (Nifti1Header, Nifti2Header)
        if not (kind := next((kind for kind in kinds if kind.may_contain_header(start)), None)):
            raise damaged(path, "it has no NIfTI header")
        header = kind(start[: kind.sizeof_hdr], check=False)
        header.check_fix(logger=_QUIET)
        if not kind.single_vox_offset <= header.get_data_offset() <= MAX_HEADER_BYTES:
            raise damaged(path, f"its voxels would start at byte {header.get_data_offset():,}")
        return header


def write_nifti(
    path: Path,
    planes: Iterable[NDArray[Any]],
    shape: Shape,
    dtype: np.dtype[Any],
    voxel_size: VoxelSize | None,
    like: Path | None,
) -> None:
    """Write slices as they come, placed in space as the NIfTI file `like` is, or else by their voxel size."""
    header: Any = read_header(like) if like else Nifti1Header()  # type: ignore[no-untyped-call]
    if like is None:
        header.set_data_shape(shape[::-1])
        if voxel_size:
            affine = np.diag([*(length / 1000 for length in voxel_size[::-1]), 1])
            header.set_xyzt_units("mm")
            header.set_qform(affine, "scanner")
            header.set_sform(affine, "scanner")
    elif (times := _sizes(like, header))[2:] != shape[1:] or times[0] * times[1] != shape[0]:
        raise MorulaError(f"Cannot write {path}: its planes are not on the grid of {like}. Write a TIFF instead.")
    header.set_data_dtype(dtype)
    header.set_slope_inter(1, 0)
    header.set_intent("none")
    header["cal_min"] = header["cal_max"] = 0
    header.set_data_offset(header.single_vox_offset)
    start = io.BytesIO()
    header.write_to(start)
    with (
        replacing(path) as partial,
        partial.open("wb") as plain,
        gzip.GzipFile("", "wb", LEVEL, plain, mtime=0) if _is_gzip(path) else plain as file,
    ):
        file.write(start.getvalue())
        for plane in planes:
            file.write(plane.astype(header.get_data_dtype(), copy=False).tobytes())


def _is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _opened(path: Path) -> gzip.GzipFile | IO[bytes]:
    return gzip.open(path) if _is_gzip(path) else path.open("rb")


@lru_cache(maxsize=REMEMBERED_SCANS)
def _indexed(path: Path, version: str) -> Any:
    """gzip alone would decode from the start for each slice that a person scrolls back to. No file stays open."""
    from indexed_gzip import IndexedGzipFile

    return IndexedGzipFile(fileobj=_OpenedForEachRead(path), spacing=SEEK_BYTES, buffer_size=SEEK_BYTES)


class _OpenedForEachRead(io.RawIOBase):
    """indexed_gzip can do this itself, but on Windows it then crashes on a path with an accent."""

    def __init__(self, path: Path) -> None:
        self._path, self._at = path, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._at, io.SEEK_END: self._path.stat().st_size}[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        with self._path.open("rb") as file:
            file.seek(self._at)
            size = file.readinto(buffer)
        self._at += size
        return size


def _sizes(path: Path, header: Any) -> tuple[int, int, int, int]:
    """The scan's sizes along t, z, y and x."""
    x, y, z, times, *others = [int(size) for size in header.get_data_shape()] + [1, 1, 1]
    if set(others) - {1}:
        raise MorulaError(f"{path} has several values for each voxel. Export one of them as a greyscale scan.")
    check_frame(path, (y, x), header.get_data_dtype())
    if min(z, times) < 1:
        raise damaged(path, "it holds no slice")
    return times, z, y, x
