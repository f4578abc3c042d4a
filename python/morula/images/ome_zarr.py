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
from morula.images.axes import name_axes, size_of
from morula.images.blocks import BlockVolume, block_grid
from morula.images.limits import check_frame
from morula.images.movie import Shape, Volume
from morula.images.stored import Contents, StoredFrame, reading
from morula.images.zarr_store import CheckedStore

AXIS_TYPES = {"time": "T", "channel": "C"}
RUN_BYTES = 2**27
"""The most that is read at once of planes that share their chunks."""


class ZarrFrame(StoredFrame):
    """A frame in a Zarr folder."""

    def contents(self) -> Contents:
        with reading(self.path):
            return _Image(self).contents()

    @contextmanager
    def open(self) -> Iterator[Volume]:
        with reading(self.path):
            volume = _Chunks(self.path, _Image(self))
        yield volume

    def planes(self, places: Sequence[tuple[int, int]]) -> Iterator[NDArray[Any]]:
        with reading(self.path):
            image = _Image(self)
            _, height, width = image.shape
            dtype = image.array.dtype.newbyteorder("=")
            most = RUN_BYTES // (height * width * dtype.itemsize)
            run = max(1, min(most, size_of("T", image.axes, image.array.chunks)))
            for (_, z), group in itertools.groupby(places, lambda place: (place[0] // run, place[1])):
                times = [time for time, _ in group]
                span = slice(min(times), max(times) + 1)
                stored = image.array[image.selection(slice(z, z + 1), slice(None), slice(None), span)]
                planes = np.asarray(stored, dtype).reshape(-1, height, width)
                yield from (planes[time - span.start] for time in times)

    def fingerprint(self) -> str:
        """A folder's own date does not change with the files in it, so this covers the frame's chunks."""
        with reading(self.path):
            found = [file.stat() for file in _Image(self).chunk_files() if file.exists()]
        digest = hashlib.sha256(repr([(file.st_size, file.st_mtime_ns) for file in found]).encode())
        return f"{self.path.name} {digest.hexdigest()[:16]} {self.time} {self.channel}"


class _Image:
    def __init__(self, frame: ZarrFrame) -> None:
        self.frame = frame
        node = _only_image(frame.path, zarr.open(CheckedStore(frame.path), mode="r"))
        self.ome = _ome(node)
        self.multiscale = self.ome.get("multiscales", [{}])[0]
        self.array: Any = node[self.multiscale["datasets"][0]["path"]] if self.multiscale else node
        unstated = "tczyx" if self.multiscale or self.array.ndim == 5 else "?" * self.array.ndim
        self.stated: list[dict[str, Any]] = [
            {"name": axis} if isinstance(axis, str) else axis for axis in self.multiscale.get("axes", unstated)
        ]
        letters = "".join(AXIS_TYPES.get(axis.get("type", ""), axis["name"][:1].upper()) for axis in self.stated)
        if self.array.ndim < 2 or {"X", "Y"} & set(letters[:-2]):
            raise MorulaError(f"{frame.path} does not end in the axes y and x. Export it in the order t, c, z, y, x.")
        self.letters, sizes = letters, self.array.shape[:-2]
        self.axes, self.note = name_axes(
            frame.path,
            letters[:-2],
            sizes,
            one_frame=frame.time is None,
            one_channel=frame.channel is None,
            flat=frame.flat,
        )
        self.times, self.channels, planes = (size_of(name, self.axes, sizes) for name in "TCZ")
        self.shape: Shape = (planes, self.array.shape[-2], self.array.shape[-1])
        check_frame(frame.path, self.shape, self.array.dtype)

    def contents(self) -> Contents:
        steps = [*self.multiscale.get("datasets", [{}])[0].get("coordinateTransformations", [])]
        steps += self.multiscale.get("coordinateTransformations", [])
        scales = [step["scale"] for step in steps if "scale" in step]
        scale = dict(zip(self.letters, np.prod(scales, axis=0).tolist(), strict=True)) if scales else {}
        units = {letter: axis.get("unit") for letter, axis in zip(self.letters, self.stated, strict=True)}
        names = tuple(str(channel.get("label", "")) for channel in self.ome.get("omero", {}).get("channels", []))
        size = calibration.voxel_size([scale.get(axis) for axis in "ZYX"], [units.get(axis) for axis in "ZYX"])
        pixel = calibration.pixel_size([scale.get(axis) for axis in "YX"], [units.get(axis) for axis in "YX"])
        # A writer that leaves out the unit of z, which it does not know, means the units that it gives.
        meant = "Z" in units and units["Z"] is None
        return Contents(
            self.shape,
            self.times,
            names if len(names) == self.channels else ("",) * self.channels,
            # The format demands a scale for every axis, and writers put 1 where they know none.
            calibration.unless_placeholder(size),
            None if scale.get("T") == 1 else calibration.minutes(scale.get("T"), units.get("T")),
            (self.note,) if self.note else (),
            pixel_size=pixel if meant else calibration.unless_placeholder(pixel),
        )

    def selection(self, z: slice, y: slice, x: slice, times: slice | None = None) -> tuple[slice, ...]:
        """A region of the frame, or of other times, along all the array's axes."""
        time, channel = self.frame.place(self.times, self.channels)
        leading = {"T": times or slice(time, time + 1), "C": slice(channel, channel + 1), "Z": z, "1": slice(0, 1)}
        return (*(leading[name] for name in self.axes), y, x)

    def chunk_files(self) -> Iterator[Path]:
        """Where the frame's voxels would be. A chunk of zeros may have no file."""
        steps = self.array.shards or self.array.chunks
        block_grid(self.frame.path, self.shape, (size_of("Z", self.axes, steps), *steps[-2:]))
        z, y, x = (slice(0, size) for size in self.shape)
        spans = zip(self.selection(z, y, x, slice(0, self.times) if self.frame.flat else None), steps, strict=True)
        for place in itertools.product(*(range(span.start // step, -(-span.stop // step)) for span, step in spans)):
            yield self.frame.path / self.array.path / self.array.metadata.encode_chunk_key(place)


class _Chunks(BlockVolume):
    def __init__(self, path: Path, image: _Image) -> None:
        steps = image.array.chunks
        super().__init__(path, image.shape, image.array.dtype, (size_of("Z", image.axes, steps), steps[-2], steps[-1]))
        self._image = image

    def decode(self, block: Shape) -> NDArray[Any]:
        extent = self.extent(block)
        z, y, x = (slice(start, start + size) for start, size in zip(block, extent, strict=True))
        return np.asarray(self._image.array[self._image.selection(z, y, x)], self.dtype).reshape(extent)


def is_image(path: Path) -> bool:
    """Whether a Zarr folder is one image, and not a plate or another group of them."""
    with reading(path):
        return _is_image(zarr.open(CheckedStore(path), mode="r"))


def _is_image(node: Any) -> bool:
    return isinstance(node, zarr.Array) or "multiscales" in _ome(node)


def _ome(node: Any) -> Any:
    """From version 0.5 on, the metadata is under the key `ome`."""
    return node.attrs.get("ome", node.attrs)


def _only_image(path: Path, node: Any) -> Any:
    """bioformats2raw puts each image of the source in a group of its own."""
    if _is_image(node):
        return node
    inside = [node[folder.name] for folder in sorted(path.iterdir()) if folder.is_dir() and folder.name in node]
    images = [each for each in inside if _is_image(each)]
    if len(images) != 1:
        example = f', such as "{path / images[0].path}"' if images else ""
        raise MorulaError(f"{path} holds {len(images)} images at its top. Name the folder of one inside it{example}.")
    return images[0]
