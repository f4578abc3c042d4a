"""Which axis of a stored array is time, channel and depth, where the file does not say or plainly errs."""

from collections.abc import Sequence
from pathlib import Path

from morula.errors import MorulaError
from morula.images.limits import check_counts

MAX_CHANNELS = 7
"""As many as ImageJ can overlay. A longer "channel" axis in a file without planes is a mislabelled stack."""


def name_axes(
    path: Path, axes: str, sizes: Sequence[int], *, one_frame: bool, one_channel: bool, flat: bool = False
) -> tuple[str, str]:
    """Name the axes before y and x with T, C and Z, or `1` for a spare one of size one; and a note on any doubt.

    `axes` has the letters that the file states, and any other letter for an axis that it leaves unnamed.
    With `flat`, depth is named T unless there is time too.
    """
    names = ["1" if size == 1 else axis if axis in "TCZ" else "?" for axis, size in zip(axes, sizes, strict=True)]
    note = ""
    if "C" in names and sizes[names.index("C")] > MAX_CHANNELS and one_channel and not {"T", "?"} & set(names):
        # Saved for ImageJ without naming the axes: (z, y, x) is then labelled C, and (t, z, y, x) Z and C.
        if "Z" not in names or (names.index("Z") < names.index("C") and not one_frame):
            note = f"{path.name} calls {sizes[names.index('C')]} planes channels; they were read as depth."
            names = [{"C": "Z", "Z": "T"}.get(name, name) for name in names]
    elif "T" in names and one_frame and not {"Z", "?"} & set(names):
        note = f"{path.name} calls its {sizes[names.index('T')]} planes time points; they were read as depth."
        names[names.index("T")] = "Z"
    unnamed = [at for at, name in enumerate(names) if name == "?"]
    free = [name for name in "TZ" if name not in names and not (name == "T" and one_frame)]
    guessed = len(unnamed) > 1
    if unnamed and "C" not in names and (len(unnamed) > len(free) or (guessed and not one_channel)):
        shortest = min(unnamed[-2:], key=lambda at: sizes[at])
        names[shortest] = "C"
        unnamed.remove(shortest)
    if len(unnamed) > len(free) or any(names.count(name) > 1 for name in "TCZ"):
        raise MorulaError(
            f"{path} has more axes ({' x '.join(map(str, sizes))} planes) than time, channel and depth. "
            "Export each embryo as its own hyperstack."
        )
    for at, name in zip(reversed(unnamed), reversed(free), strict=False):
        names[at] = name
    if flat and "T" not in names:
        names, note = ["T" if name == "Z" else name for name in names], ""
    if guessed:
        words = {"T": "frames", "C": "channels", "Z": "planes"}
        read = " of ".join(f"{size} {words[name]}" for name, size in zip(names, sizes, strict=True) if name != "1")
        note = f"{path.name} does not name its axes; it was read as {read}."
    named = "".join(names)
    check_counts(path, size_of("T", named, sizes), size_of("C", named, sizes))
    return named, note


def size_of(name: str, axes: str, sizes: Sequence[int]) -> int:
    """The length of an axis; 1 if there is none of that name."""
    return sizes[axes.index(name)] if name in axes else 1
