"""Exports that are folders: all their files appear at once, or none."""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from morula.atomic import PARTIAL_PREFIX
from morula.errors import MorulaError

DESKTOP_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")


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
    found = [entry.name for entry in folder.iterdir() if entry.name not in DESKTOP_FILES]
    return not found or (mark in found and all(re.fullmatch(own_names, name) for name in found))
