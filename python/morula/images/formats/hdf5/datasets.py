"""A dataset of an HDF5 file, read within the limits."""

import math
import mmap
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from h5py._objects import phil
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.blocks import BlockVolume
from morula.images.expansion import SPARE_BYTES, expands_past
from morula.images.limits import check_block
from morula.images.mapped import MappedVolume, page_out
from morula.images.movie import Region, Shape, Volume
from morula.images.stored import damaged

LZ4, SHUFFLE = 32004, h5py.h5z.FILTER_SHUFFLE
"""Imaris compresses with LZ4, which h5py itself cannot decode."""


def open_hdf5(path: Path) -> h5py.File:
    """Open a file without HDF5's lock, which network drives often refuse. Nothing is written here."""
    return h5py.File(path, "r", locking=False)


def text_of(value: Any) -> str:
    """Return an attribute as text. Imaris stores it as an array of single bytes."""
    parts = np.ravel(value).tolist()
    return "".join(part.decode(errors="replace") if isinstance(part, bytes) else str(part) for part in parts).strip(
        "\0"
    )


class Hdf5Dataset:
    """An array that may be read as a smaller `shape` than is stored, or as another type of the same width."""

    def __init__(self, data: h5py.Dataset, shape: Sequence[int] | None = None, dtype: str | None = None) -> None:
        self.data, self.path = data, Path(data.file.filename)  # The dataset may be a link into another file.
        if data.external:
            raise MorulaError(f"{self.path} takes its voxels from a file outside HDF5. Export it with them inside.")
        self.shape: tuple[int, ...] = tuple(shape or data.shape)
        self.dtype: np.dtype[Any] = np.dtype(dtype or data.dtype)
        self.chunks: tuple[int, ...] = data.chunks or (1,) * (data.ndim - 2) + data.shape[-2:]
        settings = data.id.get_create_plist()
        self.filters = [settings.get_filter(at)[0] for at in range(settings.get_nfilters())]
        if set(self.filters) - {LZ4} - set(filter(h5py.h5z.filter_avail, self.filters)):
            raise MorulaError(f"{self.path} has a compression that Morula lacks. Save it with gzip, LZ4 or none.")
        if any(np.greater(self.shape, data.shape)):
            raise damaged(self.path, f"{data.name} is smaller than its header says")

    def __getitem__(self, index: tuple[slice, ...], /) -> NDArray[Any]:
        if not self.filters:
            return np.asarray(self.data[index], self.dtype)
        check_block(self.path, math.prod(self.chunks) * self.dtype.itemsize)
        voxels = np.empty([part.stop - part.start for part in index], self.dtype)
        for piece in self.data.iter_chunks(index):
            within = (slice(a.start - b.start, a.stop - b.start) for a, b in zip(piece, index, strict=True))
            voxels[tuple(within)] = self._decoded(piece)
        return voxels

    def _decoded(self, piece: tuple[slice, ...]) -> NDArray[Any]:
        corner = tuple(int(part.start // step * step) for part, step in zip(piece, self.chunks, strict=True))
        size, skipped, stored = math.prod(self.chunks) * self.dtype.itemsize, 0, b""
        # HDF5 crashes if two threads enter it, and this call alone does not take h5py's lock by itself.
        with phil, suppress(OSError, RuntimeError):  # A chunk that was never written holds the dataset's fill value.
            skipped, stored = self.data.id.read_direct_chunk(corner)
        if not (stored and LZ4 in self.filters):
            if expands_past(stored, size + SPARE_BYTES):
                raise damaged(self.path, "a chunk expands past its size")
            return np.asarray(self.data[piece])
        from imagecodecs import lz4h5_decode

        used = [code for at, code in enumerate(self.filters) if not skipped >> at & 1]
        plain = np.frombuffer(lz4h5_decode(stored, out=size) if LZ4 in used else stored, np.uint8)
        if SHUFFLE in used:
            plain = plain.reshape(self.dtype.itemsize, -1).T.ravel()
        within = (slice(part.start - start, part.stop - start) for part, start in zip(piece, corner, strict=True))
        return np.asarray(plain.view(self.data.dtype).reshape(self.chunks)[tuple(within)])

    def volume(self) -> Volume:
        """Open a dataset whose axes are z, y and x."""
        (z, y, x), (_, height, width), item = self.shape, self.data.shape, self.dtype.itemsize
        if offset := self.data.id.get_offset():
            dtype = self.dtype.newbyteorder(self.data.dtype.byteorder)
            return MappedVolume(self.path, (z, y, x), dtype, offset, (height * width * item, width * item, item))
        return _Chunks(self)


class _Chunks(BlockVolume):
    """A microscope writes its chunks uncompressed, so they are mapped and copied only into what is read."""

    def __init__(self, dataset: Hdf5Dataset) -> None:
        (z, y, x), (deep, high, wide) = dataset.shape, dataset.chunks
        super().__init__(dataset.path, (z, y, x), dataset.dtype, (deep, high, wide))
        self._dataset = dataset
        self._starts: dict[Shape, int] = {}
        if dataset.data.chunks and not dataset.filters:
            dataset.data.id.chunk_iter(lambda chunk: self._starts.update({chunk.chunk_offset: chunk.byte_offset}))
        with self.path.open("rb") as file:
            self._stored = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def release(self, keep: Region | None = None) -> None:
        super().release(keep)
        page_out(self._stored)

    def decode(self, block: Shape) -> NDArray[Any]:
        extent = self.extent(block)
        if block not in self._starts:
            return np.asarray(self._dataset[tuple(map(slice, block, np.add(block, extent).tolist()))], self.dtype)
        chunk = np.frombuffer(self._stored, self._dataset.data.dtype, math.prod(self.chunks), self._starts[block])
        return chunk.reshape(self.chunks)[tuple(map(slice, extent))].astype(self.dtype, copy=False)
