"""Short digests, by which Morula tells what has changed since the last run."""

import hashlib
from functools import lru_cache
from pathlib import Path

import pandas as pd

from morula.atomic import DESKTOP_FILES

DIGEST_LENGTH = 20
"""A digest's length in hex digits. With 80 bits, no two contents that a lab makes get the same digest by chance."""
REMEMBERED_FILES = 20_000
"""The digests of this many files are kept in memory, which covers the masks of several long scans."""


def digest(*parts: object) -> str:
    """Return one digest of tables, bytes, and plain values whose `repr` is their content."""
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, pd.DataFrame):
            part = (
                repr(list(part.columns)).encode() + pd.util.hash_pandas_object(part, index=False).to_numpy().tobytes()
            )
        total.update(hashlib.sha256(part if isinstance(part, bytes) else repr(part).encode()).digest())
    return total.hexdigest()[:DIGEST_LENGTH]


def file_digest(path: Path) -> str | None:
    """Return a digest of a file's content, or of all the files in a folder, or None where there is nothing."""
    if not path.exists():
        return None
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file() and file.name not in DESKTOP_FILES)
        return digest([(file.relative_to(path).as_posix(), file_digest(file)) for file in files])
    status = path.stat()
    return _content_digest(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=REMEMBERED_FILES)
def _content_digest(path: Path, version: tuple[int, ...]) -> str:
    return digest(path.read_bytes())
