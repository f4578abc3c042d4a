"""Frames in a format that lists each of its planes with a position, a time, a channel and a depth."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.images.arrays import plane_volume
from morula.images.limits import check_counts
from morula.images.movie import Volume
from morula.images.stored import REMEMBERED_MOVIES, FileContents, StoredFrame, damaged, reading

PLANE = np.dtype([(name, "i4") for name in ("position", "time", "channel", "z", "file")] + [("start", "i8")])
"""A plane's place in the movie, each from 0, and where it is stored: a file's number, and a byte or page in it."""


@dataclass(frozen=True)
class Listing:
    """The planes that were written, and each position's name and header."""

    planes: NDArray[np.void]
    positions: Sequence[str]
    contents: Sequence[FileContents]
    """What each position holds. Its frames are the planned ones, and its depth is 0 where frames may differ."""
    files: Sequence[str] = ()
    """The names of the files that hold the planes, if they are not in the file that lists them."""


class ListedFrame(StoredFrame):
    """A stack with a hole is a missing frame, and stacks may differ in depth."""

    @abstractmethod
    def list_planes(self) -> Listing:
        """Read the file's list of planes."""

    @abstractmethod
    def reader(self, listing: Listing) -> AbstractContextManager[Callable[[np.void], NDArray[Any]]]:
        """Open a function that reads one of the planes."""

    def listing(self) -> Listing:
        """Return the list. Reading it again for each frame would take time as the square of the movie's length."""
        with reading(self.path):
            return _remembered(type(self)(self.path), self.version())

    def positions(self) -> tuple[str, ...]:
        names = self.listing().positions
        return tuple(names) if len(names) > 1 else ()

    def contents(self) -> FileContents:
        listing = self.listing()
        planned = listing.contents[self.position_among(len(listing.positions))]
        planes = self._planes(listing)
        check_counts(self.path, max(planned.times, int(planes["time"].max(initial=0)) + 1), len(planned.channels))
        depths = np.bincount(planes["time"])
        last = np.zeros(len(depths), int)
        np.maximum.at(last, planes["time"], planes["z"])
        depths[depths != (planned.shape[0] or last + 1)] = 0
        if not len(whole := np.flatnonzero(depths)):
            raise damaged(self.path, "it holds no whole stack")
        times = int(whole[-1]) + 1
        most = max(planned.times, len(depths))
        notes: tuple[str, ...] = (
            (f"{self.path.name} stops after {times} of its {most} frames.",) if times < most else ()
        )
        notes += planned.notes
        shape = (int(depths[whole[0]]), *planned.shape[1:])
        return replace(planned, shape=shape, times=times, notes=notes, depths=tuple(depths[:times].tolist()))

    @contextmanager
    def open(self) -> Iterator[Volume]:
        with ExitStack() as stack:
            with reading(self.path):
                listing = self.listing()
                _, height, width = listing.contents[self.position or 0].shape
                planes = self.stack(listing)
                if not len(planes) or (planes["z"] != np.arange(len(planes))).any():
                    raise damaged(self.path, f"planes of frame {self.time or 0} are missing")
                read = stack.enter_context(self.reader(listing))
                dtype = read(planes[-1]).dtype
                volume = plane_volume(self.path, (len(planes), height, width), dtype, lambda z: read(planes[z]))
            yield volume

    def fingerprint(self) -> str:
        """Where other files hold the planes, this follows the frame's own."""
        listing = self.listing()
        if not listing.files:
            return super().fingerprint()
        with reading(self.path):
            files = [(self.path.parent / listing.files[at]).stat() for at in np.unique(self.stack(listing)["file"])]
        size, latest = sum(file.st_size for file in files), max((file.st_mtime_ns for file in files), default=0)
        return f"{size} {latest} {self.choices()}"

    def stack(self, listing: Listing) -> NDArray[np.void]:
        """Return this frame's planes, in order."""
        planes = self._planes(listing)
        if self.time is None:
            self.place(int(planes["time"].max(initial=0)) + 1, 1 + (self.channel or 0))
        return planes.compress(planes["time"] == (self.time or 0))

    def _planes(self, listing: Listing) -> NDArray[np.void]:
        planes, position = listing.planes, self.position_among(len(listing.positions))
        return planes.compress((planes["position"] == position) & (planes["channel"] == (self.channel or 0)))


@lru_cache(maxsize=REMEMBERED_MOVIES)
def _remembered(file: ListedFrame, version: object) -> Listing:
    listing = file.list_planes()
    if not len(listing.planes):
        raise damaged(file.path, "it lists no planes")
    check_counts(file.path, 1, 1, len(listing.positions))
    return replace(listing, planes=np.sort(listing.planes, order=["position", "time", "channel", "z"]))


def count_from_zero(planes: NDArray[np.void]) -> None:
    """Renumber planes whose times and depths start anywhere. Each channel of a position has its own first depth."""
    planes["time"] -= planes["time"].min()
    _, stacks = np.unique(planes[["position", "channel"]], return_inverse=True)
    first = np.full(stacks.max() + 1, np.iinfo(np.int32).max)
    np.minimum.at(first, stacks, planes["z"])
    planes["z"] -= first[stacks]
