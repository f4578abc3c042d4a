"""Imaris (`.ims`): a dataset for each time and channel, padded to whole chunks, and a header of attributes."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime

import h5py

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.formats.hdf5.datasets import Hdf5Dataset, open_hdf5, text_of
from morula.images.limits import check_counts, check_frame
from morula.images.movie import Shape, Volume
from morula.images.stored import FileContents, StoredFrame, damaged, numbered, reading


class ImarisFrame(StoredFrame):
    """A frame in an Imaris file, at its full resolution. A file may hold several images, which are positions."""

    def positions(self) -> tuple[str, ...]:
        with reading(self.path), self._file() as file:
            return numbered(_image_count(file))

    def contents(self) -> FileContents:
        with reading(self.path), self._file() as file:
            times, info = self._groups(file)
            channels = len(times["TimePoint 0"])
            check_counts(self.path, len(times), channels)
            shape = self._shape(times, info, 0, 0)
            image = _attributes(info, "Image")
            lengths = [
                (float(image.get(f"ExtMax{at}", 0)) - float(image.get(f"ExtMin{at}", 0))) / size
                for at, size in zip("210", shape, strict=True)
            ]
            voxel_size = calibration.voxel_size(lengths, [image.get("Unit") or "um"] * 3)
            return FileContents(
                shape,
                len(times),
                tuple(_attributes(info, f"Channel {at}").get("Name", "") for at in range(channels)),
                calibration.unless_placeholder(voxel_size),
                _interval(_attributes(info, "TimeInfo"), len(times)),
            )

    @contextmanager
    def open(self) -> Iterator[Volume]:
        with ExitStack() as stack:
            with reading(self.path):
                times, info = self._groups(stack.enter_context(self._file()))
                time, channel = self.place(len(times), len(times["TimePoint 0"]))
                shape = self._shape(times, info, time, channel)
                volume = Hdf5Dataset(times[f"TimePoint {time}/Channel {channel}/Data"], shape).volume()
            yield volume

    def _file(self) -> h5py.File:
        with self.path.open("rb") as file:
            if file.read(2) in (b"II", b"MM"):
                raise MorulaError(f"{self.path} is from Imaris 5 or earlier. Open it in Fiji, and run that.")
        return open_hdf5(self.path)

    def _groups(self, file: h5py.File) -> tuple[h5py.Group, h5py.Group]:
        ending = self.position_among(_image_count(file)) or ""
        return file[f"DataSet{ending}/ResolutionLevel 0"], file[f"DataSetInfo{ending}"]

    def _shape(self, times: h5py.Group, info: h5py.Group, time: int, channel: int) -> Shape:
        name = f"TimePoint {time}/Channel {channel}"
        if times.get(name) is None:
            raise damaged(self.path, f"frame {time} is missing from it, or from the files beside it")
        own, image = _attributes(times, name), _attributes(info, "Image")
        z, y, x = (int(own.get(f"ImageSize{axis}") or image[axis]) for axis in "ZYX")
        check_frame(self.path, (z, y, x), times[name]["Data"].dtype)
        return z, y, x


def _image_count(file: h5py.File) -> int:
    return sum(name.removeprefix("DataSet").isdecimal() for name in file) + 1


def _attributes(group: h5py.Group, name: str) -> dict[str, str]:
    return {key: text_of(value) for key, value in group[name].attrs.items()} if name in group else {}


def _interval(stated: dict[str, str], times: int) -> float | None:
    seconds = {}
    for time in range(times):
        with suppress(KeyError, ValueError):
            seconds[time] = (datetime.fromisoformat(stated[f"TimePoint{time + 1}"]) - datetime.min).total_seconds()
    return calibration.unless_one_second(calibration.interval_of(seconds))
