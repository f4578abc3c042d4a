"""The tensors of a PyTorch checkpoint, read without PyTorch. Nothing that the file names is imported or called."""

import pickle
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError

STORAGES = {"FloatStorage": "<f4", "DoubleStorage": "<f8", "HalfStorage": "<f2", "LongStorage": "<i8"}
MOST_BYTES = 2**30
"""The most that a checkpoint may unpack to. A ResNet-18 with its optimiser's state has 135 MB."""


def read_state(path: Path) -> dict[str, NDArray[Any]]:
    """The network's own tensors by name, of a Lightning checkpoint or a bare state dictionary."""
    if not path.is_file():
        raise MorulaError(f"{path} is not a file. Give the checkpoint, whose name ends in .ckpt.")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MOST_BYTES:
                raise MorulaError(f"{path} unpacks to over 1 GB, so it is not a ResNet-18. Check the file's name.")
            (name,) = (name for name in archive.namelist() if name.endswith("/data.pkl"))
            content = _Reader(archive, name).load()
            state = content.get("state_dict", content)
            return {str(key): value.read(archive) for key, value in state.items() if isinstance(value, _Tensor)}
    except (
        *(zipfile.BadZipFile, zlib.error, pickle.UnpicklingError, EOFError),
        *(ValueError, LookupError, TypeError, AttributeError),
    ) as error:
        raise MorulaError(
            f"{path} is damaged or is not a PyTorch checkpoint. Download the .ckpt file again."
        ) from error


class _Ignored(dict[Any, Any]):
    """Stands for every class and function that the file names, and keeps only what is put in as into a dictionary."""

    def __init__(self, *_: Any) -> None:
        pass

    def __setstate__(self, _: Any) -> None:
        pass

    def extend(self, _: Any) -> None:
        pass


class _Tensor:
    """Where a tensor's numbers are."""

    def __init__(self, storage: tuple[str, str], offset: int, shape: tuple[int, ...], strides: Any, *_: Any) -> None:
        self._storage, self._offset, self._shape, self._strides = storage, offset, shape, strides

    def read(self, archive: zipfile.ZipFile) -> NDArray[Any]:
        """The tensor as an array. NumPy refuses one that reaches outside the stored numbers, unless there are none."""
        kind, name = self._storage
        dtype = np.dtype(STORAGES[kind])
        strides = [step * dtype.itemsize for step in self._strides]
        if not (stored := archive.read(name)) and all(self._shape):
            raise ValueError(f"{name} is empty")
        return np.ndarray(self._shape, dtype, stored, self._offset * dtype.itemsize, strides)


class _Reader(pickle.Unpickler):
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        super().__init__(archive.open(name))
        self._folder = name.removesuffix(".pkl")

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *arguments: _Tensor(*arguments)
        return name if module == "torch" and name.endswith("Storage") else type("Ignored", (_Ignored,), {})

    def persistent_load(self, identity: Any) -> tuple[str, str]:
        _, kind, key, *_ = identity
        return kind, f"{self._folder}/{key}"
