"""What each axis of a stored array is: as the user says, else as the file says, else as is likeliest."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from morula.errors import MorulaError
from morula.images.limits import check_counts
from morula.images.movie import WHOLE, Region, Shape
from morula.images.stored import StoredFrame
from morula.mentions import option
from morula.words import sides

MAX_CHANNELS = 7
"""As many channels as ImageJ can overlay. A longer such axis in a file without planes is a mislabelled stack."""
MAX_SAMPLES = 4
"""Colours of a pixel. So short a last axis, among four or more without names, is not the image's width."""
UNNAMED, SPARE = "?", "1"
"""The signs for an axis that its file does not name, and one of size one that stands for nothing."""
WORDS = {
    "T": ("t", "time", "times", "timepoint", "frame", "frames"),
    "C": ("c", "ch", "channel", "channels", "rgb", "wavelength"),
    "Z": ("z", "depth", "slice", "slices", "plane", "planes"),
    "Y": ("y", "height"),
    "X": ("x", "width"),
    "P": ("p", "r", "m", "v", "pos", "position", "scene", "series", "tile", "view", "angle", "field", "fov", "well"),
}
STATED_AXIS = re.compile(r"([PTCZYX])=?([0-9]{0,9})")


@dataclass(frozen=True)
class Axes:
    """An array's axes have the letters P (position), T, C, Z, Y and X. Several may count positions, or channels."""

    names: str
    sizes: tuple[int, ...]
    note: str = ""
    """What the user should know, where the names are in doubt."""

    def size(self, name: str, sizes: Sequence[int] | None = None) -> int:
        """Return the length along an axis, of the array or of other `sizes`. It is 1 where there is no such axis."""
        return math.prod(size for axis, size in zip(self.names, sizes or self.sizes, strict=True) if axis == name)

    @property
    def shape(self) -> Shape:
        return self.size("Z"), self.size("Y"), self.size("X")

    def index(self, time: int, channel: int, position: int, region: Region = WHOLE) -> tuple[slice, ...]:
        """Return the slices, one for each axis, that hold a region of one frame."""
        parts = {name: slice(*part.indices(self.size(name))) for name, part in zip("ZYX", region, strict=True)}
        index = [parts.get(name, slice(0, 1)) for name in self.names]
        for name, number in ("T", time), ("C", channel), ("P", position):
            axes = [at for at, axis in enumerate(self.names) if axis == name]
            for at, start in zip(axes, np.unravel_index(number, [self.sizes[at] for at in axes]), strict=True):
                index[at] = slice(int(start), int(start) + 1)
        return tuple(index)

    def planes(self, time: int, channel: int, position: int) -> list[int]:
        """Return the numbers of a frame's planes, where the axes before y count them."""
        leading = self.sizes[: min(self.names.index("Y"), self.names.index("X"))]
        places = [np.arange(part.start, part.stop) for part in self.index(time, channel, position)[: len(leading)]]
        return np.atleast_1d(np.ravel_multi_index(places, leading)).tolist() if leading else [0]

    @property
    def order(self) -> list[int]:
        """The transposition that puts z, y and x last."""
        return sorted(range(len(self.names)), key=lambda at: "ZYX".find(self.names[at]))

    def __str__(self) -> str:
        named = zip(self.names, self.sizes, strict=True)
        return " ".join(f"{name}={size}" for name, size in named if size > 1 or name in "YX")


def letters_of(names: Iterable[object]) -> str:
    """Return the letter for each name that a file gives an axis."""
    letters = {word: letter for letter, words in WORDS.items() for word in words}
    return "".join(letters.get(str(name).strip().lower(), UNNAMED) for name in names)


def parse_axes(text: str) -> list[tuple[str, int | None]]:
    """Return the letters of `--axes`, each with its count if it has one."""
    plain = re.sub(r"[\s,;]", "", text.upper())
    axes = [(name, int(count) if count else None) for name, count in STATED_AXIS.findall(plain)]
    names = [name for name, _ in axes]
    if not axes or STATED_AXIS.sub("", plain) or len(set(names)) < len(names) or 0 in dict(axes).values():
        raise MorulaError(
            f"{option('axes', text)} does not name axes. Give the letters P (position), T, C, Z, Y and X once each, "
            "the slowest first, such as TZYX; or with counts, such as TZ24 for frames of 24 planes."
        )
    if ("Y" in names) != ("X" in names):
        raise MorulaError(f"{option('axes', text)} has only one of Y and X. Give both, or neither if they come last.")
    return axes


def name_axes(frame: StoredFrame, letters: str, sizes: Sequence[int]) -> Axes:
    """Name the axes of a frame's file, which gives them these `letters`."""
    if frame.axes:
        axes = stated_axes(frame.path, frame.axes, _with_plane(letters, sizes), sizes)
    else:
        axes = _likeliest(frame, _with_plane(letters, sizes), sizes)
    check_counts(frame.path, axes.size("T"), axes.size("C"), axes.size("P"))
    return axes


