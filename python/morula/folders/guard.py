"""The guard on every file that a command writes: only what Morula wrote, and nobody has changed since, is replaced.

Anything else is a person's work. A command that must go on, such as the corrector, keeps a copy of it (`guarding`).
One that fills a folder of its own stops before it begins (`morula.folders.outputs`).
"""

import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from morula.atomic import copy_file, remove, remove_file, replacing_folder
from morula.errors import MorulaError
from morula.folders.digests import file_digest
from morula.folders.records import Record

EARLIER = "earlier"
"""The folder for copies of files that no record knows: those of an older Morula may or may not have been edited."""
OPENING_BYTES = 200
"""This much of a file holds a table's header or an XML file's first tag."""
MARK_DIGITS = 6
"""A kept copy has this many hex digits of its digest in its name, to tell it from other copies."""

Digests = dict[str, str | None]


class OutputRecord(Record):
    """A record that knows the command's own files."""

    digests: Digests = {}
    """The digest of each file. One that is being written has its old and its coming digest, or None if unknown."""


class Written(OutputRecord):
    """The files that `guarding` looks after in one folder."""

    FILE = ".written.json"


def foreign_names(folder: Path, own: Digests, names: Collection[str]) -> list[str]:
    """Return those of the names that exist, and are not as Morula left them."""

    def is_own(name: str) -> bool:
        return name in own and ((known := own[name]) is None or file_digest(folder / name) in known.split())

    return [name for name in names if (folder / name).exists() and not is_own(name)]


def is_other_kind(path: Path, opening: str) -> bool:
    """Whether this is a file that Morula has no record of, and that does not even begin as Morula's would."""
    if not path.is_file() or path.name in _written(path.parent):
        return False
    with path.open("rb") as file:
        return opening.encode() not in file.read(OPENING_BYTES)


@contextmanager
def guarding(
    folder: Path, names: Collection[str], coming: Mapping[str, str | None] = {}, *, home: Path | None = None
) -> Iterator[list[str]]:
    """Let the block write or remove these files or folders. A person's versions are copied first.

    It gives a list, which after the block has a note on the copies. With the `coming` digest of a file, a change is
    noticed even if the block is killed. `home` is the output folder that this one is a part of, and has the
    one `EARLIER` for all its parts.
    """
    own, notes, earlier = _written(folder), list[str](), (home or folder) / EARLIER
    filled = [name for name in names if (folder / name).is_file() or any((folder / name).glob("*"))]
    foreign = foreign_names(folder, own, filled)
    copies = {name: _keep_copy(folder / name, None if name in own else earlier) for name in foreign}
    before = {name: file_digest(folder / name) for name in names}
    record_files(folder, {name: f"{before[name]} {coming[name]}" if name in coming else None for name in names})
    finished = False
    try:
        yield notes
        finished = True
    finally:
        after = {name: file_digest(folder / name) for name in names}
        for name in [name for name in copies if after[name] == before[name]]:
            _drop_copy(copies.pop(name))
            if not finished:  # It is still the person's.
                after[name] = own.get(name)
        record_files(folder, after, forget=[name for name in names if after[name] is None])
    for name, copy in copies.items():
        if name in own:
            notes.append(f"{name} had been changed outside Morula; that version is kept as {copy.name}.")
    if set(copies) - set(own):
        notes.append(_earlier_note(earlier))


def discard(folder: Path, names: Collection[str], *, home: Path | None = None) -> list[str]:
    """Remove these files, and give the notes of `guarding`."""
    if not (present := [name for name in names if (folder / name).exists()]):
        return []
    with guarding(folder, present, home=home) as notes:
        for name in present:
            remove_file(folder / name)
    return notes


def keep_foreign(folder: Path, own: Digests, names: Collection[str], home: Path) -> list[str]:
    """Before a folder is replaced as a whole, copy a person's versions of these files out of it, and give notes."""
    copies = [_keep_copy(folder / name, home / EARLIER) for name in foreign_names(folder, own, names)]
    return [_earlier_note(home / EARLIER)] * bool(copies)


def record_files(folder: Path, digests: Mapping[str, str | None], forget: Collection[str] = ()) -> None:
    """Say that these are Morula's own versions."""
    if digests:
        known = _written(folder) | dict(digests)
        if names := sorted(set(known) - set(forget)):
            Written(digests={name: known[name] for name in names}).write(folder)
        else:
            remove_file(folder / Written.FILE)


def _written(folder: Path) -> Digests:
    """Without a readable record every file counts as a person's, which loses nothing."""
    with suppress(MorulaError):
        return record.digests if (record := Written.read(folder)) else {}
    return {}


def _earlier_note(earlier: Path) -> str:
    return f"Older files that may hold edits of yours are kept in {earlier}. If you made none, delete that folder."


def _keep_copy(path: Path, earlier: Path | None) -> Path:
    """Copy a file into `earlier`, or else beside it. The copy is named after its content, so it replaces no other."""
    mark = str(file_digest(path))[:MARK_DIGITS]
    copy = earlier / f"{path.stem}-{mark}{path.suffix}" if earlier else path.with_stem(f"{path.stem}.edited-{mark}")
    while copy.exists() and file_digest(copy) != file_digest(path):  # A copy may have been edited in its turn.
        copy = copy.with_stem(f"{copy.stem}+")
    if path.is_file():
        copy_file(path, copy)
    elif not copy.exists():
        with replacing_folder(copy, "", "") as partial:
            shutil.copytree(path, partial, dirs_exist_ok=True)
    return copy


def _drop_copy(copy: Path) -> None:
    remove(copy)
    if copy.parent.name == EARLIER and not any(copy.parent.iterdir()):
        copy.parent.rmdir()
