"""What the user chooses of a movie: a channel, a position, frames and a crop, and what its axes are."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.axes import parse_axes
from morula.images.limits import MAX_FRAME_NUMBER
from morula.images.movie import Region, Shape
from morula.mentions import option

Frames = str | range | Sequence[int]
"""Frame numbers, or text such as `10-50`, `10-` or `3,7-9`."""
Crop = str | Region
"""Slices along z, y and x, or text such as `y=50-449,x=100-599`, which includes its last voxels."""

NO_CHOICE = ("", "all", "none", "auto")
"""The words that take back an earlier choice."""
SPAN = re.compile(r"([0-9]{0,9})(-?)([0-9]{0,9})")
CROPPED_AXIS = re.compile(r"([zyx])[=:]?([0-9]*-[0-9]*)")


@dataclass(frozen=True)
class Selection:
    """The user's choices, with None for none. Frames, crop and axes are text, as typed and as a record keeps them."""

    channel: int | str | None = None
    position: int | str | None = None
    frames: str | None = None
    crop: str | None = None
    axes: str | None = None

    @classmethod
    def of(
        cls,
        *,
        channel: int | str | None = None,
        position: int | str | None = None,
        frames: Frames | None = None,
        crop: Crop | None = None,
        axes: str | None = None,
    ) -> "Selection":
        """Take the choices in any of their forms."""
        if not isinstance(frames, str | None):
            frames = _frames_text(frames)
        if not isinstance(crop, str | None):
            crop = _crop_text(crop)
        return cls(number_or_name(channel), number_or_name(position), frames, crop, axes)

    def after(self, earlier: "Selection") -> "Selection":
        """Keep the earlier choices that are not made again, drop those that are taken back, and check the rest."""
        pairs = (self.frames, earlier.frames), (self.crop, earlier.crop), (self.axes, earlier.axes)
        texts = (old if new is None else new.strip() for new, old in pairs)
        frames, crop, axes = (None if (text or "").lower() in NO_CHOICE else text for text in texts)
        if frames:
            frame_spans(frames)
        if crop:
            _crop_spans(crop)
        if axes:
            axes = "".join(f"{name}{count or ''}" for name, count in parse_axes(axes))
        channel = earlier.channel if self.channel is None else self.channel
        return Selection(channel, earlier.position if self.position is None else self.position, frames, crop, axes)


NOTHING_CHOSEN = Selection()


@dataclass(frozen=True)
class Reading:
    """What a caller knows of the files, beyond the user's choices."""

    labels: bool = False
    """Whether the files hold labels, which seldom have channels."""
    by_name: bool = False
    """Each file stands alone, and any number in its name is a frame's, as in a set of stacks to train or score on."""
    survey: bool = True
    """Every frame's header is read. Without this, all frames are taken to have the shape of the first."""
    companion: bool = False
    """Whether they go with another movie, whose position holds for them only if they have several."""
    numbered: bool = False
    """Whether that movie has several frames, so that the number ending a lone file's name says which it goes with."""


def number_or_name(choice: int | str | None) -> int | str | None:
    """A command line gives numbers as text."""
    return int(choice) if isinstance(choice, str) and choice.strip().isdecimal() else choice


def frame_spans(text: str) -> list[range]:
    """Return the ranges of `--frames`."""
    spans = [_span(part, MAX_FRAME_NUMBER + 1) for part in _plain(text).replace(",", " ").split()]
    if not spans or not all(spans):
        raise MorulaError(
            f"{option('frames', text)} is not a list of frames. Write numbers and ranges, such as 10-50 or 3,7-."
        )
    return spans


def crop_region(text: str, shape: Shape) -> Region:
    """Return the voxels of `--crop` in a frame of this shape."""
    spans, region = _crop_spans(text), []
    for axis, size in zip("zyx", shape, strict=True):
        span = _span(spans.get(axis, "0-"), size)
        if not span or span.stop > size:
            raise MorulaError(f"{option('crop', text)} is outside the frames, whose {axis} runs from 0 to {size - 1}.")
        if len(span) == 1 < size:
            raise MorulaError(f"{option('crop', text)} leaves one voxel along {axis}. Keep whole nuclei inside it.")
        region.append(slice(span.start, span.stop))
    return region[0], region[1], region[2]


def crop_start(text: str | None) -> NDArray[np.int64]:
    """Return the first voxel of `--crop` along z, y and x."""
    spans = _crop_spans(text) if text else {}
    return np.array([int(spans.get(axis, "-").partition("-")[0] or 0) for axis in "zyx"])


def _crop_spans(text: str) -> dict[str, str]:
    plain = re.sub(r"[\s,;]", "", _plain(text).lower())
    spans = CROPPED_AXIS.findall(plain)
    is_ordered = all(_span(span, 10**9) for _, span in spans)
    if not spans or CROPPED_AXIS.sub("", plain) or len(dict(spans)) < len(spans) or not is_ordered:
        raise MorulaError(
            f"{option('crop', text)} is not a crop. Give the first and last voxel along any of z, y and x, counted "
            "from 0, such as y=50-449,x=100-599."
        )
    return dict(spans)


def _plain(text: str) -> str:
    """A word processor types a dash for a hyphen."""
    return re.sub(r"\s*[-\N{EN DASH}]\s*", "-", text)


def _span(text: str, end: int) -> range:
    """The range is empty if the text is none."""
    if not (found := SPAN.fullmatch(text)) or not (found[1] or found[3]):
        return range(0)
    last = found[3] if found[2] else found[1]
    return range(int(found[1] or 0), int(last) + 1 if last else end)


def _frames_text(numbers: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    if not runs or runs[0][0] < 0:
        raise MorulaError("No frames were chosen, or some below 0. Give frame numbers, such as range(10, 51).")
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in runs)


def _crop_text(region: Region) -> str:
    def is_plain(part: slice) -> bool:
        return isinstance(part, slice) and part.step in (None, 1) and min(part.start or 0, part.stop or 0) >= 0

    if len(region) != 3 or not all(map(is_plain, region)):
        raise MorulaError(f"{region} is not a crop. Give three slices without steps, such as np.s_[:, 50:450, :600].")
    spans = (f"{part.start or 0}-{'' if part.stop is None else part.stop - 1}" for part in region)
    return ",".join(f"{axis}={span}" for axis, span in zip("zyx", spans, strict=True))
