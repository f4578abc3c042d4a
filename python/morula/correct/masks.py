"""Correcting the class masks of a movie or a scan, plane by plane."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from morula.correct import classes
from morula.correct.regions import brushed, enclosed
from morula.correct.shapes import Mask
from morula.errors import MorulaError
from morula.folders.corrections import Correction
from morula.images import Region, open_planes
from morula.masks.folder import MaskClass, Masks, holding_masks, is_masks, open_masks, writing_masks
from morula.masks.stack import Plane

Drawing = Callable[[Plane, Mask, int, Sequence[MaskClass]], Plane]


def start_masks(images: str | Path, folder: str | Path, *, workflow: str | None = None) -> None:
    """Make a folder of empty masks to draw in, or tell an existing one where its images are now.

    `workflow` is `cartilage`, which is the default for a new folder, or `zygote`.
    """
    old = open_masks(folder) if is_masks(folder) else None
    workflow = workflow or (old.workflow if old else "cartilage")
    kinds = old.classes if old and old.workflow == workflow else _classes_of(workflow)
    planes = open_planes(replace(old.record.source, path=str(images)) if old else images)
    size = (old and old.voxel_size) or planes.voxel_size
    with writing_masks(folder, planes, kinds, workflow=workflow, method=None, voxel_size=size):
        pass


@contextmanager
def correcting_masks(folder: str | Path) -> Iterator["MaskEditor"]:
    """Open a folder of masks for correction, as its only writer."""
    with holding_masks(folder) as masks:
        yield MaskEditor(masks)


class MaskEditor:
    """`number` is a plane's, `name` a class's, and a path is (y, x) points in pixels from 0.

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

    def _draw(self, action: str, verb: str, how: Drawing, number: int, name: str, where: tuple[Region, Mask]) -> None:
        names = [each.name for each in self.masks.classes]
        if name not in names:
            raise MorulaError(f"{self.masks.folder} has no class {name}. Choose from {', '.join(names)}.")
        before, area = self.masks.read(number), np.zeros(self.masks.shape, bool)
        area[where[0][1:]] = where[1]
        if np.array_equal(after := how(before, area, names.index(name) + 1, self.masks.classes), before):
            raise MorulaError(f"That changes nothing of the {name}. Check which class is chosen.")
        self.masks.correct(number, after, action, f"{verb} {name} in {self.noun} {number}")


def _classes_of(workflow: str) -> Sequence[MaskClass]:
    if workflow == "cartilage":
        return [MaskClass("cartilage")]
    if workflow == "zygote":
        from morula.zygote.classes import CLASSES

        return [MaskClass(name, within) for name, within in CLASSES.items()]
    raise MorulaError(f"There are no masks for the workflow {workflow}. Choose cartilage or zygote.")
