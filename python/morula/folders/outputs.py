"""A command's output folder. A run replaces only what an earlier run wrote, and nobody has changed since."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from morula.atomic import DESKTOP_FILES, remove_file
from morula.errors import MorulaError
from morula.folders.digests import file_digest
from morula.folders.figures import FIGURES, discard_figures
from morula.folders.guard import Digests, OutputRecord, foreign_names
from morula.folders.lock import holding
from morula.folders.records import Record

__all__ = ["OutputRecord", "check_outputs", "names_in", "owning", "remove_outputs", "renewing"]

Kind = TypeVar("Kind", bound=Record)


def names_in(folder: Path) -> set[str]:
    """Return the names in a folder, without hidden files and those that a desktop leaves."""
    return {path.name for path in folder.glob("[!.]*")} - set(DESKTOP_FILES)


@contextmanager
def owning(folder: Path, new: Kind) -> Iterator[Kind]:
    """Hold a folder that is empty or has a record of this kind, and give its record. An empty one gets `new`."""
    if folder.is_file() or (names_in(folder) and not new.read(folder)):
        raise MorulaError(f"{folder} has other files in it. Give a new folder.")
    with holding(folder):
        if not (record := new.read(folder)):
            (record := new).write(folder)
        yield record


def check_outputs(folder: Path, kind: type[OutputRecord], names: Collection[str]) -> None:
    """Refuse if writing these names would lose a user's work. Call it before a long computation."""
    own = _digests(folder, kind)
    for name in foreign_names(folder, own, names):
        cause = "changed since Morula wrote it" if name in own else "not written by this command"
        raise MorulaError(
            f"{folder / name} was {cause}, and would be overwritten. Move it away, or choose another folder."
        )


def remove_outputs(folder: Path, kind: type[OutputRecord], names: Collection[str]) -> None:
    """Remove a command's own files. Call it before anything changes that they were made from."""
    check_outputs(folder, kind, names)
    for name in names:
        if name == FIGURES:
            discard_figures(folder)
        else:
            remove_file(folder / name)


@contextmanager
def renewing(folder: Path, record: OutputRecord, names: Collection[str]) -> Iterator[None]:
    """Let the block write some or all of these names. The earlier files go first, so no kill leaves some of each."""
    remove_outputs(folder, type(record), names)
    record.digests = _digests(folder, type(record)) | dict.fromkeys(names)
    record.write(folder)
    yield
    for name in names:
        if not (folder / name).exists():
            del record.digests[name]
        elif name != FIGURES:
            record.digests[name] = file_digest(folder / name)
    record.write(folder)


def _digests(folder: Path, kind: type[OutputRecord]) -> Digests:
    return record.digests if (record := kind.read(folder)) else {}
