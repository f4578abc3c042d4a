"""OME-Zarr 0.1 to 0.5, at its full resolution, and plain Zarr arrays."""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.arrays import ArrayFrame, StoredArray
from morula.images.axes import UNNAMED, Axes, letters_of
from morula.images.blocks import block_grid
from morula.images.formats.zarr_store import CheckedStore
from morula.images.stored import reading

AXIS_TYPES = {"time": "T", "channel": "C"}
RUN_BYTES = 2**27
"""The most that is read at once of planes that share their chunks."""


class ZarrFrame(ArrayFrame):
    """A frame in a Zarr folder."""

    TRUSTED = False

    @contextmanager
    def images(self) -> Iterator[dict[str, StoredArray]]:
        """bioformats2raw puts each image of the source in a group of its own."""
        node: Any = zarr.open(CheckedStore(self.path), mode="r")
        if _is_image(node):
            yield {"": _image(node)}
            return
        names = [folder.name for folder in self.path.iterdir() if folder.is_dir() and folder.name in node]
        names.sort(key=lambda name: (len(name), name))
        if not (images := {name: _image(node[name]) for name in names if _is_image(node[name])}):
            raise MorulaError(f"{self.path} holds no image at its top. Name the folder of one inside it.")
        yield images

    def planes(self, places: Sequence[tuple[int, int]]) -> Iterator[NDArray[Any]]:
        with reading(self.path), self.images() as images:
            image, axes, position = self.chosen(images)
            array: Any = image.array
            _, height, width = axes.shape
            dtype = array.dtype.newbyteorder("=")
            run = max(1, min(RUN_BYTES // (height * width * dtype.itemsize), axes.size("T", array.chunks)))
            _, channel = self.place(axes.size("T"), axes.size("C"))
            for (_, z), group in itertools.groupby(places, lambda place: (place[0] // run, place[1])):
                times = [time for time, _ in group]
                span = slice(min(times), max(times) + 1)
                index = axes.index(0, channel, position, (slice(z, z + 1), slice(None), slice(None)))
                stored = array[_at_times(axes, index, span)].transpose(axes.order)
                planes = np.asarray(stored, dtype).reshape(-1, height, width)
                yield from (planes[time - span.start] for time in times)

    def fingerprint(self) -> str:
        """A folder's own date does not change with the files in it, so this covers the frame's chunks."""
        with reading(self.path), self.images() as images:
            found = [file.stat() for file in self._chunk_files(*self.chosen(images)) if file.exists()]
        digest = hashlib.sha256(repr([(file.st_size, file.st_mtime_ns) for file in found]).encode())
        return f"{self.path.name} {digest.hexdigest()[:16]} {self.choices()}"

    def _chunk_files(self, image: StoredArray, axes: Axes, position: int) -> Iterator[Path]:
        """The files in which the frame's voxels would be. A chunk of zeros may have no file."""
        array: Any = image.array
        steps = array.shards or array.chunks
        index = axes.index(*self.place(axes.size("T"), axes.size("C")), position)
        if self.flat:
            index = _at_times(axes, index, slice(0, axes.size("T")))
        if axes.sizes != array.shape:
            ends = np.ravel_multi_index([(part.start, part.stop - 1) for part in index], axes.sizes)
            first, last = np.unravel_index(ends, array.shape)[0].tolist()
            index = (slice(first, last + 1), *(slice(0, size) for size in array.shape[1:]))
        block_grid(self.path, [part.stop - part.start for part in index], steps)
        spans = (range(part.start // step, -(-part.stop // step)) for part, step in zip(index, steps, strict=True))
        for place in itertools.product(*spans):
            yield self.path / array.path / array.metadata.encode_chunk_key(place)


def _at_times(axes: Axes, index: tuple[slice, ...], times: slice) -> tuple[slice, ...]:
    return tuple(times if name == "T" else part for name, part in zip(axes.names, index, strict=True))


def _image(node: Any) -> StoredArray:
    ome = _ome(node)
    multiscale = ome.get("multiscales", [{}])[0]
    array = node[multiscale["datasets"][0]["path"]] if multiscale else node
    unstated = "tczyx" if multiscale or array.ndim == 5 else UNNAMED * array.ndim
    # A plain array may be named in Zarr 3's own way, in xarray's, or in an attribute.
    named = getattr(array.metadata, "dimension_names", None) or array.attrs.get("_ARRAY_DIMENSIONS")
    stated = multiscale.get("axes") or named or array.attrs.get("axes") or unstated
    axes = [axis if isinstance(axis, dict) else {"name": axis} for axis in stated]
    letters = "".join(AXIS_TYPES.get(axis.get("type", "")) or letters_of([axis["name"]]) for axis in axes)
    steps = [*multiscale.get("datasets", [{}])[0].get("coordinateTransformations", [])]
    steps += multiscale.get("coordinateTransformations", [])
    scales = [step["scale"] for step in steps if "scale" in step]
    scale = dict(zip(letters, np.prod(scales, axis=0).tolist(), strict=True)) if scales else {}
    units = {letter: axis.get("unit") for letter, axis in zip(letters, axes, strict=True)}
    size = calibration.voxel_size([scale.get(axis) for axis in "ZYX"], [units.get(axis) for axis in "ZYX"])
    pixel = calibration.pixel_size([scale.get(axis) for axis in "YX"], [units.get(axis) for axis in "YX"])
    # A writer that leaves out the unit of z, which it does not know, means the units that it gives.
    meant = "Z" in units and units["Z"] is None
    # The format demands a scale for every axis, and writers put 1 where they know none.
    return StoredArray(
        array,
        letters,
        calibration.unless_placeholder(size),
        pixel if meant else calibration.unless_placeholder(pixel),
        None if scale.get("T") == 1 else calibration.minutes(scale.get("T"), units.get("T")),
        tuple(str(channel.get("label", "")) for channel in ome.get("omero", {}).get("channels", [])),
    )


def is_image(path: Path) -> bool:
    """Whether a Zarr folder is one image, and not a plate or another group of them."""
    with reading(path):
        return _is_image(zarr.open(CheckedStore(path), mode="r"))


def _is_image(node: Any) -> bool:
    return isinstance(node, zarr.Array) or "multiscales" in _ome(node)


def _ome(node: Any) -> Any:
    """A node's OME metadata, which from version 0.5 on is under the key `ome`."""
    return node.attrs.get("ome", node.attrs)
