"""Nikon ND2: planes in the order that they were taken, each with all its channels."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import nd2
import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.blocks import BlockVolume
from morula.images.limits import check_frame
from morula.images.movie import Shape, Volume
from morula.images.stored import Contents, StoredFrame, damaged, reading


class Nd2Frame(StoredFrame):
    """A frame in an ND2 file."""

    def contents(self) -> Contents:
        with reading(self.path), self.path.open("rb") as stored, nd2.ND2File(stored) as file:
            return _contents(self.path, file)

    @contextmanager
    def open(self) -> Iterator[Volume]:
        with ExitStack() as stack:
            with reading(self.path):
                file = stack.enter_context(nd2.ND2File(stack.enter_context(self.path.open("rb"))))
                contents = _contents(self.path, file)
                volume = _Planes(self.path, file, contents.shape, *self.place(contents.times, len(contents.channels)))
            yield volume


def _contents(path: Path, file: nd2.ND2File) -> Contents:
    sizes = file.sizes
    if others := [size for axis, size in sizes.items() if axis not in "TZCSYX"]:
        raise MorulaError(f"{path} holds {others[0]} positions. Split it in NIS-Elements, one embryo to a file.")
    shape = (sizes.get("Z", 1), sizes.get("Y", 1), sizes.get("X", 1))
    check_frame(path, shape, file.dtype)
    # In a run that was stopped early, the library would fill the planes that were never taken with zeros.
    planned = sizes.get("T", 1)
    if not (times := min(planned, file.attributes.sequenceCount // shape[0])):
        raise damaged(path, "it holds no whole stack")
    notes = (f"{path.name} stops after {times} of its {planned} frames.",) if times < planned else ()
    channels = file.metadata.channels or []
    names = tuple(channel.channel.name for channel in channels)
    count = sizes.get("C", 1) * sizes.get("S", 1)
    calibrated = channels and all(channels[0].volume.axesCalibrated)
    voxel_size = calibration.voxel_size(file.voxel_size()[::-1]) if calibrated else None
    return Contents(shape, times, names if len(names) == count else ("",) * count, voxel_size, _interval(file), notes)


def _interval(file: nd2.ND2File) -> float | None:
    """None where the phases of a run differ in their interval."""
    phases: list[Any] = []
    for loop in file.experiment:
        if loop.type == "TimeLoop":
            phases.append(loop.parameters)
        elif loop.type == "NETimeLoop":
            phases += loop.parameters.periods
    periods = {phase.periodMs or phase.periodDiff.avg for phase in phases}
    return calibration.minutes(periods.pop(), "ms") if len(periods) == 1 else None


class _Planes(BlockVolume):
    def __init__(self, path: Path, file: nd2.ND2File, shape: Shape, time: int, channel: int) -> None:
        super().__init__(path, shape, file.dtype, (1, *shape[1:]))
        self._file, self._time, self._channel = file, time, channel
        self._loops = {axis: size for axis, size in file.sizes.items() if axis in "TZ"}
        self._one_reader = threading.Lock()

    def decode(self, block: Shape) -> NDArray[Any]:
        place = [self._time if axis == "T" else block[0] for axis in self._loops]
        number = np.ravel_multi_index(place, list(self._loops.values())) if place else 0
        channel, sample = divmod(self._channel, self._file.sizes.get("S", 1))
        with self._one_reader:
            channels = self._file.read_frame(number).reshape(self._file.sizes.get("C", 1), *self.chunks, -1)
            # A copy, because the library's view dies with the open file.
            return np.array(channels[channel, ..., sample], self.dtype)
