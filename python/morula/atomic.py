"""Writes that leave the old file or the new one, never half of either."""

import os
import re
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from morula.errors import MorulaError

PARTIAL_PREFIX = ".partial-"
DESKTOP_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")
PATIENCE_S = 10.0 if sys.platform == "win32" else 0.0
"""Windows refuses to rename or delete a file while a virus scanner or the corrector reads it. Both end within this."""
RETRY_S = 0.01
LONGEST_WINDOWS_PATH = 259
"""The most characters in a path on Windows, unless an administrator has allowed long paths."""

Outcome = TypeVar("Outcome")


class WriteError(MorulaError):
    """A file could not be written: the disk is full, or the file is protected or open in another program."""


def patiently(
    action: Callable[[], Outcome],
    refusals: tuple[type[Exception], ...] = (PermissionError,),
    seconds: float | None = None,
) -> Outcome:
    """Do something to a file, and wait a little if Windows refuses it because another program has the file open.

    `refusals` are the errors after which it is tried again, for so many `seconds` or else for `PATIENCE_S`.
    """
    deadline = time.monotonic() + (PATIENCE_S if seconds is None else seconds)
    while True:
        try:
            return action()
        except refusals:
            if time.monotonic() >= deadline:
                raise
            time.sleep(RETRY_S)


def rename(source: Path, path: Path) -> None:
    """Give a file or folder another name, in place of any file that has it."""
    patiently(lambda: source.replace(path))


def remove_file(path: Path) -> None:
    """Delete a file, if it is there."""
    patiently(lambda: path.unlink(missing_ok=True))


def remove(path: Path) -> None:
    """Delete a file or a whole folder, if it is there."""
    patiently(lambda: shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True))


def is_writable(folder: Path) -> bool:
    """Return whether a file can be made in a folder. On Windows only trying tells."""
    if not os.access(folder, os.W_OK):
        return False
    trial = _partial(folder / "trial")
    try:
        trial.touch()
    except OSError:
        return False
    remove(trial)
    return True


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a hidden path with the same ending to write to; it becomes `path` if the block succeeds."""
    partial = _partial(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with patiently(lambda: partial.open("rb+")) as written:
                os.fsync(written.fileno())
            rename(partial, path)
        finally:
            remove(partial)
    except OSError as error:
        raise _cannot_write(path, error) from error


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
    partial, old = _partial(path), _partial(path)
    try:
        partial.mkdir(parents=True)
        yield partial
        if path.exists():
            rename(path, old)
        try:
            rename(partial, path)
        except OSError:
            if old.exists():
                rename(old, path)
            raise
        shutil.rmtree(old, ignore_errors=True)
    except OSError as error:
        raise _cannot_write(path, error) from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _partial(path: Path) -> Path:
    return path.with_name(f"{PARTIAL_PREFIX}{uuid.uuid4().hex[:8]}-{path.name}")


def _cannot_write(path: Path, error: OSError) -> WriteError:
    is_long = len(str(_partial(path.absolute()))) > LONGEST_WINDOWS_PATH
    if sys.platform == "win32" and is_long and isinstance(error, FileNotFoundError):
        return WriteError(
            f"Cannot write {path}: its path is too long for Windows. Choose a folder with a shorter path."
        )
    return WriteError(
        f"Cannot write {path}: {error.strerror or error}. Check the disk's free space and the folder's "
        "permissions, close the file if another program has it open, and run again."
    )


def _is_replaceable(folder: Path, own_names: str, mark: str) -> bool:
    found = [entry.name for entry in folder.iterdir() if entry.name not in DESKTOP_FILES and entry.name[:2] != "._"]
    return not found or (mark in found and all(re.fullmatch(own_names, name) for name in found))
