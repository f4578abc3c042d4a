"""Whether compressed bytes would expand past a size, for libraries that decode without a bound."""

import struct
import zlib

ZSTD_MARK = b"\x28\xb5\x2f\xfd"
ZSTD_BLOCK_BYTES = 2**17
"""The most that one block expands to."""
ZSTD_DICTIONARY_BYTES = (0, 1, 2, 4)
"""The length of a frame's dictionary id, by the two lowest bits of its flags."""
ZSTD_RUN = 1
"""The type of a block that stores one byte, to be repeated."""
BLOSC_MARK, BLOSC_PLAIN_SIZE, BLOSC_STORED_SIZE = b"\2", slice(4, 8), slice(12, 16)
"""Blosc's header starts with its version, and has the two sizes at these bytes."""
ZLIB_OR_GZIP = zlib.MAX_WBITS | 32
"""The window bits with which zlib takes either header."""
DEFLATE_RATIO = 1032
"""The most that deflate can compress."""
STEP_BYTES = 2**14
SPARE_BYTES = 2**28
"""How far a chunk may expand past its stated size. Most chunks cannot, and so need not be inflated twice."""


def expands_past(stored: bytes, most: int) -> bool:
    """Whether Zstandard, Blosc, zlib or gzip bytes would expand past `most`. False for any other kind."""
    if stored.startswith(ZSTD_MARK):
        return _zstd_bound(stored) > most
    if stored.startswith(BLOSC_MARK) and stored[BLOSC_STORED_SIZE] == struct.pack("<I", len(stored) % 2**32):
        return int.from_bytes(stored[BLOSC_PLAIN_SIZE], "little") > most
    return len(stored) * DEFLATE_RATIO > most and inflated_size(stored, most) > most


def inflated_size(stored: bytes, most: int) -> int:
    """The size of zlib or gzip streams in a row, counted until it passes `most` or they are damaged. Nothing is
    kept."""
    size, at, decoder = 0, 0, zlib.decompressobj(ZLIB_OR_GZIP)
    while at < len(stored) and size <= most:
        piece = stored[at : at + STEP_BYTES]
        try:
            size += len(decoder.decompress(piece))
        except zlib.error:
            break
        at += len(piece) - len(decoder.unused_data)
        if decoder.eof:
            decoder = zlib.decompressobj(ZLIB_OR_GZIP)
    return size


def _zstd_bound(stored: bytes) -> int:
    """The most that the blocks' headers allow (RFC 8878). A frame's stated size is allocated, so it counts too."""
    size = at = 0
    while len(stored) > at + 8:
        if stored[at : at + 4] != ZSTD_MARK:  # A frame to be skipped: four bytes of mark, and four of length.
            at += 8 + int.from_bytes(stored[at + 4 : at + 8], "little")
            continue
        flags = stored[at + 4]
        size_code, single_segment, has_checksum = flags >> 6, flags >> 5 & 1, flags >> 2 & 1
        window_bytes, size_bytes = 1 - single_segment, (single_segment, 2, 4, 8)[size_code]
        at += len(ZSTD_MARK) + 1 + window_bytes + ZSTD_DICTIONARY_BYTES[flags & 3]
        stated, blocks, last = int.from_bytes(stored[at : at + size_bytes], "little"), 0, 0
        at += size_bytes
        while not last and at < len(stored):
            header = int.from_bytes(stored[at : at + 3], "little")
            last, kind, length = header & 1, header >> 1 & 3, header >> 3
            at += 3 + (1 if kind == ZSTD_RUN else length)
            blocks += 1
        size += stated or blocks * ZSTD_BLOCK_BYTES
        at += 4 * has_checksum
    return size
