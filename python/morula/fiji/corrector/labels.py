"""What clicks, strokes and keys mean for the labels of nuclei. There is no lineage here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from morula.correct.editor import LabelEditor
from morula.correct.owners import brush_owner, eraser_owner, outline_owner
from morula.correct.spot import Spot
from morula.errors import MorulaError
from morula.fiji.corrector.commands import COMMANDS, TOOLS, KeyCommand
from morula.fiji.corrector.projection import depth_at
from morula.folders.corrections import Correction
from morula.images.regions import Point, region_around

NOWHERE = Spot(0, (0, 0, 0))
SKIPPED_RADII = 3.0
"""A drawing goes to the selected nucleus from this far above or below it, in radii of a typical nucleus."""


class LabelControls:
    """Each command is the method of its name, called with the selected spot if it needs one, then with its clicks."""

    def __init__(self, editor: LabelEditor) -> None:
        self.editor = editor
        self.selected: Spot | None = None
        self.go: Spot | None = None
        """Where the window should move to."""
        self.message = ""
        self.waiting: KeyCommand | None = None
        """The tool in hand, or the command that waits for clicks."""
        self._spots: list[Spot] = []

    @property
    def commands(self) -> list[KeyCommand]:
        """The commands that this class carries out."""
        return [command for command in COMMANDS.values() if hasattr(self, command.name)]

    @property
    def prompt(self) -> str:
        """What the user should do now."""
        return self.waiting.prompts[len(self.clicks)] if self.waiting else ""

    @property
    def clicks(self) -> list[Spot]:
        """The clicks that the waiting command has had."""
        return self._spots[self.waiting.on_selected :] if self.waiting else []

    def press(self, name: str, *, words: Sequence[str] = ()) -> None:
        """A command's key, with the answer to its question if it has one."""
        command, before, self.waiting = COMMANDS[name], self.waiting, None
        if before and name in ("cancel", before.name):
            return
        if before and before.name in TOOLS and name in ("undo", "redo", "interpolate"):
            self.waiting = before
        if command.on_selected and not (self.selected and self.selected.label):
            raise MorulaError("Click a nucleus first, then give the command.")
        spots = [self.selected] if command.on_selected and self.selected else []
        if command.prompts:
            self.waiting, self._spots = command, spots
        else:
            getattr(self, name)(*spots, *words)

    def click(self, t: int, point: Point, travel: bool, projected: bool = False) -> None:
        """A click in a picture. In a projection of all slices, its z is that of what shows there."""
        if projected:
            point = (depth_at(self.editor.recent, t, point), point[1], point[2])
        voxel = region_around(self.editor.labels(t).shape, [point], 0)
        self.take(Spot(t, (point[0], point[1], point[2]), int(self.editor.labels(t).read(voxel).sum())), travel)

    def take(self, spot: Spot, travel: bool) -> None:
        """Select a spot, or give it to the waiting command. With `travel`, the window moves there."""
        if (command := self.waiting) is None or command.name in TOOLS:
            self.select(spot)
            self.go = spot if travel else None
            return
        if not spot.label and command.name != "add":
            raise MorulaError("There is no nucleus there. Click inside an outline.")
        if len(self.clicks) + 1 < len(command.prompts):
            self._spots.append(spot)
        else:
            getattr(self, command.name)(*self._spots, spot)
            self.waiting, self.go = None, self.selected if travel else None

    def drag(self, t: int, z: int, path: list[list[float]], radius: float) -> None:
        """A stroke of the tool in hand."""
        if self.waiting and self.waiting.name in TOOLS:
            getattr(self, self.waiting.name)(t, z, np.array(path, float), radius)

    def step(self, t: int) -> None:
        """The window has moved to another frame."""
        self.selected = self.selected and replace(self.selected, t=t, label=0)

    def select(self, spot: Spot) -> None:
        """Select a nucleus at its centre, or a bare place."""
        if spot.label:
            box = self.editor.box(spot.t, spot.label)
            z, y, x = ((part.start + part.stop - 1) / 2 for part in box)
            spot = replace(spot, point=(z, y, x))
        self.selected = spot

    def cancel(self) -> None:
        self.selected = None

    def add(self, click: Spot) -> None:
        self.edit(partial(self.editor.add, click.t, click.point))

    def delete(self, spot: Spot) -> None:
        self.edit(partial(self.editor.delete, spot.t, spot.label))

    def merge(self, spot: Spot, other: Spot) -> None:
        if other.t != spot.t:
            raise MorulaError(f"Both pieces must be in frame {spot.t}. To join nuclei of two frames, link them.")
        self.edit(partial(self.editor.merge, spot.t, spot.label, other.label))

    def split(self, spot: Spot) -> None:
        self.edit(partial(self.editor.split, spot.t, spot.label))

    def split_at(self, first: Spot, second: Spot) -> None:
        if first.nucleus != second.nucleus:
            raise MorulaError(f"Both clicks must be inside one outline: nucleus {first.label} of frame {first.t}.")
        self.edit(partial(self.editor.split, first.t, first.label, (first.point, second.point)))

    def brush(self, t: int, z: int, path: np.ndarray, radius: float) -> None:
        label = brush_owner(self.editor.labels(t), self._selected_in(t), z, path, radius, self._depth(t))
        self.edit(partial(self.editor.paint, t, z, path, radius, label))

    def eraser(self, t: int, z: int, path: np.ndarray, radius: float) -> None:
        label = eraser_owner(self.editor.labels(t), self._selected_in(t), z, path, radius)
        self.edit(partial(self.editor.erase, t, z, path, radius, label))

    def outline(self, t: int, z: int, path: np.ndarray, radius: float) -> None:
        label = outline_owner(self.editor.labels(t), self._selected_in(t), z, path, self._depth(t))
        self.edit(partial(self.editor.outline, t, z, path, label))

    def interpolate(self, spot: Spot) -> None:
        self.edit(partial(self.editor.interpolate, spot.t, spot.label))

    def undo(self) -> None:
        self._visit(self.edit(self.editor.undo))

    def redo(self) -> None:
        self._visit(self.edit(self.editor.redo))

    def import_rois(self, source: str, t: int, z: int) -> None:
        """Take labels from the ROI Manager's zip, or from files that the user chose."""
        self.edit(partial(self.editor.import_rois, Path(source), t, z))

    def edit(self, make: Callable[[], Any]) -> Correction:
        """Make an edit, say so, and select what it was about."""
        undone = make()
        line = self.editor.log.history().lines[-1]
        self.message = f"{line.text}."
        edit: Correction = undone if line.of else line
        self.changed()
        if edit.nucleus:
            runs = [run for change in edit.changes for run in change.runs]
            z, y, x = np.mean(runs, axis=0)[:3].tolist() if runs else (self.selected or NOWHERE).point
            self.selected = Spot(edit.nucleus[0], (z, y, x), edit.nucleus[1])
        if self.selected:
            exists = self.selected.label and (self.editor.labels(self.selected.t).voxels == self.selected.label).any()
            self.select(self.selected if exists else replace(self.selected, label=0))
        return edit

    def changed(self) -> None:
        """Called when an edit is on disk."""

    def _visit(self, edit: Correction) -> None:
        drawn = edit.action in ("paint", "erase", "outline") and self.selected
        self.go = replace(drawn, point=(edit.changes[0].runs[0][0], *drawn.point[1:])) if drawn else self.selected

    def _selected_in(self, t: int) -> int:
        return self.selected.label if self.selected and self.selected.t == t else 0

    def _depth(self, t: int) -> float:
        return SKIPPED_RADII * self.editor.typical_radius(t) / self.editor.voxel_size[0]
