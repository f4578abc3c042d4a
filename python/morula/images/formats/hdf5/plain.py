"""The datasets of any HDF5 file: ilastik's exports, older Luxendo frames, and what scripts save."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import h5py
import numpy as np

from morula.images import calibration
from morula.images.arrays import ArrayFrame, Raw, StoredArray
from morula.images.axes import UNNAMED, Axes, letters_of
from morula.images.formats.hdf5.datasets import Hdf5Dataset, open_hdf5, text_of
from morula.images.movie import Volume


class Hdf5Frame(ArrayFrame):
    """A frame in an HDF5 file. Each dataset of three or more axes is a position."""

    @contextmanager
    def images(self) -> Iterator[dict[str, StoredArray]]:
        with open_hdf5(self.path) as file:
            # Beside Luxendo's `Data` are its reduced copies.
            names = ["Data"] if isinstance(file.get("Data"), h5py.Dataset) else []
            if not names:
                file.visit(names.append)
            datasets = {name: data for name in names if isinstance(data := file[name], h5py.Dataset)}
            stacks = {name: data for name, data in datasets.items() if data.ndim > 2 and data.dtype.kind in "buif"}
            yield {name: _image(data) for name, data in stacks.items()}

    def volume(self, image: StoredArray, axes: Axes, place: tuple[int, int, int]) -> Volume:
        if isinstance(image.array, Hdf5Dataset) and axes.names == "ZYX" and axes.sizes == image.array.shape:
            return image.array.volume()
        return super().volume(image, axes, place)


def _image(data: h5py.Dataset) -> StoredArray:
    if "axistags" in data.attrs:
        names = [axis["key"] for axis in json.loads(text_of(data.attrs["axistags"]))["axes"]]
    elif "axes" in data.attrs and np.size(stated := data.attrs["axes"]):
        names = list(text_of(stated)) if np.size(stated) == 1 else [text_of(name) for name in stated]
    else:
        names = [axis.label for axis in data.dims]
    lengths = np.ravel(data.attrs.get("element_size_um", [])).tolist()
    dataset, offset = Hdf5Dataset(data), data.id.get_offset()
    return StoredArray(
        Raw(dataset.path, offset, data.shape, data.dtype) if offset else dataset,
        letters_of(names) if len(names) == data.ndim else UNNAMED * data.ndim,
        calibration.unless_placeholder(calibration.voxel_size(lengths)) if len(lengths) == 3 else None,
    )
