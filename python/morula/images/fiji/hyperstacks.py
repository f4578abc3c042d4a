"""An image as Fiji hands it over, a plane at a time, and its frames."""

import zlib
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.arrays import plane_volume
from morula.images.axes import stated_axes
from morula.images.limits import check_counts, check_frame
from morula.images.movie import Shape, Volume, VoxelSize
from morula.images.stored import FileContents, StoredFrame, reading
from morula.mentions import option

HyperstackSizes = tuple[int, int, int, int, int]
"""The sizes along t, z, c, y and x, which is the order of ImageJ's planes."""
SAMPLED_DEPTHS = (0.3, 0.5, 0.7)
"""Shares of a stack. Its first and last planes are often empty."""


@dataclass(frozen=True)
class Hyperstack:
    """`plane` gives the pixels at a time, a depth and a channel, each from 0."""

    sizes: HyperstackSizes
    dtype: np.dtype[Any]
    plane: Callable[[int, int, int], NDArray[Any]]
    voxel_size: VoxelSize | None
    interval: float | None
    channels: tuple[str, ...]

    @property
    def shape(self) -> Shape:
        return self.sizes[1], self.sizes[3], self.sizes[4]

    def with_axes(self, path: Path, text: str) -> "Hyperstack":
        """Return the same planes, counted as the user says."""
        axes = stated_axes(path, text, "TZCYX", self.sizes)
        if not axes.names.endswith("YX") or axes.size("P") > 1:
            raise MorulaError(f"{option('axes', text)} does not fit {path}. Give only T, Z and C, as in TZ24.")

        def plane(t: int, z: int, channel: int) -> NDArray[Any]:
            number = axes.planes(t, channel, 0)[z]
            return self.plane(*map(int, np.unravel_index(number, self.sizes[:3])))

        t, z, c, y, x = map(axes.size, "TZCYX")
        return replace(
            self, sizes=(t, z, c, y, x), plane=plane, channels=self.channels if c == self.sizes[2] else ("",) * c
        )

    def sample(self) -> list[tuple[int, int]]:
        """Return a few times and depths, whose planes tell one movie from another."""
        times, depth = self.sizes[:2]
        return sorted({(t, int(depth * share)) for t in (0, times // 2, times - 1) for share in SAMPLED_DEPTHS})

    def sample_checksum(self) -> int:
        """Return a number from those planes of each channel. It does not depend on the kind of pixel."""
        total = 0
        for t, z in self.sample():
            for channel in range(self.sizes[2]):
                total = zlib.crc32(self.plane(t, z, channel).astype("<f4").tobytes(), total)
        return total


def stated_interval(time: calibration.Stated, unit: str) -> float | None:
    """Return the minutes. Bio-Formats and ImageJ have one second where they know no interval."""
    return calibration.unless_one_second(calibration.minutes(time, unit))


class HyperstackFrame(StoredFrame):
    """A frame of one of the hyperstacks that a file stands for. Each of them is a position."""

    TAKES_AXES = True

    @abstractmethod
    def hyperstacks(self) -> Mapping[str, Hyperstack]:
        """Return them by name."""

    def positions(self) -> tuple[str, ...]:
        with reading(self.path):
            names = tuple(self.hyperstacks())
        return names if len(names) > 1 else ()

    def contents(self) -> FileContents:
        image = self._chosen()
        return FileContents(image.shape, image.sizes[0], image.channels, image.voxel_size, image.interval)

    @contextmanager
    def open(self) -> Iterator[Volume]:
        image = self._chosen()
        time, channel = self.place(image.sizes[0], image.sizes[2])
        yield plane_volume(self.path, image.shape, image.dtype, lambda z: image.plane(time, z, channel))

    def _chosen(self) -> Hyperstack:
        with reading(self.path):
            images = list(self.hyperstacks().values())
        image = images[self.position_among(len(images))]
        if self.axes:
            image = image.with_axes(self.path, self.axes)
        check_counts(self.path, image.sizes[0], image.sizes[2])
        check_frame(self.path, image.shape, image.dtype)
        return image
