"""Voxel sizes and intervals in micrometres and minutes, from the units in which files state them."""

import itertools
import math
import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from morula.errors import MorulaError
from morula.images.movie import PixelSize, VoxelSize
from morula.mentions import option
from morula.words import sides

MICROMETRES = {
    **dict.fromkeys(["nm", "nanometer", "nanometre"], 1e-3),
    **dict.fromkeys(["um", "\N{MICRO SIGN}m", "\N{GREEK SMALL LETTER MU}m", r"\u00b5m", r"\u03bcm"], 1.0),
    **dict.fromkeys(["micron", "micrometer", "micrometre"], 1.0),
    **dict.fromkeys(["mm", "millimeter", "millimetre"], 1e3),
    **dict.fromkeys(["cm", "centimeter", "centimetre"], 1e4),
    **dict.fromkeys(["m", "meter", "metre"], 1e6),
}
MINUTES = {
    **dict.fromkeys(["us", "\N{MICRO SIGN}s", "\N{GREEK SMALL LETTER MU}s", "microsecond"], 1 / 60_000_000),
    **dict.fromkeys(["ms", "msec", "millisecond"], 1 / 60_000),
    **dict.fromkeys(["s", "sec", "second"], 1 / 60),
    **dict.fromkeys(["min", "minute"], 1.0),
    **dict.fromkeys(["h", "hr", "hour"], 60.0),
    **dict.fromkeys(["d", "day"], 1440.0),
}
MAX_VOXEL_UM = 1000.0
"""Anything larger is a program's default, such as 1 cm for a pixel, and not a microscope's calibration."""
SIZE_TOLERANCE = 0.01
"""Sizes that differ by a larger share are not the same."""
ROUNDED_SECONDS = 10
"""A measured interval that is longer is rounded to the second, which takes out the clock's jitter."""

Stated = float | str | None
Size = TypeVar("Size", PixelSize, VoxelSize)


def micrometres(length: Stated, unit: str | None) -> float | None:
    """A length in micrometres; None if it is 0 or its unit unknown. A stack taken downwards states a negative step."""
    return _converted(abs(float(length or 0)), unit, MICROMETRES)


def minutes(time: Stated, unit: str | None) -> float | None:
    """A time in minutes; None unless it is positive and its unit is known."""
    return _converted(time, unit, MINUTES)


def seconds_in(unit: str) -> float:
    """Return the seconds in a unit of time, or 0 if it is unknown."""
    return 60 * _factor(unit, MINUTES)


def step_of(values: Mapping[int, float | None]) -> float | None:
    """Return the usual change from one number to the next. The median passes over a slow start or a pause."""
    known = sorted((number, value) for number, value in values.items() if value is not None and math.isfinite(value))
    steps = [(later - value) / (other - number) for (number, value), (other, later) in itertools.pairwise(known)]
    return float(statistics.median(steps)) if steps else None


def interval_of(seconds: Mapping[int, float]) -> float | None:
    """Return the minutes between frames, from the second at which each frame number was taken."""
    step = step_of(seconds) or 0
    return minutes(round(step) if step > ROUNDED_SECONDS else step, "s")


def unless_one_second(interval: float | None) -> float | None:
    """Bio-Formats, ImageJ and Imaris write one second where they know no interval."""
    return None if interval == minutes(1, "s") else interval


def voxel_size(lengths: Sequence[Stated], units: Sequence[str | None] = ("um",) * 3) -> VoxelSize | None:
    """The voxel size in micrometres; None unless all of z, y and x are stated."""
    z, y, x = map(micrometres, lengths, units)
    return (z, y, x) if z and y and x and max(z, y, x) < MAX_VOXEL_UM else None


def pixel_size(lengths: Sequence[Stated], units: Sequence[str | None] = ("um",) * 2) -> PixelSize | None:
    """The pixel size in micrometres; None unless both y and x are stated."""
    y, x = map(micrometres, lengths, units)
    return (y, x) if y and x and max(y, x) < MAX_VOXEL_UM else None


def chosen_voxel_size(given: Sequence[float] | None, stated: VoxelSize | None, name: object) -> VoxelSize:
    """A scan's: as given, else as its file states it. It is never guessed."""
    if (size := given or stated) is None:
        raise MorulaError(
            f"{name} does not state its voxel size. Give it in micrometres, such as {option('voxel_size', (6, 6, 6))}."
        )
    if len(size) != 3 or not all(0 < length < MAX_VOXEL_UM for length in size):
        raise MorulaError(
            f"The voxel size {sides(size)} is not possible. Give {option('voxel_size')} as z, y and x in micrometres, "
            f"each above 0 and below {MAX_VOXEL_UM:g}."
        )
    return float(size[0]), float(size[1]), float(size[2])


def same_size(first: Iterable[float], second: Iterable[float]) -> bool:
    """Whether two voxels or pixels have one size, apart from rounding."""
    return all(math.isclose(a, b, rel_tol=SIZE_TOLERANCE) for a, b in zip(first, second, strict=True))


def overruled(stated: VoxelSize | None, used: VoxelSize | None, name: str) -> list[str]:
    """A note, if the voxel size that is used is not the one that a file states."""
    if not stated or not used or same_size(stated, used):
        return []
    return [f"{name} states voxels of {sides(stated)} um; {sides(used)} was used."]


def unless_placeholder(size: Size | None) -> Size | None:
    """OME's writers put 1 x 1 x 1 where they know no size."""
    return None if size and set(size) == {1} else size


def _factor(unit: str | None, factors: dict[str, float]) -> float:
    name = str(unit).strip().lower()
    return factors.get(name) or factors.get(name.removesuffix("s"), 0)


def _converted(value: Stated, unit: str | None, factors: dict[str, float]) -> float | None:
    number = float(value or 0) * _factor(unit, factors)
    # Files hold single precision or a ratio, so 0.208 arrives as 0.20800002.
    return float(f"{number:.6g}") if 0 < number < math.inf else None
