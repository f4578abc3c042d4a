"""The few frames that a person is working on, kept open."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from morula.arrays import Voxels
from morula.atomic import patiently
from morula.errors import MorulaError
from morula.images import Frame, Labels, Region, Volume
from morula.results.labels import LabelStore

REPLACING_S = 1.0
"""How long a label file is read again: another process may be replacing it, and Windows then refuses to open it."""


class RecentFrames:
    """Labels and images by frame, for several threads. An image's blocks are decoded once while it stays recent."""

    def __init__(self, store: LabelStore, images: Mapping[int, Frame], keep: int) -> None:
        self.store, self.images, self._keep = store, images, keep
        self._labels = lru_cache(keep)(self._read)
        self._open: OrderedDict[int, tuple[Volume, ExitStack]] = OrderedDict()
        self._readers: Counter[int] = Counter()
        self._lock = threading.Lock()

    def labels(self, t: int) -> Labels:
        """A frame's labels as they are on disk now. The voxels are shared: do not write to them."""
        return patiently(lambda: self._labels(t, self.store.digest(t)), (OSError, MorulaError), REPLACING_S)

    def _read(self, t: int, digest: str | None) -> Labels:
        labels = self.store.read(t)
        if self.store.digest(t) != digest:
            raise MorulaError(f"{self.store.path(t)} keeps changing. Close the program that writes it.")
        return labels

    def image(self, t: int, region: Region) -> Voxels | None:
        """A part of a frame's image; None where the frame has no image."""
        if t not in self.images:
            return None
        with self.volume(t) as volume:
            return volume.read(region)

    def close(self) -> None:
        """Close the images that nobody is reading."""
        with self._lock:
            self._close_oldest(0)

    @contextmanager
    def volume(self, t: int) -> Iterator[Volume]:
        """A frame's image, which stays open while it is recent."""
        with self._lock:
            if t not in self._open:
                closer = ExitStack()
                self._open[t] = closer.enter_context(self.images[t].open()), closer
            self._open.move_to_end(t)
            self._readers[t] += 1
            self._close_oldest(self._keep)
            volume = self._open[t][0]
        try:
            yield volume
        finally:
            with self._lock:
                self._readers[t] -= 1

    def _close_oldest(self, keep: int) -> None:
        for t in [t for t in self._open if not self._readers[t]][: max(len(self._open) - keep, 0)]:
            self._open.pop(t)[1].close()
