"""Seeing each change to a folder just before it is made, whichever module makes it.

Python's audit events show what goes through Python. A library that opens files in C, such as HDF5, shows only when its
file is renamed or synced.
"""

import os
import sys
from contextlib import contextmanager
from pathlib import Path

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_listeners = []


def _audit(event, arguments):
    if not _listeners:
        return
    if event == "open" and arguments[2] & WRITING:
        kind, path = "write", arguments[0]
    elif event == "os.rename":
        kind, path = "rename", arguments[1]
    elif event in ("os.mkdir", "os.remove", "os.rmdir", "os.truncate", "os.utime", "os.chmod"):
        kind, path = event.removeprefix("os."), arguments[0]
    else:
        return
    if isinstance(path, int):
        return
    path = Path(os.fsdecode(path)).absolute()
    if (kind == "mkdir" and path.exists()) or (kind == "remove" and not path.exists()):
        return
    folder, listener = _listeners[-1]
    if path.is_relative_to(folder):
        listener(kind, path)


sys.addaudithook(_audit)


@contextmanager
def watching(folder, listener):
    """Call `listener(kind, path)` before each change. What it raises, the change raises."""
    _listeners.append((Path(folder).absolute(), listener))
    try:
        yield
    finally:
        _listeners.pop()


def contents(folder, ignoring=()):
    """Each file's bytes by its path in the folder, without those that start with one of `ignoring`."""
    files = {path.relative_to(folder).as_posix(): path for path in Path(folder).rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if not name.startswith(tuple(ignoring))}


def differing(first, second):
    """The names in which two `contents` differ."""
    return sorted(name for name in {*first, *second} if first.get(name) != second.get(name))
