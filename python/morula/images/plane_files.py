"""Stacks that a microscope saves as one file for each plane."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.arrays import plane_volume
from morula.images.movie import Frame, Volume
from morula.images.naming import (
    DEPTH_MARK,
    OTHER_MARK,
    PLANE_MARK,
    POSITION_MARK,
    TIME_MARK,
    is_wavelength,
    shared_folder,
)
from morula.images.stored import StoredFrame, reading
from morula.mentions import option


def group_planes(files: list[Path]) -> tuple[dict[Path, dict[int, Path]], list[str]]:
    """Return each stack's planes by their numbers, under its files' path with `*` for that number; and notes.

    Files whose names have no number for a plane are left out.
    """
    root = shared_folder(files)
    alike: dict[tuple[str, ...], dict[Path, list[str]]] = defaultdict(dict)
    for path in files:
        parts = re.split(r"([0-9]+)", path.relative_to(root).as_posix())
        alike[tuple(text.lower() for text in parts[::2])][path] = parts
    stacks: dict[Path, dict[int, Path]] = defaultdict(dict)
    notes = []
    for names in alike.values():
        example = next(iter(names.values()))
        varying = [at for at in range(1, len(example), 2) if len({parts[at] for parts in names.values()}) > 1]
        if (at := _depth_column(example, varying)) is None:
            continue
        if not DEPTH_MARK.search(example[at - 1]):
            notes.append(f"In {''.join(example)}, the number after '{example[at - 1]}' was read as the plane's.")
        for path, parts in names.items():
            planes = stacks[root / "".join([*parts[:at], "*", *parts[at + 1 :]])]
            if (first := planes.setdefault(int(parts[at]), path)) != path:
                raise MorulaError(f"{first} and {path.name} are both plane {int(parts[at])}. Move one away.")
    return stacks, notes[:1]


def _depth_column(parts: list[str], varying: list[int]) -> int | None:
    """Without a word for it, the plane's number is the last that changes, after one that counts frames.

    A wavelength's number and a position's are never a plane's.
    """
    if marked := [at for at in varying if DEPTH_MARK.search(parts[at - 1])]:
        return marked[-1]
    counters = [at for at in varying if not OTHER_MARK.search(parts[at - 1]) and not is_wavelength(parts[at + 1])]
    unmarked = [at for at in counters if not TIME_MARK.search(parts[at - 1])]
    if len(counters) < 2 or not unmarked:
        return None
    if planes := [at for at in unmarked if PLANE_MARK.search(parts[at - 1])]:
        return planes[-1]
    return None if POSITION_MARK.search(parts[unmarked[-1] - 1]) else unmarked[-1]


def in_order(planes: dict[int, Path], numbers: list[int]) -> tuple[Path, ...]:
    """Return a stack's files. Its planes must be the first ones of the movie's `numbers`, without a hole."""
    step = min((b - a for a, b in itertools.pairwise(numbers)), default=1)
    expected = range(numbers[0], max(planes) + 1, step)
    if len(planes) != len(expected):
        missing = next(number for number in expected if number not in planes)
        raise MorulaError(
            f"The stack of {planes[min(planes)]} lacks plane {missing}. Copy it again, or leave its frame out with "
            f"{option('frames')}."
        )
    return tuple(planes[number] for number in sorted(planes))


@dataclass(frozen=True)
class PlaneFiles(Frame):
    """A frame whose `path` is its first plane's."""

    like: StoredFrame
    """The other planes are read like this one."""
    files: tuple[Path, ...]

    @contextmanager
    def open(self) -> Iterator[Volume]:
        first = replace(self.like, path=self.path).read()

        def read(z: int) -> NDArray[Any]:
            plane = replace(self.like, path=self.files[z]).read() if z else first
            if (plane.shape, plane.dtype) != (first.shape, first.dtype):
                raise MorulaError(f"{self.files[z]} is not a plane like {self.path.name}. Export them all alike.")
            return plane

        yield plane_volume(self.path, (len(self.files), first.shape[1], first.shape[2]), first.dtype, read)

    def fingerprint(self) -> str:
        with reading(self.path):
            found = [file.stat() for file in self.files]
        size, latest = sum(file.st_size for file in found), max(file.st_mtime_ns for file in found)
        return f"{self.path.name} {len(found)} {size} {latest} {self.like.choices()}"
