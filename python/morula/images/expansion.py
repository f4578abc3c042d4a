"""Whether compressed bytes would expand past a size, for libraries that decode without a bound."""

import struct
import zlib

ZSTD_MARK = b"\x28\xb5\x2f\xfd"
ZSTD_BLOCK_BYTES = 2**17
DEFLATE_RATIO = 1032
"""The most that deflate can compress."""
STEP_BYTES = 2**14
SPARE_BYTES = 2**28
"""How far a chunk may expand past its stated size. Most chunks cannot, and so need not be inflated twice."""


def expands_past(stored: bytes, most: int) -> bool:
    """Whether Zstandard, Blosc, zlib or gzip bytes would expand past `most`. False for any other kind."""
    if stored.startswith(ZSTD_MARK):
        return _zstd_bound(stored) > most
    if stored[:1] == b"\2" and stored[12:16] == struct.pack("<I", len(stored) % 2**32):
        return int.from_bytes(stored[4:8], "little") > most
    return len(stored) * DEFLATE_RATIO > most and inflated_size(stored, most) > most


def inflated_size(stored: bytes, most: int) -> int:
    """The size of zlib or gzip streams in a row, counted until it passes `most` or they are damaged. Nothing is
    kept."""
    size, at, decoder = 0, 0, zlib.decompressobj(zlib.MAX_WBITS | 32)
    while at < len(stored) and size <= most:
        piece = stored[at : at + STEP_BYTES]
        try:
            size += len(decoder.decompress(piece))
        except zlib.error:
            break
        at += len(piece) - len(decoder.unused_data)
        if decoder.eof:
            decoder = zlib.decompressobj(zlib.MAX_WBITS | 32)
    return size


def _zstd_bound(stored: bytes) -> int:
    """The most that the blocks' headers allow (RFC 8878). A frame's stated size is allocated, so it counts too."""
    size = at = 0
    while len(stored) > at + 8:
        if stored[at : at + 4] != ZSTD_MARK:  # A frame to be skipped.
            at += 8 + int.from_bytes(stored[at + 4 : at + 8], "little")
            continue
        flags = stored[at + 4]
        single = flags >> 5 & 1
        at += 6 - single + (0, 1, 2, 4)[flags & 3]
        digits = (single, 2, 4, 8)[flags >> 6]
        stated, blocks, last = int.from_bytes(stored[at : at + digits], "little"), 0, 0
        at += digits
        while not last and at < len(stored):
            header = int.from_bytes(stored[at : at + 3], "little")
            last, is_run, blocks = header & 1, header >> 1 & 3 == 1, blocks + 1
            at += 3 + (1 if is_run else header >> 3)
        size += stated or blocks * ZSTD_BLOCK_BYTES
        at += 4 * (flags >> 2 & 1)
    return size
