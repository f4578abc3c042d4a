"""The planes of a stack of class masks: as they were computed, and as a person has left them.

A person's planes are held whole by the log, so they depend on nothing that a later run replaces. The files of
`masks/` are copies, of those and of the computed planes, for other programs to open.
"""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from morula.atomic import remove_file, write_bytes
from morula.errors import MorulaError
from morula.folders.changes import changes_between
from morula.folders.corrections import Correction, CorrectionLog
from morula.folders.digests import digest, file_digest
from morula.images import Planes
from morula.masks.record import MaskRecord

CURRENT, UNCORRECTED, LOG = "masks", "uncorrected", "corrections.jsonl"

MaskPlane = NDArray[np.uint8]
"""The mask of one plane: 0 for the background, else the place of the pixel's class, from 1."""


class Masks:
    """The masks of one folder, by plane number. `open_masks` gives them to read, and `writing_masks` to write."""

    def __init__(self, folder: Path, record: MaskRecord) -> None:
        self.folder, self.record = folder, record
        self.numbers, self.shape, self.classes = record.numbers, record.shape, record.classes
        self.workflow, self.voxel_size = record.workflow, record.voxel_size_um
        self.log = CorrectionLog(folder / LOG, CURRENT)

    def images(self) -> Planes:
        """Open the images that the masks belong to."""
        return self.record.find_images(self.folder)

    def path(self, number: int, *, uncorrected: bool = False) -> Path:
        """Return the file of the current plane, or of the computed one."""
        if number not in self.numbers:
            raise MorulaError(f"{self.folder} has no plane {number}. Give {self.numbers[0]} to {self.numbers[-1]}.")
        return self.folder / (UNCORRECTED if uncorrected else CURRENT) / f"{int(number):05d}.tif"

    def read(self, number: int, *, uncorrected: bool = False) -> MaskPlane:
        """Return the person's plane if there is one, else the computed one, else background."""
        path = self.path(number, uncorrected=uncorrected)
        if not uncorrected and (self.log.is_waiting(path.name) or not path.exists()):
            return self._expected(number, self.log.history().done)
        return self._decoded(path) if path.exists() else np.zeros(self.shape, np.uint8)

    def missing(self) -> list[int]:
        """Return the planes that are not computed yet."""
        return [number for number in self.numbers if not self.path(number, uncorrected=True).exists()]

    def logged(self) -> set[int]:
        """Return the planes that a person has corrected or confirmed in Morula."""
        numbers: set[int] = set()
        for edit in self.log.history().done:
            (numbers.difference_update if edit.releases else numbers.update)(edit.frames)
        return numbers

    def checked(self) -> list[int]:
        """Return the planes that a person has corrected or confirmed, in Morula or in another program."""
        logged = self.logged()
        return [number for number in self.numbers if number in logged or self._saved_elsewhere(number)]

    def digest(self) -> str:
        """Return a digest that changes with any current plane."""
        files = [file_digest(self.path(number)) for number in self.numbers]
        return digest(files, [edit.number for edit in self.log.history().done])

    def write_computed(self, number: int, plane: NDArray[Any]) -> None:
        """Replace a computed plane. A person's plane stays the current one."""
        content = self._encoded(self._valid(plane, f"The mask of plane {number}"))
        self.drop_computed(number)
        write_bytes(self.path(number, uncorrected=True), content)
        if number not in self.logged():
            write_bytes(self.path(number), content)

    def drop_computed(self, number: int) -> None:
        """Remove a computed plane. Its copy goes first, so that no kill leaves one that looks like a person's work."""
        self.adopt(number)
        if number not in self.logged():
            remove_file(self.path(number))
        remove_file(self.path(number, uncorrected=True))

    def correct(self, number: int, plane: NDArray[Any] | None, action: str, text: str) -> None:
        """Make a plane the person's, as one edit; with None, go back to the computed plane."""
        self.adopt(number)
        self._record(int(number), plane, action, text)

    def undo(self) -> Correction:
        """Take back the last edit that is in force, and return it."""
        history = self.log.history()
        if not history.done:
            raise MorulaError("There is nothing to undo.")
        self.adopt(history.done[-1].frames[0])
        *earlier, edit = history.done
        self._commit(Correction(action="undo", of=edit.number, text=f"Undid: {edit.text}"), edit.frames[0], earlier)
        return edit

    def redo(self) -> Correction:
        """Make the last undone edit again, and return it."""
        history = self.log.history()
        if history.undone:
            self.adopt(history.undone[-1].frames[0])
        if not history.undone:
            raise MorulaError("There is nothing to redo.")
        edit = history.undone[-1]
        line = Correction(action="redo", of=edit.number, text=f"Redid: {edit.text}")
        self._commit(line, edit.frames[0], [*history.done, edit])
        return edit

    def adopt(self, number: int) -> None:
        """Log what another program has saved in a plane's file, and restore the file if it is missing."""
        path, computed = self.path(number), self.path(number, uncorrected=True)
        if self.log.is_waiting(path.name):
            self.log.settle()
        if self._saved_elsewhere(number):
            self._record(number, self.read(number), "import", f"Took {path.name} as another program saved it")
        elif not path.exists() and (computed.exists() or number in self.logged()):
            write_bytes(path, self._content(number, self.log.history().done))

    def _saved_elsewhere(self, number: int) -> bool:
        current = file_digest(self.path(number))
        if current is None or (
            current == file_digest(self.path(number, uncorrected=True)) and number not in self.logged()
        ):
            return False
        return not np.array_equal(self.read(number), self._expected(number, self.log.history().done))

    def _record(self, number: int, plane: NDArray[Any] | None, action: str, text: str) -> None:
        done, blank = self.log.history().done, np.zeros(self.shape, np.uint8)
        before, after = self._replayed(number, done), blank if plane is None else self._valid(plane, "The new mask")
        whole = (slice(0, 1), slice(0, self.shape[0]), slice(0, self.shape[1]))
        changes = changes_between(number, whole, (blank if before is None else before)[None], after[None])
        releases = [(number, 0)] if plane is None else []
        edit = Correction(action=action, text=text, frames=[number], changes=changes, releases=releases)
        self._commit(edit, number, [*done, edit])

    def _commit(self, line: Correction, number: int, edits: Sequence[Correction]) -> None:
        content = self._content(number, edits)
        self.log.append(line, {self.path(number).name: lambda path: write_bytes(path, content)})

    def _content(self, number: int, edits: Sequence[Correction]) -> bytes:
        computed = self.path(number, uncorrected=True)
        if self._replayed(number, edits) is None and computed.exists():
            return computed.read_bytes()
        return self._encoded(self._expected(number, edits))

    def _expected(self, number: int, edits: Sequence[Correction]) -> MaskPlane:
        plane = self._replayed(number, edits)
        return self.read(number, uncorrected=True) if plane is None else plane

    def _replayed(self, number: int, edits: Sequence[Correction]) -> MaskPlane | None:
        own = [edit for edit in edits if number in edit.frames]
        if not own or own[-1].releases:
            return None
        plane = np.zeros(self.shape, np.uint8)
        for change in (change for edit in own for change in edit.changes):
            for _, y, x, length in change.runs:
                plane[y : y + 1, x : x + length] = change.new
        return plane

    def _valid(self, plane: NDArray[Any], name: str) -> MaskPlane:
        whole = plane.shape == self.shape and (plane.dtype.kind in "biu" or not (plane % 1).any())
        if not whole or not 0 <= plane.min() <= plane.max() <= len(self.classes):
            values = ", ".join(f"{value} for {each.name}" for value, each in enumerate(self.classes, 1))
            raise MorulaError(
                f"{name} is not {self.shape[1]} x {self.shape[0]} pixels with 0 for the background and {values}. "
                "Make it so, or delete it."
            )
        return plane.astype(np.uint8, copy=False)

    def _decoded(self, path: Path) -> MaskPlane:
        try:
            with tifffile.TiffFile(io.BytesIO(path.read_bytes())) as file:
                plane = file.pages[0].asarray() if file.pages[0].shape == self.shape else np.zeros(0)
        except Exception as error:  # The decoders have no common exception.
            raise MorulaError(f"{path} is damaged ({error}). Delete it, and run the command again.") from error
        return self._valid(plane, str(path))

    def _encoded(self, plane: MaskPlane) -> bytes:
        file, size = io.BytesIO(), self.voxel_size
        tags = {"min": 0, "max": len(self.classes)} | ({"unit": "micron"} if size else {})
        resolution = size and (1 / size[2], 1 / size[1])
        packing: dict[str, Any] = {"compression": "zlib", "compressionargs": {"level": 2}, "maxworkers": 1}
        tifffile.imwrite(file, plane, imagej=True, metadata=tags, resolution=resolution, **packing)
        return file.getvalue()
