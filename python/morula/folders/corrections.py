"""`corrections.jsonl`: every manual edit, append-only. `docs/correcting.md` describes the format.

An edit counts from the moment that its line is whole. Its label files are written before that, under hidden names
that hold the line's number, and are renamed after it. So a kill leaves either files without a line, which are
dropped, or a line whose files only need their names: `settle` does both.
"""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, NonNegativeInt, PositiveInt, ValidationError

from morula.atomic import remove_file, rename
from morula.errors import MorulaError
from morula.folders.renumbering import Renumbering
from morula.lineage import Nucleus, Pin
from morula.lineage.mending import Mending
from morula.lineage.tags import Tag

LOG_FORMAT = 1
WAITING = re.compile(r"\.edit-(\d+)-(.+)")
"""The name of a label file that waits for its line: the line's number, then the file's own name."""


class Change(BaseModel):
    """Voxels of one frame that went from one label to another. Label 0 is background."""

    t: int
    old: NonNegativeInt
    new: NonNegativeInt
    runs: list[tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt, PositiveInt]]
    """Rows of voxels along x: the first one's z, y and x, counted from 0, and how many there are."""


class FateChange(BaseModel):
    """What `fates.csv` said of the cell of an edit's nucleus, and what it then says. None is no row."""

    old: str | None
    new: str | None


class Correction(BaseModel):
    """One line of the log."""

    format: int = LOG_FORMAT
    number: int = 0
    """The line's number, which is one more than that of the line before."""
    time: str = ""
    action: str = "edit"
    """`undo`, `redo`, or an edit's name, which is only for people to read."""
    text: str = ""
    of: int | None = None
    """The number of the edit that is undone or redone."""
    nucleus: Nucleus | None = None
    """Where to look to see the edit."""
    frames: list[int] = []
    """The frames whose labels it changes or names."""
    segmentation: str | None = None
    """A digest of those frames' uncorrected labels, without which the edit has no meaning."""
    pins: list[Pin] = []
    releases: list[Nucleus] = []
    """Nuclei that are gone, or are no longer what they were: earlier pins that name them lapse."""
    changes: list[Change] = []
    mended: Mending | None = None
    """`guessed`, if the edit added a nucleus that the image hardly shows."""
    tags: list[Tag] = []
    fate: FateChange | None = None


@dataclass
class History:
    """The log, played through."""

    lines: list[Correction] = field(default_factory=list)
    done: list[Correction] = field(default_factory=list)
    """The edits in force, oldest first."""
    undone: list[Correction] = field(default_factory=list)
    """The edits that can be redone, the next one last."""

    @property
    def last_number(self) -> int:
        """The number of the last line, or 0 where there are none."""
        return self.lines[-1].number if self.lines else 0

    def add(self, line: Correction) -> None:
        """Play one more line."""
        if line.number != self.last_number + 1:
            raise ValueError(f"it has the number {line.number}, after {self.last_number}")
        if line.action in ("undo", "redo"):
            source, target = (self.done, self.undone) if line.action == "undo" else (self.undone, self.done)
            if not source or source[-1].number != line.of:
                raise ValueError(f"edit {line.of} is not the one to {line.action}")
            target.append(source.pop())
        else:
            self.done.append(line)
            self.undone.clear()
        self.lines.append(line)


