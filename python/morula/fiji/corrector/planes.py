"""What the window needs for any stack of planes: pictures, a list of keys, and a timeline."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from typing import Any

import numpy as np

from morula.arrays import Voxels
from morula.errors import MorulaError
from morula.fiji.child import Message
from morula.fiji.corrector.commands import KeyCommand
from morula.fiji.corrector.contrast import Contrast, whole_contrast
from morula.fiji.corrector.palette import PALETTE
from morula.progress import Progress

Fields = dict[str, Any]
CHOICE_KEYS = [*"1234567890", *(f"Shift+{digit}" for digit in "1234567890")]
CHOOSE = "choose "
"""The command for one class or stage is named by this word and its place in the list."""


class PlaneService(ABC):
    """Answers `open`, then what the user does, then `close`. A command is the method of its name, given the plane."""

    numbers: Sequence[int]
    shape: tuple[int, int]

    def __init__(self) -> None:
        self.closer = ExitStack()
        self.message, self.refused = "", False
        self.go: int | None = None
        """The plane that the window should move to."""

    @abstractmethod
    def open(self, request: Fields, progress: Progress) -> Fields:
        """Take hold of the files. The reply has `movie` and `commands`."""

    @abstractmethod
    def pixels(self, t: int) -> tuple[Voxels, Voxels]:
        """A plane's image and its classes."""

    @abstractmethod
    def describe(self) -> Fields:
        """The banner's lines, and the timeline's `spans`."""

    @abstractmethod
    def choose(self, t: int, place: int) -> None:
        """The key of a class or a stage."""

    def press(self, name: str, t: int) -> None:
        """Carry out the command whose key was pressed."""
        if name.startswith(CHOOSE):
            self.choose(t, int(name.removeprefix(CHOOSE)))
        else:
            getattr(self, name)(t)

    def answer(self, request: Message, progress: Progress) -> Message:
        """Answer one request of the window. A refusal is part of the state, and no fault."""
        fields = dict(request.fields)
        action = fields.pop("do")
        if action == "picture":
            return self._picture(fields)
        if action == "close":
            self.closer.close()
            return Message()
        self.message, self.refused, self.go = "", False, None
        state = self.open(fields, progress) if action == "open" else {}
        try:
            if action not in ("open", "embryo", "leave"):
                getattr(self, action)(**fields)
        except MorulaError as error:
            self.message, self.refused = str(error), True
        first = self.numbers[0] if self.go is None else self.go
        state |= {"embryo": {"t": first, "z": 0, "box": [0, 0, *self.shape]}, "prompt": "", "clicks": [], "marks": []}
        state |= self.describe() | {"message": self.message, "refused": self.refused}
        return Message(state | ({} if self.go is None else {"go": {"t": self.go, "point": [0, 0, 0], "label": 0}}))

    def jump(self, places: Sequence[int], t: int, step: int, what: str) -> None:
        """Go to the nearest of some planes after `t`, or with a negative step before it."""
        if not (beyond := [place for place in places if (place - t) * step > 0]):
            raise MorulaError(f"There is no {what} {'after' if step > 0 else 'before'} this one.")
        self.go = min(beyond, key=lambda place: abs(place - t))

    def movie(self, name: str, plane: str, dtype: np.dtype[Any], pixel_size: Sequence[float] | None) -> Fields:
        """Say what the stack is like. `plane` is what one is called."""
        self._dtype = np.dtype("<u2" if np.can_cast(dtype, np.uint16) else "<f4")
        fields = {"name": name, "plane": plane, "frames": list(self.numbers), "shape": [1, *self.shape]}
        return fields | {"voxel_size": pixel_size and [1, *pixel_size], "bits": 8 * self._dtype.itemsize}

    def _picture(self, request: Fields) -> Message:
        image, classes = self.pixels(request["t"])
        low = np.clip(request["low"], 0, np.subtract((1, *self.shape), 1))
        high = np.clip(request["high"], low + 1, (1, *self.shape))
        box = tuple(map(slice, low[1:], high[1:]))
        fields = {"t": request["t"], "low": low.tolist(), "high": high.tolist()}
        if (old := request.get("contrast")) is not None:
            new = whole_contrast(image)
            if not old or not Contrast(*old).suits(new):
                fields["contrast"] = list(asdict(new).values())
        return Message(fields, image[box].astype(self._dtype).tobytes() + classes[box].astype("<i4").tobytes())


def colour(place: int) -> int:
    """The colour of a class or a stage."""
    return PALETTE[place % len(PALETTE)]


def listed(group: str, names: Sequence[str], commands: Sequence[KeyCommand]) -> list[Fields]:
    """The list of keys: one for each class or stage, with its colour, and then the commands."""
    keys = [*CHOICE_KEYS, *[""] * len(names)]
    choices = [KeyCommand(group, f"{CHOOSE}{place}", (keys[place],), name) for place, name in enumerate(names)]
    return [*(asdict(each) | {"colour": colour(place)} for place, each in enumerate(choices)), *map(asdict, commands)]
