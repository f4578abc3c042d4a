"""Frames in a file that holds arrays, whose axes may come in any order."""

import itertools
import math
import threading
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.axes import Axes, name_axes
from morula.images.blocks import BlockVolume
from morula.images.limits import check_counts, check_frame
from morula.images.mapped import MappedVolume
from morula.images.movie import PixelSize, Shape, Volume, VoxelSize
from morula.images.stored import FileContents, StoredFrame, numbered, reading
from morula.mentions import option


class Array(Protocol):
    """An array that is read a chunk at a time, with a slice for each axis."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def chunks(self) -> tuple[int, ...]: ...
    def __getitem__(self, index: tuple[slice, ...], /) -> NDArray[Any]: ...


@dataclass(frozen=True)
class Raw:
    """An array that lies uncompressed in a file, from the byte `offset` on."""

    path: Path
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    is_fortran: bool = False


class Paged:
    """An array whose last `page_axes` axes are read whole, by a function of the page's number."""

    def __init__(
        self, shape: Sequence[int], dtype: np.dtype[Any], page_axes: int, read: Callable[[int], NDArray[Any]]
    ) -> None:
        self.shape, self.dtype, self._read = tuple(shape), dtype, read
        self._leading = len(shape) - page_axes
        self.chunks = (1,) * self._leading + self.shape[self._leading :]
        self._one_reader = threading.Lock()

    def __getitem__(self, index: tuple[slice, ...], /) -> NDArray[Any]:
        spans = [range(*part.indices(size)) for part, size in zip(index, self.shape, strict=True)]
        parts = []
        for place in itertools.product(*spans[: self._leading]):
            with self._one_reader:
                page = self._read(int(np.ravel_multi_index(place, self.shape[: self._leading])) if place else 0)
            parts.append(page.reshape(self.shape[self._leading :])[index[self._leading :]])
        return np.stack(parts).reshape([len(span) for span in spans])


@dataclass(frozen=True)
class StoredArray:
    """One array of a file, and what the file says about it."""

    array: Array | Raw
    letters: str
    voxel_size: VoxelSize | None = None
    pixel_size: PixelSize | None = None
    interval: float | None = None
    channels: tuple[str, ...] = ()


class ArrayFrame(StoredFrame):
    """A frame in a file of arrays. Each array is a position, or several if it has an axis of them."""

    TAKES_AXES = True

    @abstractmethod
    def images(self) -> AbstractContextManager[Mapping[str, StoredArray]]:
        """Open the file's arrays, by name."""

    def positions(self) -> tuple[str, ...]:
        with reading(self.path), self.images() as images:
            places = self._places(images)
        return tuple(places) if len(places) > 1 else ()

    def contents(self) -> FileContents:
        with reading(self.path), self.images() as images:
            image, axes, _ = self.chosen(images)
        count = axes.size("C")
        return FileContents(
            axes.shape,
            axes.size("T"),
            image.channels if len(image.channels) == count else ("",) * count,
            image.voxel_size,
            image.interval,
            (axes.note,) if axes.note else (),
            pixel_size=image.pixel_size,
            axes=str(axes),
        )

    @contextmanager
    def open(self) -> Iterator[Volume]:
        with ExitStack() as stack:
            with reading(self.path):
                image, axes, position = self.chosen(stack.enter_context(self.images()))
                volume = self.volume(image, axes, (*self.place(axes.size("T"), axes.size("C")), position))
            yield volume

    def volume(self, image: StoredArray, axes: Axes, place: tuple[int, int, int]) -> Volume:
        """Open the frame at a time, channel and position of an array."""
        return array_volume(self.path, image.array, axes, place)

    def chosen(self, images: Mapping[str, StoredArray]) -> tuple[StoredArray, Axes, int]:
        """Return this frame's array, its axes, and the frame's position in it."""
        places = list(self._places(images).values())
        image, position = places[self.position_among(len(places))]
        axes = self._axes(image)
        check_frame(self.path, axes.shape, image.array.dtype)
        return image, axes, position

    def _axes(self, image: StoredArray) -> Axes:
        return name_axes(self, image.letters, image.array.shape)

    def _places(self, images: Mapping[str, StoredArray]) -> dict[str, tuple[StoredArray, int]]:
        places: dict[str, tuple[StoredArray, int]] = {}
        for name, image in images.items():
            # Of several arrays one may be no movie at all, which must not keep the others from being read.
            count = (self._axes(image) if len(images) == 1 else Axes(image.letters, image.array.shape)).size("P")
            check_counts(self.path, 1, 1, len(places) + count)
            for at, tile in enumerate(numbered(count) or [""]):
                places[f"{name} {tile}".strip()] = image, at
        if not places:
            raise MorulaError(f"{self.path} holds no image. Name the file of the movie itself.")
        return places


def array_volume(path: Path, array: Array | Raw, axes: Axes, place: tuple[int, int, int]) -> Volume:
    """Open the frame at a time, channel and position. The user's `axes` may divide the array's planes anew."""
    if isinstance(array, Raw):
        return _mapped(array, axes, place)
    return _ArrayBlocks(path, array if axes.sizes == array.shape else _divided(array, axes), axes, place)


def plane_volume(path: Path, shape: Shape, dtype: np.dtype[Any], read: Callable[[int], NDArray[Any]]) -> Volume:
    """Open a frame whose planes are read one at a time, by their depth."""
    return _ArrayBlocks(path, Paged(shape, dtype, 2, read), Axes("ZYX", shape), (0, 0, 0))


def _mapped(array: Raw, axes: Axes, place: tuple[int, int, int]) -> Volume:
    sizes = axes.sizes
    if array.is_fortran and sizes != array.shape:
        raise MorulaError(
            f"{array.path} is not stored plane by plane. Give {option('axes')} one letter for each of its axes."
        )
    faster = [sizes[:at] if array.is_fortran else sizes[at + 1 :] for at in range(len(sizes))]
    strides = [math.prod(each) * array.dtype.itemsize for each in faster]
    start = sum(part.start * stride for part, stride in zip(axes.index(*place), strides, strict=True))
    z, y, x = (axes.size(name, strides) for name in "ZYX")
    return MappedVolume(array.path, axes.shape, array.dtype, array.offset + start, (z, y, x))


def _divided(array: Array, axes: Axes) -> Array:
    page_axes = len(axes.names) - min(axes.names.index("Y"), axes.names.index("X"))
    planes = math.prod(axes.sizes[:-page_axes])
    leading = next(array.shape[:at] for at in range(len(array.shape)) if math.prod(array.shape[:at]) == planes)

    def read(number: int) -> NDArray[Any]:
        place = [slice(int(at), int(at) + 1) for at in np.unravel_index(number, leading)]
        return array[(*place, *(slice(0, size) for size in array.shape[len(leading) :]))]

    return Paged(axes.sizes, array.dtype, page_axes, read)


class _ArrayBlocks(BlockVolume):
    def __init__(self, path: Path, array: Array, axes: Axes, place: tuple[int, int, int]) -> None:
        z, y, x = (axes.size(name, array.chunks) for name in "ZYX")
        super().__init__(path, axes.shape, array.dtype, (z, y, x))
        self._array, self._axes, self._place = array, axes, place

    def decode(self, block: Shape) -> NDArray[Any]:
        extent = self.extent(block)
        z, y, x = (slice(start, start + size) for start, size in zip(block, extent, strict=True))
        stored = self._array[self._axes.index(*self._place, (z, y, x))]
        return np.asarray(stored.transpose(self._axes.order), self.dtype).reshape(extent)
