"""Writes that leave the old file or the new one, never half of either."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from morula.errors import MorulaError

PARTIAL_PREFIX = ".partial-"
DESKTOP_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a hidden path with the same ending to write to; it becomes `path` if the block succeeds."""
    partial = path.with_name(f"{PARTIAL_PREFIX}{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise MorulaError(
            f"Cannot write {path}: {error.strerror or error}. Check the disk's free space and the folder's "
            "permissions, close the file if another program has it open, and run again."
        ) from error


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_bytes(path: Path, content: bytes) -> None:
    """Write bytes atomically."""
    with replacing(path) as partial:
        partial.write_bytes(content)


def copy_file(source: Path, path: Path) -> None:
    """Copy a file's content atomically."""
    with replacing(path) as partial:
        shutil.copyfile(source, partial)


@contextmanager
def replacing_folder(path: Path, own_names: str, mark: str) -> Iterator[Path]:
    """Give a hidden folder to fill; it becomes `path` if the block succeeds.

    An existing folder is replaced only if it is empty or an earlier export: it has the entry `mark`, and the names
    of all its entries match the regular expression `own_names`.
    """
    path = path.resolve()
    if path.exists() and not (path.is_dir() and _is_replaceable(path, own_names, mark)):
        raise MorulaError(f"{path} exists, and holds something other than an earlier export. Name a new folder.")
    partial, old = (path.with_name(f"{PARTIAL_PREFIX}{uuid.uuid4().hex[:8]}-{path.name}") for _ in range(2))
    try:
        partial.mkdir(parents=True)
        yield partial
        if path.exists():
            path.rename(old)
        partial.rename(path)
        shutil.rmtree(old, ignore_errors=True)
    except OSError as error:
        raise MorulaError(
            f"Cannot write {path}: {error.strerror or error}. Check the disk's free space and the folder's permissions."
        ) from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _is_replaceable(folder: Path, own_names: str, mark: str) -> bool:
    found = [entry.name for entry in folder.iterdir() if entry.name not in DESKTOP_FILES and entry.name[:2] != "._"]
    return not found or (mark in found and all(re.fullmatch(own_names, name) for name in found))