class CorrectionLog:
    """The edits of one results folder."""

    def __init__(self, path: Path, labels: str = "labels") -> None:
        self.path = path
        self._labels = path.parent / labels
        self._history = History()
        self._size = 0
        """The size of the file when it was last read or written."""
        self._end = 0
        """Where its last whole line ends, before the line break."""

    def history(self) -> History:
        """Return all whole lines. A last line that was cut off was never acknowledged, and is left out."""
        if (self.path.stat().st_size if self.path.exists() else 0) != self._size:
            self._read()
        return self._history

    def pins(self) -> list[Pin]:
        """Return the decisions that are in force, oldest first."""
        pins: list[Pin] = []
        released: set[Nucleus] = set()
        renumbering = Renumbering.read(self.path.parent) or Renumbering()
        for edit in reversed(self.history().done):
            pins += [
                pin
                for pin in reversed(renumbering.translated(edit.number, edit.pins))
                if released.isdisjoint(pin.nuclei)
            ]
            released.update(edit.releases)
        return pins[::-1]

    def tags(self) -> list[Tag]:
        """Return the tags in force, oldest first. A label that was split since may be a neighbour, so it is last."""
        tags: list[Tag] = []
        released: set[Nucleus] = set()
        renumbering = Renumbering.read(self.path.parent) or Renumbering()
        for edit in reversed(self.history().done):
            for tag in reversed(edit.tags):
                now = renumbering.nuclei_now(edit.number, tag.nuclei)
                tags.append(replace(tag, nuclei=tuple(sorted(now, key=released.__contains__))))
            released.update(edit.releases)
        return tags[::-1]

    def nucleus_now(self, edit: Correction) -> Nucleus | None:
        """Return an edit's nucleus with today's label, or None if it has none or a later table lacks it."""
        renumbering = Renumbering.read(self.path.parent) or Renumbering()
        return next(iter(renumbering.nuclei_now(edit.number, [edit.nucleus] if edit.nucleus else [])), None)

    def frames(self) -> set[int]:
        """Return the frames that edits in force refer to. Segmenting those again would change their labels."""
        return {t for edit in self.history().done for t in edit.frames}

    def append(self, line: Correction, files: Mapping[str, Callable[[Path], None]] | None = None) -> Correction:
        """Add a line and replace the label files that go with it, each by its writer: all of it, or none."""
        self.settle()
        stamp = {"number": self.history().last_number + 1, "time": datetime.now(UTC).isoformat(timespec="seconds")}
        line = line.model_copy(update=stamp)
        try:
            for name, write in (files or {}).items():
                write(self._labels / f".edit-{line.number}-{name}")
            self._write(line)
        finally:
            self.settle()
        return line

    def is_waiting(self, name: str) -> bool:
        """Whether the last line's version of this label file has not got its name yet."""
        return (self._labels / f".edit-{self.history().last_number}-{name}").exists()

    def settle(self) -> None:
        """Finish, or drop, an edit that was interrupted. Only the folder's one writer may call this."""
        for waiting in sorted(self._labels.glob(".edit-*")):
            if found := WAITING.fullmatch(waiting.name):
                try:
                    if int(found[1]) == self.history().last_number:
                        rename(waiting, waiting.with_name(found[2]))
                    else:
                        remove_file(waiting)
                except OSError as error:
                    raise MorulaError(
                        f"Cannot replace {waiting.with_name(found[2])}: {error.strerror}. Close it in other programs, "
                        "and open the results again. No edit is lost."
                    ) from error

    def _write(self, line: Correction) -> None:
        empty = {name for name, value in line if value is None or value == []}
        text = b"\n" * bool(self._end) + line.model_dump_json(exclude=empty).encode() + b"\n"
        try:
            self.path.touch()
            with self.path.open("rb+") as log:
                log.truncate(self._end)
                log.seek(self._end)
                log.write(text)
                log.flush()
                os.fsync(log.fileno())
        except OSError as error:
            raise MorulaError(
                f"Cannot write {self.path}: {error.strerror}. Check the disk's free space and the folder's permissions."
            ) from error
        self._history.add(line)
        self._size = self._end + len(text)
        self._end = self._size - 1

    def _read(self) -> None:
        content = self.path.read_bytes() if self.path.exists() else b""
        history, start, end = History(), 0, 0
        for row, text in enumerate(content.split(b"\n"), 1):
            if text.strip():
                try:
                    line = Correction.model_validate_json(text.removeprefix(b"\xef\xbb\xbf"))
                    if line.format > LOG_FORMAT:
                        raise MorulaError(f"{self.path} was written by a newer Morula. Upgrade Morula to open it.")
                    history.add(line)
                    end = start + len(text)
                except ValueError as error:
                    first = error.errors()[0] if isinstance(error, ValidationError) else None
                    if first and first["type"] == "json_invalid" and start + len(text) == len(content):
                        break
                    raise MorulaError(
                        f"Line {row} of {self.path} is damaged, or from a newer Morula: "
                        f"{first['msg'] if first else error}. Restore the file from a backup, or upgrade Morula."
                    ) from error
            start += len(text) + 1
        self._history, self._size, self._end = history, len(content), end
