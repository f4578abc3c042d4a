"""Voxel sizes and intervals in micrometres and minutes, from the units in which files state them."""

import math
from collections.abc import Iterable, Sequence
from typing import TypeVar

from morula.errors import MorulaError
from morula.images.movie import PixelSize, VoxelSize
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
    **dict.fromkeys(["ms", "msec", "millisecond"], 1 / 60_000),
    **dict.fromkeys(["s", "sec", "second"], 1 / 60),
    **dict.fromkeys(["min", "minute"], 1.0),
    **dict.fromkeys(["h", "hr", "hour"], 60.0),
}
MAX_VOXEL_UM = 1000.0
"""Anything larger is a program's default, such as 1 cm for a pixel, and not a microscope's calibration."""
SIZE_TOLERANCE = 0.01
"""Sizes that differ by a larger share are not the same."""

Stated = float | str | None
Size = TypeVar("Size", PixelSize, VoxelSize)


def micrometres(length: Stated, unit: str | None) -> float | None:
    """None unless the length is positive and its unit is known."""
    return _converted(length, unit, MICROMETRES)


def minutes(time: Stated, unit: str | None) -> float | None:
    """None unless the time is positive and its unit is known."""
    return _converted(time, unit, MINUTES)


def voxel_size(lengths: Sequence[Stated], units: Sequence[str | None] = ("um",) * 3) -> VoxelSize | None:
    """None unless all of z, y and x are stated."""
    z, y, x = map(micrometres, lengths, units)
    return (z, y, x) if z and y and x and max(z, y, x) < MAX_VOXEL_UM else None


def pixel_size(lengths: Sequence[Stated], units: Sequence[str | None] = ("um",) * 2) -> PixelSize | None:
    """None unless both y and x are stated."""
    y, x = map(micrometres, lengths, units)
    return (y, x) if y and x and max(y, x) < MAX_VOXEL_UM else None


def chosen_voxel_size(given: Sequence[float] | None, stated: VoxelSize | None, name: object) -> VoxelSize:
    """A scan's: as given, else as its file states it. It is never guessed."""
    if (size := given or stated) is None:
        raise MorulaError(f"{name} does not state its voxel size. Give it in micrometres, such as --voxel-size 6 6 6.")
    if len(size) != 3 or not all(0 < length < MAX_VOXEL_UM for length in size):
        raise MorulaError(
            f"The voxel size {sides(size)} is not possible. "
            f"Give --voxel-size Z Y X in micrometres, each above 0 and below {MAX_VOXEL_UM:g}."
        )
    return float(size[0]), float(size[1]), float(size[2])


def same_size(first: Iterable[float], second: Iterable[float]) -> bool:
    """Of two voxels or pixels, apart from rounding."""
    return all(math.isclose(a, b, rel_tol=SIZE_TOLERANCE) for a, b in zip(first, second, strict=True))


def overruled(stated: VoxelSize | None, used: VoxelSize | None, name: str) -> list[str]:
    """A note, if the voxel size that is used is not the one that a file states."""
    if not stated or not used or same_size(stated, used):
        return []
    return [f"{name} states voxels of {sides(stated)} um; {sides(used)} was used."]


def unless_placeholder(size: Size | None) -> Size | None:
    """OME's writers put 1 x 1 x 1 where they know no size."""
    return None if size and set(size) == {1} else size


def _converted(value: Stated, unit: str | None, factors: dict[str, float]) -> float | None:
    name = str(unit).strip().lower()
    number = float(value or 0) * (factors.get(name) or factors.get(name.removesuffix("s"), 0))
    # Files hold single precision or a ratio, so 0.208 arrives as 0.20800002.
    return float(f"{number:.6g}") if 0 < number < math.inf else None
