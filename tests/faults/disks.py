"""Disks that are full or read-only, also for root, whom permissions do not stop.

for after in some_of(range(count_writes(out, lambda: command(out))), 8):
    restore(out, {})
    with full_disk(out, after), pytest.raises(MorulaError, match="free space"):
        command(out)
"""

import errno
import os
import resource
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from tests.faults.writes import watching


def count_writes(folder, action):
    """Run `action`, and count the files that it puts in place in the folder."""
    kinds = []
    with watching(folder, lambda kind, _: kinds.append(kind)):
        action()
    return kinds.count("rename")


@contextmanager
def full_disk(folder, after):
    """Once so many files are in place in the folder, the system refuses every byte that this process writes to a file.

    The refusal is the kernel's, so it also reaches libraries that write in C.
    """
    limits, placed = resource.getrlimit(resource.RLIMIT_FSIZE), 0

    def fill(kind, _):
        nonlocal placed
        placed += kind == "rename"
        if placed >= after:
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))

    try:
        with watching(folder, fill):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only(folder):
    """Refuse each change in the folder as a read-only drive does. Gives the list of the paths that were tried."""
    tried, access = [], os.access

    def refuse(_, path):
        tried.append(path)
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(path))

    def may(path, mode, **options):
        return not (mode & os.W_OK and Path(path).absolute().is_relative_to(folder)) and access(path, mode, **options)

    with watching(folder, refuse), patch("os.access", may):
        yield tried
