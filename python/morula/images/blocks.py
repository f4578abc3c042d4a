"""A volume stored as separately compressed blocks, of which only those that a read touches are decoded."""

import itertools
import math
import threading
from abc import abstractmethod
from collections import OrderedDict, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.labels import Labels
from morula.images.limits import MAX_BLOCKS, check_block, check_frame
from morula.images.movie import WHOLE, Region, Shape, Volume
from morula.images.stored import reading
from morula.threads import in_threads

KEPT_BYTES = 768 * 2**20
"""How much of its decoded blocks an open volume keeps: enough for a 16-bit frame of 90 x 2048 x 2048."""
COMPARED_BYTES = 4096
"""Blocks stored in fewer bytes are compared with each other. Larger ones are all but never identical."""


class BlockVolume(Volume):
    """A block is named by its first voxel. Blocks at the far edges may be smaller than `chunks`."""

    def __init__(self, path: Path, shape: Shape, dtype: np.dtype[Any], chunks: Shape) -> None:
        check_frame(path, shape, dtype)
        check_block(path, math.prod(chunks) * dtype.itemsize)
        self.path, self.shape, self.dtype, self.chunks = path, shape, dtype.newbyteorder("="), chunks
        self.grid = block_grid(path, shape, chunks)
        self._kept: OrderedDict[Hashable, NDArray[Any] | None] = OrderedDict()
        self._kept_bytes = 0
        self._lock = threading.Lock()

    @abstractmethod
    def decode(self, block: Shape) -> NDArray[Any]:
        """A block's voxels. Called from several threads."""

    def short_bytes(self, block: Shape) -> bytes | None:
        """A block as it is stored, if that is under `COMPARED_BYTES`."""
        return None

    def extent(self, block: Shape) -> Shape:
        """The shape of a block, which is smaller at the volume's far edges."""
        (z, y, x), (depth, height, width), (deep, high, wide) = block, self.shape, self.chunks
        return min(deep, depth - z), min(high, height - y), min(wide, width - x)

    def read(self, region: Region = WHOLE) -> NDArray[Any]:
        spans = [range(*part.indices(size)) for part, size in zip(region, self.shape, strict=True)]
        voxels = np.zeros([len(span) for span in spans], self.dtype)

        def fill(group: tuple[Hashable, list[Shape]]) -> None:
            key, blocks = group
            if (decoded := self._remembered(key, blocks[0])) is not None:
                for block in blocks:
                    target, source = zip(*map(shared_part, spans, block, decoded.shape), strict=True)
                    voxels[target] = decoded[source]

        groups = self._identical(spans) if voxels.size else {}
        # Copying a block that is already decoded takes less time than handing it to a thread.
        for key in [key for key in groups if key in self._kept]:
            fill((key, groups.pop(key)))
        in_threads(fill, list(groups.items()))
        return voxels

    def release(self, keep: Region | None = None) -> None:
        if keep is not None:
            wanted = self._identical([range(*part.indices(size)) for part, size in zip(keep, self.shape, strict=True)])
            with self._lock:
                self._kept = OrderedDict((key, kept) for key, kept in self._kept.items() if key in wanted)
                self._kept_bytes = sum(kept.nbytes for kept in self._kept.values() if kept is not None)

    def pieces(self) -> Iterator[tuple[Shape, NDArray[Any]]]:
        def cut(blocks: list[Shape]) -> Labels:
            with reading(self.path):
                return Labels.from_array(self.decode(blocks[0]))

        groups = list(self._identical([range(size) for size in self.shape]).values())
        for blocks, piece in zip(groups, in_threads(cut, groups), strict=True):
            for z, y, x in blocks if piece.voxels.size else ():
                yield (z + piece.offset[0], y + piece.offset[1], x + piece.offset[2]), piece.voxels

    def _identical(self, spans: list[range]) -> dict[Hashable, list[Shape]]:
        """The blocks that the spans touch, grouped by content. In a label image nearly all are the same."""
        z, y, x = (range(s.start - s.start % step, s.stop, step) for s, step in zip(spans, self.chunks, strict=True))
        groups: dict[Hashable, list[Shape]] = defaultdict(list)
        with reading(self.path):
            for block in itertools.product(z, y, x):
                stored = self.short_bytes(block)
                groups[block if stored is None else (stored, self.extent(block))].append(block)
        return groups

    def _remembered(self, key: Hashable, block: Shape) -> NDArray[Any] | None:
        """A block's voxels, decoded once; None for a block of zeros."""
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
        with reading(self.path):
            decoded = self.decode(block)
        kept = decoded if decoded.flat[0] or decoded.any() else None
        with self._lock:
            if key not in self._kept:
                self._kept[key] = kept
                self._kept_bytes += 0 if kept is None else kept.nbytes
            while self._kept_bytes > KEPT_BYTES:
                oldest = self._kept.popitem(last=False)[1]
                self._kept_bytes -= 0 if oldest is None else oldest.nbytes
        return kept


def block_grid(path: Path, shape: Sequence[int], chunks: Sequence[int]) -> list[int]:
    """The number of blocks along each axis."""
    grid = [-(-size // step) for size, step in zip(shape, chunks, strict=True)]
    if math.prod(grid) > MAX_BLOCKS:
        raise MorulaError(
            f"{path} stores a frame in {math.prod(grid):,} blocks; the limit is {MAX_BLOCKS:,}. "
            "Export it with larger blocks."
        )
    return grid


def shared_part(span: range, start: int, size: int) -> tuple[slice, slice]:
    """What a span and a block share along one axis, counted from the start of each."""
    low, high = max(span.start, start), min(span.stop, start + size)
    return slice(low - span.start, high - span.start), slice(low - start, high - start)
