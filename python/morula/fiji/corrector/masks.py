"""The child process that holds a folder of class masks: what clicks, strokes and keys mean there."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from morula.arrays import Voxels
from morula.correct.masks import correcting_masks
from morula.errors import MorulaError
from morula.fiji.child import serve
from morula.fiji.corrector.commands import COMMANDS, KeyCommand
from morula.fiji.corrector.planes import CHOOSE, Fields, PlaneService, colour, listed
from morula.images import Planes
from morula.masks.folder import masks_folder
from morula.progress import Progress
from morula.words import count

KEPT_PLANES = 8
CHECKED_COLOUR = 0x7CE06A
DRAW, CHECK = "Draw the chosen class", "Check"
TOOLS = {
    tool.name: tool
    for tool in (
        KeyCommand(DRAW, "brush", ("B",), "Brush", ("Drag to paint {}.",)),
        KeyCommand(DRAW, "eraser", ("E",), "Eraser", ("Drag to rub out {}.",)),
        KeyCommand(DRAW, "fill", ("F",), "Fill an outline", ("Drag round an area to fill it with {}.",)),
        KeyCommand(DRAW, "cut", ("X",), "Cut out an outline", ("Drag round an area to clear it of {}.",)),
        KeyCommand(DRAW, "outline", ("O",), "Redraw all of it", ("Drag round all of the {}; the old outline goes.",)),
    )
}
OTHERS = (
    KeyCommand(CHECK, "confirm", ("R", "Enter"), "Right as it is"),
    KeyCommand(CHECK, "copy", ("C",), "Copy the nearest checked"),
    KeyCommand(CHECK, "revert", ("Delete", "Backspace"), "Drop my corrections here"),
    KeyCommand(CHECK, "next_checked", ("Tab",), "Next checked"),
    KeyCommand(CHECK, "previous_checked", ("Shift+Tab",), "Previous checked"),
    COMMANDS["undo"],
    COMMANDS["redo"],
    KeyCommand(COMMANDS["cancel"].group, "cancel", ("Esc",), "Put the tool down"),
)


class MaskService(PlaneService):
    """The tool stays in hand through all other commands."""

    def open(self, request: Fields, progress: Progress) -> Fields:
        self.editor = self.closer.enter_context(correcting_masks(masks_folder(Path(request["path"]))))
        masks = self.masks = self.editor.masks
        images = masks.images()
        self.numbers, self.shape = masks.numbers, masks.shape
        self.names = [each.name for each in masks.classes]
        self.chosen, self.tool = 0, ""
        self._image = lru_cache(KEPT_PLANES)(lambda t: plane_of(images, t))
        done = masks.log.history().done
        middle = 0 if self.editor.noun == "frame" else len(self.numbers) // 2
        self.go = done[-1].frames[0] if done else self.numbers[middle]
        size = masks.voxel_size[1:] if masks.voxel_size else images.pixel_size
        return {
            "movie": self.movie(masks.folder.resolve().name, self.editor.noun.capitalize(), images.dtype, size),
            "commands": listed("Class", self.names, [*TOOLS.values(), *OTHERS]),
            "classes": [colour(place) for place in range(len(self.names))],
        }

    def pixels(self, t: int) -> tuple[Voxels, Voxels]:
        return self._image(t), self.masks.read(t)

    def describe(self) -> Fields:
        checked, noun = self.masks.logged(), self.editor.noun
        edges = np.flatnonzero(np.diff([0, *(number in checked for number in self.numbers), 0])).reshape(-1, 2)
        idle = f"Choose a class and a tool, and correct the {noun}. If it is right as it is, press R."
        return {
            "headline": TOOLS[self.tool].prompts[0].format(self.names[self.chosen]) if self.tool else idle,
            "advice": f"A {noun} that you draw on counts as checked, and training learns from all of it: finish it.",
            "about": f"{len(checked):,} of {count(len(self.numbers), noun)} checked",
            "tally": f"{count(len(self.masks.log.history().done), 'edit')} saved",
            "spans": [
                {"first": a, "last": b - 1, "name": "checked", "colour": CHECKED_COLOUR} for a, b in edges.tolist()
            ],
            "chosen": f"{CHOOSE}{self.chosen}",
            "value": self.chosen + 1,
            "waiting": self.tool or None,
            "drawing": bool(self.tool),
        }

    def press(self, name: str, t: int) -> None:
        if name in TOOLS:
            self.tool = "" if name == self.tool else name
        else:
            super().press(name, t)

    def choose(self, t: int, place: int) -> None:
        self.chosen = place

    def click(self, t: int, point: list[float], travel: bool) -> None:
        """Choose the class under the mouse."""
        y, x = np.round(point[1:]).astype(int).clip(0, np.subtract(self.shape, 1))
        if value := int(self.masks.read(t)[y, x]):
            self.chosen, self.message = value - 1, f"Chose {self.names[value - 1]}."

    def drag(self, t: int, z: int, path: list[list[float]], radius: float) -> None:
        """A stroke of the tool in hand."""
        name = self.names[self.chosen]
        if self.tool in ("brush", "eraser"):
            (self.editor.paint if self.tool == "brush" else self.editor.erase)(t, name, path, radius)
        elif self.tool:
            getattr(self.editor, self.tool)(t, name, path)
        else:
            return
        self._say()

    def confirm(self, t: int) -> None:
        self.editor.confirm(t)
        self._say()

    def copy(self, t: int) -> None:
        if not (others := sorted(self.masks.logged() - {t})):
            raise MorulaError(f"No other {self.editor.noun} is checked yet.")
        self.editor.copy(t, min(others, key=lambda other: abs(other - t)))
        self._say()

    def revert(self, t: int) -> None:
        self.editor.revert(t)
        self._say()

    def next_checked(self, t: int) -> None:
        self.jump(sorted(self.masks.logged()), t, 1, f"checked {self.editor.noun}")

    def previous_checked(self, t: int) -> None:
        self.jump(sorted(self.masks.logged()), t, -1, f"checked {self.editor.noun}")

    def undo(self, t: int) -> None:
        self.go = self.editor.undo().frames[0]
        self._say()

    def redo(self, t: int) -> None:
        self.go = self.editor.redo().frames[0]
        self._say()

    def cancel(self, t: int) -> None:
        self.tool = ""

    def _say(self) -> None:
        self.message = f"{self.masks.log.history().lines[-1].text}."


def plane_of(images: Planes, number: int) -> Voxels:
    """Find a plane by its number, since files may have come or gone since the masks were made."""
    if number not in images.numbers:
        raise MorulaError(f"Its image is no longer in {images.source.path}. Put it back.")
    return images[images.numbers.index(number)]


if __name__ == "__main__":
    serve(MaskService().answer)
