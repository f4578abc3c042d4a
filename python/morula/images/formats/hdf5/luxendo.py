"""Luxendo Image (`.lux.h5`): one volume in the HDF5 dataset `Data`, and JSON in the dataset `metadata`."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from typing import Any

import h5py
import numpy as np

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.formats.hdf5.datasets import Hdf5Dataset, open_hdf5
from morula.images.limits import MAX_HEADER_BYTES, check_frame
from morula.images.movie import Volume
from morula.images.stored import FileContents, StoredFrame, damaged, reading


class LuxendoFrame(StoredFrame):
    """A frame in a Luxendo file."""

    def contents(self) -> FileContents:
        with reading(self.path), open_hdf5(self.path) as file:
            shape, stated = self._data(file).shape, self._processing_information(file)
            lengths = [stated.get("voxel_size_um", {}).get(side) for side in ("depth", "height", "width")]
            taken = None
            with suppress(LookupError, ValueError):
                taken = datetime.fromisoformat(stated["acquisition"][0]["time_stamps"][0])
            return FileContents(shape, voxel_size=calibration.voxel_size(lengths), taken=taken)

    @contextmanager
    def open(self) -> Iterator[Volume]:
        with ExitStack() as stack:
            with reading(self.path):
                volume = Hdf5Dataset(self._data(stack.enter_context(open_hdf5(self.path)))).volume()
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
            if file["metadata"].nbytes > MAX_HEADER_BYTES:
                raise damaged(self.path, "its metadata has no end")
            text = np.ravel(file["metadata"][()])[0]
        elif beside.is_file():
            text = beside.read_bytes()
        else:
            return {}
        return json.loads(text).get("processingInformation", {})
