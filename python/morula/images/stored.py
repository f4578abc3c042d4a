"""What all image formats share: a frame's place in its file, what the header says, and the error for damage."""

import itertools
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.movie import ArrayVolume, Frame, PixelSize, Shape, Volume, VoxelSize

COLOURS = ("red", "green", "blue")
LUMA = (0.299, 0.587, 0.114)
"""Each colour's share of grey, as in JPEG and video."""
REMEMBERED_MOVIES = 4
"""How many files' lists of planes a process keeps."""


@dataclass(frozen=True)
class FileContents:
    """What a file's header says that it holds."""

    shape: Shape
    times: int = 1
    channels: tuple[str, ...] = ("",)
    """A name for each; empty where it has none."""
    voxel_size: VoxelSize | None = None
    interval: float | None = None
    """The time between frames, in minutes."""
    notes: tuple[str, ...] = ()
    taken: datetime | None = None
    """When the microscope began this file's frame."""
    pixel_size: PixelSize | None = None
    """The pixel size, for a file that may state it without a z step."""
    is_colour: bool = False
    """Whether the first three channels are red, green and blue."""
    axes: str = ""
    """The axes as they were read, where they need not come in the order t, c, z, y, x."""
    depths: tuple[int, ...] = ()
    """The planes at each time, where they may differ. A frame that is missing has 0."""


@dataclass(frozen=True)
class StoredFrame(Frame):
    """A frame in a file that may hold other times and channels too."""

    TAKES_AXES: ClassVar[bool] = False
    """Whether the format leaves room for doubt about its axes, so that the user may state them."""
    TRUSTED: ClassVar[bool] = True
    """Whether the format's names for axes are taken at their word. Writers of TIFF and Zarr err in known ways."""

    time: int | None = None
    """The frame's place in its file, from 0. None says that the file holds one frame, which settles what an unnamed
    axis is."""
    channel: int | None = None
    """The channel, from 0. None says that the file holds one channel."""
    position: int | None = None
    """The microscope's position, from 0. None says that the file holds one."""
    flat: bool = False
    """Whether the planes of a lone stack may count as times, so that a scan is not held to the limits of a frame."""
    axes: str | None = None
    """The axes as the user stated them."""

    @abstractmethod
    def contents(self) -> FileContents:
        """Read the header."""

    def positions(self) -> tuple[str, ...]:
        """The names of the stage's positions, if the file holds several."""
        return ()

    def planes(self, places: Sequence[tuple[int, int]]) -> Iterator[NDArray[Any]]:
        """The (y, x) plane of this channel at each time and depth."""
        for time, group in itertools.groupby(places, lambda place: place[0]):
            with replace(self, time=time).open() as volume:
                for _, z in group:
                    region = (slice(z, z + 1), slice(None), slice(None))
                    volume.release(keep=region)
                    yield volume.read(region)[0]

    def colours(self, places: Sequence[tuple[int, int]]) -> Iterator[Sequence[NDArray[Any]]]:
        """The red, green and blue planes of a file in colour."""
        return zip(*(replace(self, channel=channel).planes(places) for channel in range(3)), strict=True)

    def greys(self, places: Sequence[tuple[int, int]]) -> Iterator[NDArray[Any]]:
        """The brightness of a file in colour."""
        for colours in self.colours(places):
            grey = np.tensordot(np.array(LUMA, np.float32), np.array(colours), 1)
            yield (grey if colours[0].dtype.kind == "f" else grey.round()).astype(colours[0].dtype)

    def fingerprint(self) -> str:
        with reading(self.path):
            return f"{super().fingerprint()} {self.choices()}"

    def choices(self) -> str:
        """Return the part of the fingerprint that tells this frame from the file's others."""
        further = "".join(f" {choice}" for choice in (self.position, self.axes) if choice is not None)
        return f"{self.time} {self.channel}{further}"

    def version(self) -> object:
        """Return a key under which the file's header may be remembered."""
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns, status.st_ino

    def position_among(self, count: int) -> int:
        """Return this frame's position in a file that has so many."""
        if (count > 1) if self.position is None else (self.position >= count):
            raise MorulaError(f"{self.path} holds {count} positions, and one is needed here. Export it on its own.")
        return self.position or 0

    def place(self, times: int, channels: int) -> tuple[int, int]:
        """This frame's time and channel in a file that has so many of each."""
        for axis, index, count in ("frames", self.time, times), ("channels", self.channel, channels):
            if (count > 1) if index is None else (index >= count):
                raise MorulaError(
                    f"{self.path} holds {count} {axis}, which does not fit the rest of the movie. "
                    "Move it out of the movie's folder, or export it like the others."
                )
        return self.time or 0, self.channel or 0


class PlanarFrame(StoredFrame):
    """A frame in a format that is read a whole plane at a time."""

    @abstractmethod
    def planes(self, places: Sequence[tuple[int, int]]) -> Iterator[NDArray[Any]]: ...

    @contextmanager
    def open(self) -> Iterator[Volume]:
        places = [(self.time or 0, z) for z in range(self.contents().shape[0])]
        yield ArrayVolume(np.stack(list(self.planes(places))))


def numbered(positions: int) -> tuple[str, ...]:
    """Return names for positions that have none, unless there is only one."""
    return tuple(f"position{at}" for at in range(1, positions + 1)) if positions > 1 else ()


def damaged(path: Path, cause: object) -> MorulaError:
    """The error for a file that cannot be decoded."""
    return MorulaError(f"{path} is damaged or cut short ({' '.join(str(cause).split())}). Copy or export it again.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a library's failure to decode a file into one line. On damaged bytes they raise nearly every type."""
    try:
        yield
    except MorulaError:
        raise
    except MemoryError as error:
        raise MorulaError(
            f"Reading {path} needs more memory than is free. Close other programs; if it is small, it is damaged."
        ) from error
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise MorulaError(
            f"Cannot open {path}: {error.strerror or error}. Check the path, its drive and its permissions."
        ) from error
    except Exception as error:
        raise damaged(path, str(error) or type(error).__name__) from error
