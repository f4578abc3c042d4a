"""The images that are open in the Fiji that has started this Python. Its other half is `morula.images.OpenImages`."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.fiji.hyperstacks import Hyperstack, HyperstackSizes, stated_interval
from morula.images.fiji.pipe import FIJI
from morula.images.movie import VoxelSize

TYPES = {8: "u1", 16: "<u2", 32: "<f4"}
"""The kinds of pixel, by their bits. The one that is missing is colour."""
SIGNED_OFFSET = 2**15
"""ImageJ stores a signed 16-bit value with this added."""


class OpenImage(BaseModel):
    """An image as ImageJ describes it."""

    id: int
    title: str
    shape: HyperstackSizes
    bits: int
    is_signed: bool
    is_virtual: bool
    lengths: VoxelSize
    units: tuple[str, str, str]
    time_step: float
    time_unit: str
    source: Path | None
    """The file or folder that it was opened from, unless it has changed since."""

    @property
    def voxel_size(self) -> VoxelSize | None:
        """The voxel size. Where ImageJ knows no z step it has 1, or for a sequence of files the pixels' width."""
        depth, _, width = self.lengths
        is_guessed = depth == 1 or (depth == width and self.source is not None and self.source.is_dir())
        return None if is_guessed else calibration.voxel_size(self.lengths, self.units)

    @property
    def interval(self) -> float | None:
        """The time between frames, in minutes."""
        return stated_interval(self.time_step, self.time_unit)

    def hyperstack(self) -> Hyperstack:
        """Return its voxels, which stay in Fiji until they are read."""
        if self.bits not in TYPES:
            raise MorulaError(f"{self.title} is in colour. Choose Image > Color > Make Composite first.")
        dtype = np.dtype("<i2" if self.is_signed else TYPES[self.bits])
        return Hyperstack(self.shape, dtype, self._plane, self.voxel_size, self.interval, ("",) * self.shape[2])

    def checksum(self) -> int:
        """Return a number that changes with any voxel. A virtual stack cannot be edited, so a sample does for it."""
        if self.is_virtual:
            return self.hyperstack().sample_checksum()
        return int(FIJI.ask("open checksum", id=self.id).fields["sum"])

    def _plane(self, t: int, z: int, channel: int) -> NDArray[Any]:
        number = int(np.ravel_multi_index((t, z, channel), self.shape[:3])) + 1
        stored = FIJI.ask("open plane", id=self.id, number=number).payload
        plane = np.frombuffer(stored, TYPES[self.bits]).reshape(self.shape[3:])
        return (plane ^ np.uint16(SIGNED_OFFSET)).view("<i2") if self.is_signed else plane


def open_images() -> list[OpenImage]:
    """Return them with the one in front first. There are none unless a Fiji has started this Python."""
    return [OpenImage(**fields) for fields in FIJI.ask("open images").fields["images"]] if FIJI.parent else []