def stated_axes(source: object, text: str, letters: str, sizes: Sequence[int]) -> Axes:
    """Give the user's names to the stored axes, or else divide the stored planes by the user's counts."""
    axes = parse_axes(text)
    plane = min(letters.index("Y"), letters.index("X"))
    if "Y" not in dict(axes):
        last = [name for name in letters[plane:] if name in "YX" or name not in (*dict(axes), UNNAMED, SPARE)]
        axes += [(name, None) for name in last if name in "YX" or sizes[letters.rindex(name)] > 1]
    names = "".join(name for name, _ in axes)
    for kept in range(len(sizes)), [at for at, size in enumerate(sizes) if size > 1 or letters[at] in "YX"]:
        if len(kept) == len(axes) and all(
            count in (None, sizes[at]) for at, (_, count) in zip(kept, axes, strict=True)
        ):
            renamed = dict(zip(kept, names, strict=True))
            return Axes("".join(renamed.get(at, SPARE) for at in range(len(sizes))), tuple(sizes))
    start = min(names.index("Y"), names.index("X"))
    pixels = [size for at, size in enumerate(sizes) if at >= plane and (size > 1 or letters[at] in "YX")]
    planes, counts = math.prod(sizes[:plane]), [count for _, count in axes[:start]]
    rest, over = divmod(planes, math.prod(filter(None, counts)))
    fits = len(pixels) == len(axes) - start and all(
        count in (None, size) for (_, count), size in zip(axes[start:], pixels, strict=True)
    )
    if not fits or over or counts.count(None) > 1 or (rest > 1 and None not in counts):
        raise MorulaError(
            f"{option('axes', text)} does not fit {source}, which holds {sides(size for size in sizes if size > 1)} "
            f"values. Give a letter for each of these axes, or counts that divide its {planes:,} planes, as in TZ24."
        )
    return Axes(names, (*(count or rest for count in counts), *pixels))


def _with_plane(letters: str, sizes: Sequence[int]) -> str:
    """Where a file does not say which axes are y and x, they are its last ones."""
    if "Y" in letters and "X" in letters:
        return letters
    names = [UNNAMED if letter in "YX" else letter for letter in letters]
    if len(sizes) > 3 and set(names) == {UNNAMED} and sizes[-1] <= MAX_SAMPLES < min(sizes[-3:-1]):
        names[-1] = "C"
    unnamed = [at for at, name in enumerate(names) if name == UNNAMED]
    if len(unnamed) < 2:
        raise ValueError("it has no axes y and x")
    names[unnamed[-2]], names[unnamed[-1]] = "YX"
    return "".join(names)


def _likeliest(frame: StoredFrame, letters: str, sizes: Sequence[int]) -> Axes:
    path, one_frame, one_channel = frame.path, frame.time is None, frame.channel is None
    names = [SPARE if size == 1 and name not in "YX" else name for name, size in zip(letters, sizes, strict=True)]
    note, is_doubted = "", not frame.TRUSTED and UNNAMED not in names
    channels = sizes[names.index("C")] if "C" in names else 1
    if is_doubted and channels > MAX_CHANNELS and one_channel and "T" not in names:
        # Saved for ImageJ without naming the axes: (z, y, x) is then labelled C, and (t, z, y, x) Z and C.
        if "Z" not in names or (names.index("Z") < names.index("C") and not one_frame):
            note = f"{path.name} calls {channels} planes channels; they were read as depth."
            names = [{"C": "Z", "Z": "T"}.get(name, name) for name in names]
    elif is_doubted and "T" in names and one_frame and "Z" not in names:
        note = f"{path.name} calls its {sizes[names.index('T')]} planes time points; they were read as depth."
        names[names.index("T")] = "Z"
    unnamed = [at for at, name in enumerate(names) if name == UNNAMED]
    free = [name for name in "TZ" if name not in names and not (name == "T" and one_frame)]
    guessed = len(unnamed) > 1
    if unnamed and "C" not in names and (len(unnamed) > len(free) or (guessed and not one_channel)):
        shortest = min(unnamed[-2:], key=lambda at: sizes[at])
        names[shortest] = "C"
        unnamed.remove(shortest)
    if len(unnamed) > len(free) or any(names.count(name) > 1 for name in "TZYX"):
        raise MorulaError(
            f"{path} has more axes ({sides(size for size in sizes if size > 1)}) than time, channel and depth. Say "
            f"what they are with {option('axes')}, such as PTCZYX where the first counts positions."
        )
    for at, name in zip(reversed(unnamed), reversed(free), strict=False):
        names[at] = name
    if frame.flat and "T" not in names:
        names, note = ["T" if name == "Z" else name for name in names], ""
    if guessed:
        words = {"P": "positions", "T": "frames", "C": "channels", "Z": "planes"}
        read = " of ".join(f"{size} {words[name]}" for name, size in zip(names, sizes, strict=True) if name in words)
        note = f"{path.name} does not name its axes; it was read as {read}."
    return Axes("".join(names), tuple(sizes), note)
