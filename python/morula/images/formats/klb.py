"""KLB, the Keller lab's block format: a header, the end offset of each block, then the blocks with x fastest."""

import io
import math
import mmap
import struct
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import indexed_bzip2
import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.blocks import COMPARED_BYTES, BlockVolume
from morula.images.limits import MAX_FRAME_NUMBER, check_block, check_frame
from morula.images.mapped import page_out
from morula.images.movie import Region, Shape, Volume, VoxelSize
from morula.images.stored import FileContents, StoredFrame, damaged, reading

HEADER = struct.Struct("<B5I5fBB256s5I")
"""Version, size, pixel size, data type, codec, free text, block size. Axes run x, y, z, channel, time."""
OFFSET = np.dtype("<u8")
"""The type of the offset at which each block ends."""
VERSION = 2
DTYPES = [np.dtype(f"<{code}") for code in ("u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f4", "f8")]
UNCOMPRESSED, BZIP2, ZLIB = range(3)
NOT_SET = 1.0
"""The pixel size of a file that states none."""


@dataclass(frozen=True)
class _KlbHeader:
    """The sizes of the image and of its blocks (`steps`) run t, c, z, y, x."""

    sizes: tuple[int, ...]
    steps: tuple[int, ...]
    dtype: np.dtype[Any]
    codec: int
    voxel_size: VoxelSize | None

    @classmethod
    def parse(cls, path: Path, start: bytes) -> "_KlbHeader":
        if len(start) < HEADER.size:
            raise damaged(path, "it ends inside the KLB header")
        fields = HEADER.unpack(start)
        version, sizes, lengths, (kind, codec), steps = fields[0], fields[1:6], fields[6:11], fields[11:13], fields[14:]
        sizes, lengths, steps = sizes[::-1], lengths[:3][::-1], steps[::-1]
        if version != VERSION or kind >= len(DTYPES) or not all(steps) or not all(sizes):
            raise damaged(path, "its header is not that of KLB version 2")
        if codec > ZLIB:
            raise MorulaError(f"{path} uses KLB codec {codec}. Export it with bzip2, zlib or no compression.")
        check_frame(path, sizes[2:], DTYPES[kind])
        if sizes[0] * sizes[1] > MAX_FRAME_NUMBER:
            raise damaged(path, f"it claims {sizes[0]} frames of {sizes[1]} channels")
        size = None if NOT_SET in lengths else calibration.voxel_size(lengths)
        return cls(sizes, tuple(map(min, steps, sizes)), DTYPES[kind], codec, size)


class KlbFrame(StoredFrame):
    """A frame in a KLB file."""

    def contents(self) -> FileContents:
        with reading(self.path), self.path.open("rb") as file:
            header = _KlbHeader.parse(self.path, file.read(HEADER.size))
        times, channels, z, y, x = header.sizes
        return FileContents((z, y, x), times, ("",) * channels, header.voxel_size)

    @contextmanager
    def open(self) -> Iterator[Volume]:
        with ExitStack() as stack:
            with reading(self.path), self.path.open("rb") as file:
                header = _KlbHeader.parse(self.path, file.read(HEADER.size))
                stored = stack.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            yield _KlbVolume(self.path, header, stored, *self.place(*header.sizes[:2]))


class _KlbVolume(BlockVolume):
    def __init__(self, path: Path, header: _KlbHeader, stored: mmap.mmap, time: int, channel: int) -> None:
        (times, channels, z, y, x), (time_step, channel_step, deep, high, wide) = header.sizes, header.steps
        super().__init__(path, (z, y, x), header.dtype, (deep, high, wide))
        self._header, self._stored = header, stored
        # A block may span times and channels too; this frame is then one of several in each block.
        self._within = time % time_step, channel % channel_step
        self._spanned = (
            min(time_step, times - time + self._within[0]),
            min(channel_step, channels - channel + self._within[1]),
        )
        check_block(path, math.prod((*self._spanned, *self.chunks)) * header.dtype.itemsize)
        count, channel_blocks = math.prod(self.grid), -(-channels // channel_step)
        start = HEADER.size + OFFSET.itemsize * count * channel_blocks * -(-times // time_step)
        if start > len(stored):
            raise damaged(path, "it ends inside its list of blocks")
        ends = np.frombuffer(bytes(OFFSET.itemsize) + stored[HEADER.size : start], OFFSET)
        if (ends[1:] <= ends[:-1]).any():
            raise damaged(path, "its list of blocks is out of order")
        if start + int(ends[-1]) > len(stored):
            raise damaged(path, f"it has {len(stored):,} of its {start + int(ends[-1]):,} bytes")
        first = (time // time_step * channel_blocks + channel // channel_step) * count
        self._bounds: list[int] = (ends[first : first + count + 1] + start).tolist()

    def release(self, keep: Region | None = None) -> None:
        super().release(keep)
        page_out(self._stored)

    def stored_sizes(self) -> NDArray[np.int64] | None:
        return None if self._header.codec == UNCOMPRESSED else np.diff(self._bounds).reshape(self.grid)

    def short_bytes(self, block: Shape) -> bytes | None:
        start, stop = self._span(block)
        return self._stored[start:stop] if stop - start < COMPARED_BYTES else None

    def decode(self, block: Shape) -> NDArray[Any]:
        shape = (*self._spanned, *self.extent(block))
        size = math.prod(shape) * self.dtype.itemsize
        plain = self._stored[slice(*self._span(block))]
        if self._header.codec == BZIP2:
            # Several times as fast as Python's bz2, and it compares the checksums too.
            with indexed_bzip2.open(io.BytesIO(plain), parallelization=1) as stream:
                plain = stream.read(size + 1)
        elif self._header.codec == ZLIB:
            decoder = zlib.decompressobj()
            plain = decoder.decompress(plain, size + 1)
            if not decoder.eof:
                raise damaged(self.path, "a block does not end where it should")
        if len(plain) != size:
            raise damaged(self.path, "a block has the wrong size")
        return np.asarray(np.frombuffer(plain, self._header.dtype).reshape(shape)[self._within], self.dtype)

    def _span(self, block: Shape) -> tuple[int, int]:
        (z, y, x), (deep, high, wide) = block, self.chunks
        number = (z // deep * self.grid[1] + y // high) * self.grid[2] + x // wide
        return self._bounds[number], self._bounds[number + 1]
