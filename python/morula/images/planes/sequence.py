"""Planes that are read only when asked for, and their calibration."""

import hashlib
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.calibration import same_size
from morula.images.files import NIFTI_ENDINGS, ending_of
from morula.images.movie import PixelSize, VoxelSize
from morula.images.stored import StoredFrame


@dataclass(frozen=True)
class PlanesSource:
    """What opens the same planes again."""

    path: str
    """A file, or the pattern of a folder's pictures."""
    channel: int | str | None = None
    position: int | None = None
    """The microscope's position, from 0, in a file that holds several."""
    other_planes: tuple[str, ...] = ()
    """The paths of the same movie in other focal planes, from the folder of `path`, so that all can move together."""


@dataclass(frozen=True)
class Planes:
    """A movie's frames or a scan's slices, indexed from 0. It holds no open file, and its arrays may be read-only."""

    name: str
    source: PlanesSource
    numbers: tuple[int, ...]
    """The planes' numbers as the file names have them; from 0 inside one file."""
    shape: tuple[int, int]
    pixel_size: PixelSize | None
    step: float | None
    """Micrometres from one place to the next."""
    interval: float | None
    """Minutes from one place to the next."""
    file_notes: tuple[str, ...]
    files: tuple[StoredFrame, ...]
    """One for each plane, or one for all."""
    depth: int | None
    """The focal plane that is read at each time; None where the planes are one file's depths."""
    depths: int
    """How many focal planes its own files have at each time."""
    is_colour: bool
    """Whether the files are."""
    colour: bool
    """Whether planes are given as (y, x, 3)."""

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should be told by a command that reads no other focal plane."""
        count = self.depths * (1 + len(self.source.other_planes))
        return (*self.file_notes, *[f"Of {count} focal planes the middle one was read."] * (count > 1))

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return next(self._stored(self.files[0], [self._place(0)])).dtype

    @cached_property
    def places(self) -> tuple[int, ...]:
        """The planes' places on the regular grid of the numbers: 0, 1 and 3 for the numbers 1, 4 and 10."""
        stride = stride_of(self.numbers)
        return tuple((number - self.numbers[0]) // stride for number in self.numbers)

    @property
    def voxel_size(self) -> VoxelSize | None:
        return (self.step, *self.pixel_size) if self.step and self.pixel_size else None

    @property
    def pixel_um(self) -> float | None:
        """The side of a pixel, where the files state square ones."""
        size = self.pixel_size
        return size[1] if size and same_size(size, size[::-1]) else None

    @property
    def nifti(self) -> Path | None:
        """The file, if it is a NIfTI scan."""
        return self.files[0].path if ending_of(self.files[0].path, NIFTI_ENDINGS) in NIFTI_ENDINGS else None

    @property
    def affine(self) -> NDArray[np.float64] | None:
        """The matrix from (x, y, z, 1) in voxels to the scanner's space, if a NIfTI file states it."""
        if self.nifti is None:
            return None
        from morula.images.formats.nifti import read_header

        header = read_header(self.nifti)
        return np.asarray(header.get_best_affine()) if header["sform_code"] or header["qform_code"] else None

    @property
    def mask_ending(self) -> str:
        """The format in which a mask lies on these planes in other programs."""
        return ".nii.gz" if self.nifti else ".tif"

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: int) -> NDArray[Any]:
        (plane,) = self.stream([index])
        return plane

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return self.stream(range(len(self)))

    def stream(self, indices: Iterable[int]) -> Iterator[NDArray[Any]]:
        """Planes in any order. A video is fastest in rising order."""
        wanted = [range(len(self))[index] for index in indices]
        for at, group in itertools.groupby(wanted, lambda index: index if len(self.files) > 1 else 0):
            file = self.files[at]
            for plane in self._stored(file, [self._place(index) for index in group]):
                if plane.shape[:2] != self.shape or (at and plane.dtype != self.dtype):
                    raise MorulaError(
                        f"{file.path} has {plane.shape[1]} x {plane.shape[0]} pixels of {plane.dtype}, and the first "
                        f"plane {self.shape[1]} x {self.shape[0]} of {self.dtype}. Export them all alike."
                    )
                yield plane

    def read(self, indices: Iterable[int] | None = None) -> NDArray[Any]:
        """Some planes, or all, as one array."""
        wanted = range(len(self)) if indices is None else list(indices)
        planes = np.empty((len(wanted), *self.shape, *([3] if self.colour else [])), self.dtype)
        for at, plane in enumerate(self.stream(wanted)):
            planes[at] = plane
        return planes

    def fingerprint(self) -> str:
        """Text that changes when the stored planes do."""
        return hashlib.sha256(ascii([file.fingerprint() for file in self.files]).encode()).hexdigest()[:32]

    def _place(self, index: int) -> tuple[int, int]:
        """A plane's time and depth in its file."""
        if self.depth is None:
            return 0, index
        return (0 if len(self.files) > 1 else index), self.depth

    def _stored(self, file: StoredFrame, places: list[tuple[int, int]]) -> Iterator[NDArray[Any]]:
        if self.is_colour and self.colour:
            yield from (np.stack(colours, axis=-1) for colours in file.colours(places))
            return
        for plane in file.greys(places) if self.is_colour else file.planes(places):
            grey = plane * np.uint8(255) if plane.dtype == bool else plane
            yield np.stack([grey] * 3, axis=-1) if self.colour else grey


def stride_of(numbers: tuple[int, ...]) -> int:
    """The step of the regular grid on which the numbers lie."""
    return int(np.gcd.reduce(np.diff(numbers))) or 1
