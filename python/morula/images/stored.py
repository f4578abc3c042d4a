"""What all image formats share: a frame's place in its file, what the header says, and the error for damage."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from morula.errors import MorulaError
from morula.images.movie import Frame, Shape, VoxelSize


@dataclass(frozen=True)
class Contents:
    """What a file's header says that it holds."""

    shape: Shape
    times: int = 1
    channels: tuple[str, ...] = ("",)
    """A name for each; empty where it has none."""
    voxel_size: VoxelSize | None = None
    interval: float | None = None
    """Minutes."""
    notes: tuple[str, ...] = ()
    taken: datetime | None = None
    """When the microscope began this file's frame."""


@dataclass(frozen=True)
class StoredFrame(Frame):
    """A frame in a file that may hold other times and channels too."""

    time: int | None = None
    """From 0. None says that the file holds one frame, which settles what an unnamed axis is."""
    channel: int | None = None
    """From 0. None says that the file holds one channel."""

    @abstractmethod
    def contents(self) -> Contents:
        """Read the header."""

    def fingerprint(self) -> str:
        with reading(self.path):
            return f"{super().fingerprint()} {self.time} {self.channel}"

    def place(self, times: int, channels: int) -> tuple[int, int]:
        """This frame's time and channel in a file that has so many of each."""
        for axis, index, count in ("frames", self.time, times), ("channels", self.channel, channels):
            if (count > 1) if index is None else (index >= count):
                raise MorulaError(
                    f"{self.path} holds {count} {axis}, which does not fit the rest of the movie. "
                    "Move it out of the movie's folder, or export it like the others."
                )
        return self.time or 0, self.channel or 0


def damaged(path: Path, cause: object) -> MorulaError:
    """The error for a file that cannot be decoded."""
    return MorulaError(f"{path} is damaged or cut short ({' '.join(str(cause).split())}). Copy or export it again.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a library's failure to decode a file into one line. On damaged bytes they raise nearly every type."""
    try:
        yield
    except (MorulaError, MemoryError):
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise MorulaError(
            f"Cannot open {path}: {error.strerror or error}. Check the path, its drive and its permissions."
        ) from error
    except Exception as error:
        raise damaged(path, str(error) or type(error).__name__) from error
