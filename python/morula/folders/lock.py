"""One writer at a time. The system frees the lock when its holder dies, so a killed run never blocks the next."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from morula.atomic import PARTIAL_PREFIX, remove
from morula.errors import MorulaError

LOCK = ".lock"


@contextmanager
def locked(folder: Path, lock_file: Path) -> Iterator[None]:
    """Hold the folder, or refuse at once."""
    try:
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        held = FileLock(lock_file, blocking=False, thread_local=False).acquire()
    except Timeout as error:
        raise MorulaError(
            f"{folder} is in use by another Morula run or corrector. Let that finish, or close it, and try again."
        ) from error
    except OSError as error:
        raise MorulaError(
            f"Cannot write in {folder}: {error.strerror}. Choose a folder that you can write in."
        ) from error
    with held:
        yield


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Lock a folder by a hidden file in it, and clear up after a killed writer."""
    with locked(folder, folder / LOCK):
        remove_partial_files(folder)
        yield


def remove_partial_files(folder: Path, inside: str = ".") -> None:
    """Remove half-written files from a locked folder, or from those of its folders that match the glob `inside`."""
    for leftover in list(folder.glob(f"{inside}/{PARTIAL_PREFIX}*")):
        remove(leftover)
