"""A movie: numbered frames that are read only when asked for, and their calibration."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, int, int]
VoxelSize = tuple[float, float, float]
"""Micrometres along z, y and x."""
PixelSize = tuple[float, float]
"""Micrometres along y and x."""
Region = tuple[slice, slice, slice]
"""A box along z, y and x: inside the volume, without steps."""

WHOLE: Region = (slice(None), slice(None), slice(None))


class Volume(ABC):
    """An open frame, with axes (z, y, x)."""

    shape: Shape
    dtype: np.dtype[Any]
    chunks: Shape
    """The smallest block that must be decoded to read one voxel; (1, 1, 1) where nothing is decoded."""
    zero: int = 0
    """The stored value that the file says stands for 0."""

    @abstractmethod
    def read(self, region: Region = WHOLE) -> NDArray[Any]:
        """The voxels of a region, in native byte order. The array may be a read-only view of the file."""

    def release(self, keep: Region | None = None) -> None:  # noqa: B027
        """Give back the memory of the mapped file, and of the decoded blocks outside `keep`. Reads stay valid."""

    def stored_sizes(self) -> NDArray[np.int64] | None:
        """Each block's compressed bytes, in an array shaped like the grid of blocks; None where that is unknown."""
        return None

    def pieces(self) -> Iterator[tuple[Shape, NDArray[Any]]]:
        """Boxes that hold every voxel that is not 0, each after its first voxel's place. They do not overlap."""
        for z in range(0, self.shape[0], self.chunks[0]):
            yield (z, 0, 0), self.read((slice(z, min(z + self.chunks[0], self.shape[0])), slice(None), slice(None)))


class ArrayVolume(Volume):
    """A volume in memory."""

    def __init__(self, voxels: NDArray[Any]) -> None:
        self.voxels = voxels
        self.shape = (voxels.shape[0], voxels.shape[1], voxels.shape[2])
        self.dtype = voxels.dtype
        self.chunks = (1, 1, 1)

    def read(self, region: Region = WHOLE) -> NDArray[Any]:
        return self.voxels[region]


@dataclass(frozen=True)
class Frame(ABC):
    """Where one frame is stored. It holds no open file, so it can be sent to another process."""

    path: Path

    @abstractmethod
    def open(self) -> AbstractContextManager[Volume]:
        """Open the frame. A damaged file raises `MorulaError`, here or when its voxels are read."""

    def read(self, region: Region = WHOLE) -> NDArray[Any]:
        """The voxels of one region."""
        with self.open() as volume:
            return volume.read(region)

    def fingerprint(self) -> str:
        """Text that changes when the stored frame does."""
        status = self.path.stat()
        return f"{self.path.name} {status.st_size} {status.st_mtime_ns}"


@dataclass(frozen=True)
class Movie:
    """The frames of one channel, by frame number and in order."""

    frames: Mapping[int, Frame]
    shape: Shape
    """The shape of every frame."""
    voxel_size: VoxelSize | None
    """The voxel size in micrometres; None where the files do not state it."""
    interval: float | None
    """Minutes from one frame number to the next; None where the files do not state it."""
    notes: tuple[str, ...] = ()
    """What the user should know about the files, such as gaps among the frame numbers."""
    axes: str = ""
    """How the axes of the first file were read, slowest first and with their sizes, such as `T=4 Z=24 Y=72 X=88`."""
    position: str | None = None
    """The one that was read, where the source holds several."""
    all_frames: tuple[int, ...] = ()
    """The numbers of the source's frames, with those that were not chosen."""
    is_padded: bool = False
    """Whether some frames have fewer planes than the deepest, and are filled up with background."""
