"""A volume that lies uncompressed in its file, which the system pages in as it is used."""

import ctypes
import mmap
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.images.limits import check_frame
from morula.images.movie import WHOLE, ArrayVolume, Region, Shape
from morula.images.stored import damaged


class MappedVolume(ArrayVolume):
    """`offset` and `strides` are in bytes. Reads stay valid after the frame is closed."""

    def __init__(
        self, path: Path, shape: Shape, dtype: np.dtype[Any], offset: int, strides: Shape | None = None
    ) -> None:
        check_frame(path, shape, dtype)
        with path.open("rb") as file:
            self._stored = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        try:
            super().__init__(np.ndarray(shape, dtype, np.frombuffer(self._stored, np.uint8), offset, strides))
        except (TypeError, ValueError) as error:
            raise damaged(path, "it ends before its last plane") from error
        self.dtype = dtype.newbyteorder("=")

    def read(self, region: Region = WHOLE) -> NDArray[Any]:
        return self.voxels[region].astype(self.dtype, copy=False)

    def release(self, keep: Region | None = None) -> None:
        page_out(self._stored)

    def pieces(self) -> Iterator[tuple[Shape, NDArray[Any]]]:
        for piece in super().pieces():
            yield piece
            self.release()


def page_out(stored: mmap.mmap) -> None:
    """Stop counting a mapped file as this process's memory."""
    if sys.platform == "win32":
        # Unlocking pages that are not locked is Windows' way to take them out of the working set.
        start = np.frombuffer(stored, np.uint8).ctypes.data
        ctypes.windll.kernel32.VirtualUnlock(ctypes.c_void_p(start), ctypes.c_size_t(len(stored)))
    else:
        stored.madvise(mmap.MADV_DONTNEED)
