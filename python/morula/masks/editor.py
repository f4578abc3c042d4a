"""Correcting the class masks of a movie or a scan, plane by plane."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from morula.arrays import Bools
from morula.errors import MorulaError
from morula.folders.corrections import Correction
from morula.images import Region
from morula.images.regions import brushed, enclosed
from morula.masks import classes
from morula.masks.folder import MaskClass, Masks
from morula.masks.stack import MaskPlane

Drawing = Callable[[MaskPlane, Bools, int, Sequence[MaskClass]], MaskPlane]


class MaskEditor:
    """The edits of class masks. `number` is a plane's, `name` a class's, and a path is (y, x) pixels from 0.

    Each edit is on disk when its call returns, and makes its plane count as checked.
    """

    def __init__(self, masks: Masks) -> None:
        self.masks = masks
        self.noun = "frame" if masks.workflow == "zygote" else "slice"

    def paint(self, number: int, name: str, path: ArrayLike, radius: float) -> None:
        """Brush a class over all but the classes within it."""
        self._draw("paint", "Painted", classes.add, number, name, brushed(self._shape, 0, path, radius))

    def erase(self, number: int, name: str, path: ArrayLike, radius: float) -> None:
        """Rub out a class, which leaves the one around it."""
        self._draw("erase", "Erased", classes.remove, number, name, brushed(self._shape, 0, path, radius))

    def fill(self, number: int, name: str, path: ArrayLike) -> None:
        """Paint all inside a closed path."""
        self._draw("fill", "Filled in", classes.add, number, name, enclosed(self._shape, 0, path))

    def cut(self, number: int, name: str, path: ArrayLike) -> None:
        """Erase all inside a closed path."""
        self._draw("cut", "Cut out", classes.remove, number, name, enclosed(self._shape, 0, path))

    def outline(self, number: int, name: str, path: ArrayLike) -> None:
        """Make a closed path the only outline of a class."""
        self._draw("outline", "Outlined", classes.redraw, number, name, enclosed(self._shape, 0, path))

    def copy(self, number: int, source: int) -> None:
        """Give a plane the mask of another."""
        text = f"Copied the mask of {self.noun} {source} to {self.noun} {number}"
        self.masks.correct(number, self.masks.read(source), "copy", text)

    def confirm(self, number: int) -> None:
        """Say that a plane is right as it is."""
        if number in self.masks.logged():
            raise MorulaError(f"{self.noun.capitalize()} {number} is checked already.")
        plane = self.masks.read(number)
        self.masks.correct(
            number, plane, "confirm", f"Marked {self.noun} {number} as {'right' if plane.any() else 'rightly empty'}"
        )

    def revert(self, number: int) -> None:
        """Go back to the computed plane, which no longer counts as checked."""
        self.masks.adopt(number)
        if number not in self.masks.logged():
            raise MorulaError(f"{self.noun.capitalize()} {number} has not been corrected or checked.")
        self.masks.correct(number, None, "revert", f"Dropped the corrections of {self.noun} {number}")

    def undo(self) -> Correction:
        """Take back the last edit that is in force, and return it."""
        return self.masks.undo()

    def redo(self) -> Correction:
        """Make the last undone edit again, and return it."""
        return self.masks.redo()

    @property
    def _shape(self) -> tuple[int, int, int]:
        return 1, *self.masks.shape

    def _draw(self, action: str, verb: str, how: Drawing, number: int, name: str, where: tuple[Region, Bools]) -> None:
        names = [each.name for each in self.masks.classes]
        if name not in names:
            raise MorulaError(f"{self.masks.folder} has no class {name}. Choose from {', '.join(names)}.")
        before, area = self.masks.read(number), np.zeros(self.masks.shape, bool)
        area[where[0][1:]] = where[1]
        if np.array_equal(after := how(before, area, names.index(name) + 1, self.masks.classes), before):
            raise MorulaError(f"That changes nothing of the {name}. Check which class is chosen.")
        self.masks.correct(number, after, action, f"{verb} {name} in {self.noun} {number}")
