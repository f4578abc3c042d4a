"""Luxendo Image (`.lux.h5`): one volume in the HDF5 dataset `Data`, and JSON in the dataset `metadata`."""

import json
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
from morula.images.blocks import KEPT_BYTES
from morula.images.limits import check_frame
from morula.images.mapped import MappedVolume
from morula.images.movie import WHOLE, Region, Volume
from morula.images.stored import Contents, StoredFrame, reading

CACHE_SLOTS = 100_003
"""HDF5's table of kept chunks works best at a prime number, many times that of the chunks."""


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
                file = h5py.File(self.path, "r", locking=False, rdcc_nbytes=KEPT_BYTES, rdcc_nslots=CACHE_SLOTS)
                data = self._data(stack.enter_context(file))
                offset = data.id.get_offset() if data.file == file else None
                volume = MappedVolume(self.path, data.shape, data.dtype, offset) if offset else _Chunks(self.path, data)
            yield volume

    def _data(self, file: h5py.File) -> h5py.Dataset:
        self.place(1, 1)
        if not isinstance(data := file.get("Data"), h5py.Dataset) or data.ndim != 3:
            raise MorulaError(
                f"{self.path} has no stack named Data. If it is an experiment's main file, name one of the folders "
                "in `raw` instead."
            )
        check_frame(self.path, data.shape, data.dtype)
        return data

    def _processing_information(self, file: h5py.File) -> Any:
        beside = self.path.with_name(f"{self.path.name[: -len('.lux.h5')]}.json")
        if "metadata" in file:
            text = np.ravel(file["metadata"][()])[0]
        elif beside.is_file():
            text = beside.read_bytes()
        else:
            return {}
        return json.loads(text).get("processingInformation", {})


class _Chunks(Volume):
    def __init__(self, path: Path, data: h5py.Dataset) -> None:
        self._path, self._data = path, data
        self.shape, self.dtype, self.chunks = data.shape, data.dtype.newbyteorder("="), data.chunks or (1, 1, 1)

    def read(self, region: Region = WHOLE) -> NDArray[Any]:
        with reading(self._path):
            return np.asarray(self._data[region], self.dtype)
