"""Nikon ND2: planes in the order that they were taken, each with all its channels."""

import mmap
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import nd2
import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.arrays import plane_volume
from morula.images.limits import check_counts, check_frame
from morula.images.mapped import page_out
from morula.images.movie import Volume
from morula.images.stored import FileContents, StoredFrame, damaged, reading


class Nd2Frame(StoredFrame):
    """A frame in an ND2 file."""

    def contents(self) -> FileContents:
        with reading(self.path), self.path.open("rb") as stored, nd2.ND2File(stored) as file:
            return _contents(self, file)

    def positions(self) -> tuple[str, ...]:
        with reading(self.path), self.path.open("rb") as stored, nd2.ND2File(stored) as file:
            count = file.sizes.get("P", 1)
            names = [
                point.name for loop in file.experiment if loop.type == "XYPosLoop" for point in loop.parameters.points
            ]
        names += [None] * (count - len(names))
        return (
            tuple(name or f"position{at:0{len(str(count))}}" for at, name in enumerate(names, 1)) if count > 1 else ()
        )

    def planes(self, places: Sequence[tuple[int, int]]) -> Iterator[NDArray[Any]]:
        with reading(self.path), self.path.open("rb") as stored, nd2.ND2File(stored) as file:
            for time, z in places:
                yield _plane(self.path, file, {"T": time, "P": self.position or 0, "Z": z}, self.channel or 0)

    @contextmanager
    def open(self) -> Iterator[Volume]:
        with ExitStack() as stack:
            with reading(self.path):
                file = stack.enter_context(nd2.ND2File(stack.enter_context(self.path.open("rb"))))
                contents = _contents(self, file)
                time, channel = self.place(contents.times, len(contents.channels))
                place = {"T": time, "P": self.position or 0}
                volume = plane_volume(
                    self.path, contents.shape, file.dtype, lambda z: _plane(self.path, file, place | {"Z": z}, channel)
                )
            yield volume


def _contents(frame: Nd2Frame, file: nd2.ND2File) -> FileContents:
    path, sizes = frame.path, file.sizes
    known = "TZCSYX" if frame.position is None else "TPZCSYX"
    if others := [size for axis, size in sizes.items() if axis not in known]:
        raise MorulaError(f"{path} holds {others[0]} positions. Split it in NIS-Elements, one embryo to a file.")
    shape = (sizes.get("Z", 1), sizes.get("Y", 1), sizes.get("X", 1))
    check_frame(path, shape, file.dtype)
    # In a run that was stopped early, the library would fill the planes that were never taken with zeros.
    planned = sizes.get("T", 1)
    check_counts(path, planned, sizes.get("C", 1))
    last_planes = _number(file, {"T": np.arange(planned), "P": frame.position or 0, "Z": shape[0] - 1})
    if not (times := int(np.sum(last_planes < file.attributes.sequenceCount))):
        raise damaged(path, "it holds no whole stack")
    notes = (f"{path.name} stops after {times} of its {planned} frames.",) if times < planned else ()
    channels = file.metadata.channels or []
    names = tuple(channel.channel.name for channel in channels)
    count = sizes.get("C", 1) * sizes.get("S", 1)
    calibrated = channels[0].volume.axesCalibrated if channels else (False,) * 3
    lengths = [length if known else None for length, known in zip(file.voxel_size(), calibrated, strict=True)][::-1]
    return FileContents(
        shape,
        times,
        names if len(names) == count else ("",) * count,
        calibration.voxel_size(lengths),
        _interval(file),
        notes,
        pixel_size=calibration.pixel_size(lengths[1:]),
        is_colour=count == sizes.get("S") == 3,
    )


def _number(file: nd2.ND2File, place: dict[str, Any]) -> Any:
    """How many planes were taken before this one."""
    loops = {axis: size for axis, size in file.sizes.items() if axis in place}
    return np.ravel_multi_index([place[axis] for axis in loops], list(loops.values())) if loops else 0


def _plane(path: Path, file: nd2.ND2File, place: dict[str, Any], channel: int) -> NDArray[Any]:
    sizes, number = file.sizes, int(_number(file, place))
    stored = file.read_frame(number)
    # A plane is a read-only view of the file. For one that the file lacks, the library makes a new array of zeros.
    if not file.is_legacy and stored.flags.writeable and not stored.any():
        raise damaged(path, f"plane {number + 1} is missing")
    channel, sample = divmod(channel, sizes.get("S", 1))
    channels = stored.reshape(sizes.get("C", 1), sizes.get("Y", 1), sizes.get("X", 1), -1)
    # A copy, because the library's view dies with the open file.
    plane = np.array(channels[channel, ..., sample])
    _release(stored)
    return plane


def _release(view: object) -> None:
    """Stop counting the file that an array is a view of as this process's memory."""
    while isinstance(view, np.ndarray):
        view = view.base
    if isinstance(view, mmap.mmap):
        page_out(view)


def _interval(file: nd2.ND2File) -> float | None:
    """The minutes between frames; None where the phases of a run differ in their interval."""
    phases: list[Any] = []
    for loop in file.experiment:
        if loop.type == "TimeLoop":
            phases.append(loop.parameters)
        elif loop.type == "NETimeLoop":
            phases += loop.parameters.periods
    periods = {phase.periodMs or phase.periodDiff.avg for phase in phases}
    return calibration.minutes(periods.pop(), "ms") if len(periods) == 1 else None
