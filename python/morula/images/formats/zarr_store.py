"""A Zarr folder that is checked as it is read. Zarr itself runs any codec that a file names, even `pickle`."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from zarr.abc.store import ByteRequest
from zarr.core.buffer import Buffer, BufferPrototype
from zarr.storage import LocalStore

from morula.errors import MorulaError
from morula.images.expansion import SPARE_BYTES, expands_past
from morula.images.limits import MAX_HEADER_BYTES, check_block
from morula.images.stored import damaged

METADATA = (".zarray", ".zattrs", ".zgroup", ".zmetadata", "zarr.json")
COMPRESSORS = {"blosc", "zstd", "gzip", "zlib", "lz4"}
CODECS = COMPRESSORS | {"bytes", "transpose", "sharding_indexed", "crc32c", "delta", "shuffle", "vlen-utf8"}


class CheckedStore(LocalStore):
    """`most` bounds the bytes of each array, for a caller that reads them whole."""

    def __init__(self, root: Path | str, *, read_only: bool = True, most: float = math.inf) -> None:
        super().__init__(root, read_only=read_only)
        self._most, self._chunk_bytes = most, 0

    def with_read_only(self, read_only: bool = False) -> Self:
        return type(self)(self.root, read_only=read_only, most=self._most)

    async def get(
        self, key: str, prototype: BufferPrototype | None = None, byte_range: ByteRequest | None = None
    ) -> Buffer | None:
        return self._checked(key, await super().get(key, prototype, byte_range))

    def get_sync(self, key: str, **options: Any) -> Buffer | None:
        return self._checked(key, super().get_sync(key, **options))

    def _checked(self, key: str, stored: Buffer | None) -> Buffer | None:
        if stored is None:
            return None
        if key.rpartition("/")[2] not in METADATA:
            if expands_past(stored.to_bytes(), self._chunk_bytes + SPARE_BYTES):
                raise damaged(self.root, f"chunk {key} expands past its size")
        elif len(stored) > MAX_HEADER_BYTES:
            raise damaged(self.root, f"{key} has {len(stored):,} bytes")
        else:
            for part in _objects(json.loads(stored.to_bytes())):
                if "zarr_format" in part and "shape" in part:
                    self._check_array(part)
        return stored

    def _check_array(self, array: dict[str, Any]) -> None:
        parts = _objects([array.get(key) for key in ("compressor", "filters", "codecs")])
        codecs = [str(part[key]).removeprefix("numcodecs.") for part in parts for key in ("id", "name") if key in part]
        if set(codecs) - CODECS or sum(codec in COMPRESSORS for codec in codecs) > 1:
            raise MorulaError(
                f"{self.root} is stored with {' and '.join(codecs)}. Export it with Blosc, Zstandard or gzip alone."
            )
        item = _item_bytes(array.get("dtype") or array["data_type"])
        # A shard's chunks are decoded one by one, but a read may take all of them.
        shapes = [part["chunk_shape"] for part in _objects(array) if "chunk_shape" in part] or [array["chunks"]]
        check_block(self.root, min(map(math.prod, shapes)) * item)
        self._chunk_bytes = max(self._chunk_bytes, max(map(math.prod, shapes)) * item)
        if (size := math.prod(array["shape"]) * item) > self._most:
            raise MorulaError(f"{self.root} has an array of {size:,} bytes; the limit is {self._most:,}. Split it.")


def _item_bytes(kind: Any) -> int:
    """The bytes of one `<u2`, `<U9`, `uint16` or a text type with its length; 8 where the name does not say."""
    if isinstance(kind, dict):
        return int(kind.get("configuration", {}).get("length_bytes", 8))
    if not (found := re.fullmatch(r"([<>|]?)(\D+)(\d+)", str(kind))):
        return 1 if kind == "bool" else 8
    byte_order, letters, size = found.groups()
    # After a byte order NumPy counts bytes, or characters of four bytes. A name such as `uint16` counts bits.
    return int(size) * (4 if letters == "U" else 1) if byte_order else int(size) // 8


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    """All the JSON objects in a value."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _objects(item)
