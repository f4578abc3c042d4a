"""Keras weight files, read as numbers alone: no TensorFlow, and nothing in the file is ever run."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError

NORMALISATION_EPSILON = 1e-3
"""Keras's default for batch normalisation."""


class Weights:
    """The convolutions and batch normalisations of a Keras 2 or Keras 3 file, each handed out once, in order."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with h5py.File(path, "r", locking=False) as file:
                self._layers = [arrays for arrays in _read_layers(file) if arrays]
        except FileNotFoundError as error:
            raise MorulaError(f"{path} is missing. On a cluster, keep the model where every worker sees it.") from error
        except (OSError, KeyError, ValueError, TypeError) as error:
            raise MorulaError(
                f"{path} is damaged or is not a Keras weights file. Copy the model's folder again."
            ) from error
        if not all(np.isfinite(array).all() for arrays in self._layers for array in arrays):
            raise MorulaError(f"{path} holds weights that are not numbers: its training failed. Train the model again.")

    def convolution(self, shape: tuple[int, ...], *, normalised: bool = False) -> tuple[NDArray[Any], NDArray[Any]]:
        """The next kernel of a shape, and its bias; with the batch normalisation that follows folded in."""
        # By shape, because Keras stores the layers of parallel branches in an order of its own.
        kernel, *rest = self._take(shape)
        bias = rest[0] if rest else np.zeros(shape[-1], np.float32)
        if not normalised:
            return kernel, bias
        gain, shift, mean, variance = self._take(shape[-1:])
        factor = gain / np.sqrt(variance + NORMALISATION_EPSILON)
        return kernel * factor, (bias - mean) * factor + shift

    def check_all_used(self) -> None:
        """Refuse a file with more layers than the network."""
        if self._layers:
            raise self._mismatch()

    def _take(self, shape: tuple[int, ...]) -> list[NDArray[Any]]:
        for index, arrays in enumerate(self._layers):
            if arrays[0].shape == shape:
                return self._layers.pop(index)
        raise self._mismatch()

    def _mismatch(self) -> MorulaError:
        return MorulaError(f"{self._path} does not fit the network in config.json. Use the two files of one model.")


def _read_layers(file: Any) -> list[list[NDArray[Any]]]:
    """Each layer's arrays; layers of one kind are in the model's order."""
    root = file.get("model_weights", file)
    if "layer_names" in root.attrs:
        groups = [root[name] for name in root.attrs["layer_names"]]
        return [[np.asarray(group[name], np.float32) for name in group.attrs["weight_names"]] for group in groups]
    # Keras 3 numbers the layers of each kind: conv3d, conv3d_1, ... conv3d_10.
    groups = [file["layers"][name]["vars"] for name in sorted(file["layers"], key=lambda name: (len(name), name))]
    return [[np.asarray(group[str(index)], np.float32) for index in range(len(group))] for group in groups]
