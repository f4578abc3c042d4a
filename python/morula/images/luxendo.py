"""Luxendo Image (`.lux.h5`): one volume in the HDF5 dataset `Data`, and JSON in the dataset `metadata`."""

import json
import math
import mmap
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.blocks import BlockVolume
from morula.images.expansion import SPARE_BYTES, expands_past
from morula.images.limits import MAX_HEADER_BYTES, check_frame
from morula.images.mapped import MappedVolume, page_out
from morula.images.movie import Region, Shape, Volume
from morula.images.stored import Contents, StoredFrame, damaged, reading


class LuxendoFrame(StoredFrame):
    """A frame in a Luxendo file."""

    def contents(self) -> Contents:
        with reading(self.path), h5py.File(self.path, "r", locking=False) as file:
            shape, stated = self._data(file).shape, self._processing_information(file)
            lengths = [stated.get("voxel_size_um", {}).get(side) for side in ("depth", "height", "width")]
            taken = None
            with suppress(LookupError, ValueError):
                taken = datetime.fromisoformat(stated["acquisition"][0]["time_stamps"][0])
            return Contents(shape, voxel_size=calibration.voxel_size(lengths), taken=taken)

    @contextmanager
    def open(self) -> Iterator[Volume]:
        with ExitStack() as stack:
            with reading(self.path):
                # Network drives often refuse HDF5's file locks, and nothing is written here.
                data = self._data(stack.enter_context(h5py.File(self.path, "r", locking=False)))
                # The dataset may be a link into another file.
                holder, offset = Path(data.file.filename), data.id.get_offset()
                volume = MappedVolume(holder, data.shape, data.dtype, offset) if offset else _Chunks(holder, data)
            yield volume

    def _data(self, file: h5py.File) -> h5py.Dataset:
        self.place(1, 1)
        if not isinstance(data := file.get("Data"), h5py.Dataset) or data.ndim != 3:
            raise MorulaError(
                f"{self.path} has no stack named Data. If it is an experiment's main file, name one of the folders "
                "in `raw` instead."
            )
        if data.external:
            raise MorulaError(f"{self.path} takes its voxels from a file outside HDF5. Export it with them inside.")
        check_frame(self.path, data.shape, data.dtype)
        return data

    def _processing_information(self, file: h5py.File) -> Any:
        beside = self.path.with_name(f"{self.path.name[: -len('.lux.h5')]}.json")
        if "metadata" in file:
            if file["metadata"].nbytes > MAX_HEADER_BYTES:
                raise damaged(self.path, "its metadata has no end")
            text = np.ravel(file["metadata"][()])[0]
        elif beside.is_file():
            text = beside.read_bytes()
        else:
            return {}
        return json.loads(text).get("processingInformation", {})


class _Chunks(BlockVolume):
    """The microscope writes its chunks uncompressed, so they are mapped and copied only into what is read."""

    def __init__(self, path: Path, data: h5py.Dataset) -> None:
        super().__init__(path, data.shape, data.dtype, data.chunks or (1, *data.shape[1:]))
        self._data = data
        self._spans: dict[Shape, tuple[int, int]] = {}
        self._is_plain = not data.id.get_create_plist().get_nfilters()
        if data.chunks:
            data.id.chunk_iter(lambda chunk: self._spans.update({chunk.chunk_offset: (chunk.byte_offset, chunk.size)}))
        with path.open("rb") as file:
            self._stored = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def release(self, keep: Region | None = None) -> None:
        super().release(keep)
        page_out(self._stored)

    def decode(self, block: Shape) -> NDArray[Any]:
        extent = self.extent(block)
        start, size = self._spans.get(block, (0, 0))
        if not (size and self._is_plain):
            if expands_past(
                self._stored[start : start + size], math.prod(self.chunks) * self.dtype.itemsize + SPARE_BYTES
            ):
                raise damaged(self.path, "a chunk expands past its size")
            return np.asarray(self._data[tuple(map(slice, block, np.add(block, extent)))], self.dtype)
        chunk = np.frombuffer(self._stored, self._data.dtype, math.prod(self.chunks), start)
        return chunk.reshape(self.chunks)[tuple(map(slice, extent))].astype(self.dtype, copy=False)
