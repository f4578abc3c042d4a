"""BigDataViewer: an XML file that lists setups and time points, and an HDF5 file with a dataset for each pair."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import h5py
from defusedxml import ElementTree

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.formats.hdf5.datasets import Hdf5Dataset, open_hdf5
from morula.images.limits import MAX_HEADER_BYTES, check_counts, check_frame
from morula.images.movie import Volume, VoxelSize
from morula.images.stored import REMEMBERED_MOVIES, FileContents, StoredFrame, damaged, reading

TIME_RANGE = re.compile(r"([0-9]+)(?:\s*-\s*([0-9]+)(?::([0-9]+))?)?")


@dataclass(frozen=True)
class _Setup:
    number: int
    channel: str
    voxel_size: VoxelSize | None


@dataclass(frozen=True)
class _BdvHeader:
    images: Path
    times: list[int]
    positions: dict[str, list[_Setup]]
    """Setups that differ only in their channel are one position."""


class BdvFrame(StoredFrame):
    """A frame of a BigDataViewer data set, whose `path` is the XML file. It is read as stored, not registered."""

    def positions(self) -> tuple[str, ...]:
        names = tuple(self._header().positions)
        return names if len(names) > 1 else ()

    def contents(self) -> FileContents:
        header = self._header()
        setups = self._setups(header)
        setup = setups[self.channel or 0]
        with reading(header.images), open_hdf5(header.images) as file:
            shapes = [None if (data := _cells(file, time, setup)) is None else data.shape for time in header.times]
            if (shape := next(filter(None, shapes), None)) is None:
                raise damaged(header.images, "it holds none of the frames")
            check_frame(self.path, shape, _cells(file, header.times[shapes.index(shape)], setup).dtype)
        depths = tuple(each[0] if each else 0 for each in shapes)
        return FileContents(shape, len(depths), tuple(each.channel for each in setups), setup.voxel_size, depths=depths)

    @contextmanager
    def open(self) -> Iterator[Volume]:
        header = self._header()
        setups = self._setups(header)
        time, channel = self.place(len(header.times), len(setups))
        with ExitStack() as stack:
            with reading(header.images):
                data = _cells(stack.enter_context(open_hdf5(header.images)), header.times[time], setups[channel])
                if data is None:
                    raise damaged(header.images, f"frame {time} is missing")
                # Java has no unsigned type, so 16 bits are stored as signed unless the setup states a type.
                own = data.file.get(f"s{setups[channel].number:02}")
                is_signed = own is not None and own.attrs.get("dataType") in ("int16", b"int16")
                volume = Hdf5Dataset(
                    data, dtype="u2" if data.dtype.str[1:] == "i2" and not is_signed else None
                ).volume()
            yield volume

    def fingerprint(self) -> str:
        """Registering a data set rewrites its XML file, and leaves the images as they are."""
        with reading(images := self._header().images):
            status = images.stat()
        return f"{images.name} {status.st_size} {status.st_mtime_ns} {self.choices()}"

    def _header(self) -> _BdvHeader:
        with reading(self.path):
            return _read_header(self.path, self.version())

    def _setups(self, header: _BdvHeader) -> list[_Setup]:
        return list(header.positions.values())[self.position_among(len(header.positions))]


def _cells(file: h5py.File, time: int, setup: _Setup) -> Any:
    return file.get(f"t{time:05}/s{setup.number:02}/0/cells")


@lru_cache(maxsize=REMEMBERED_MOVIES)
def _read_header(path: Path, version: object) -> _BdvHeader:
    if path.stat().st_size > MAX_HEADER_BYTES:
        raise MorulaError(f"{path} has more than the limit of {MAX_HEADER_BYTES:,} bytes. Split the data set.")
    root = ElementTree.parse(path).getroot()
    sequence = None if root is None else root.find("SequenceDescription")
    if root is None or sequence is None:
        raise MorulaError(f"{path} is not BigDataViewer's, so it is no movie. Name the images themselves.")
    if not (images := sequence.findtext("ImageLoader[@format='bdv.hdf5']/hdf5")):
        raise MorulaError(f"{path} does not keep its images in HDF5. Name the files that it lists, or save it as HDF5.")
    channels = {each.findtext("id"): each.findtext("name", "") for each in sequence.iterfind("*/Attributes/Channel")}
    positions: dict[str, list[_Setup]] = {}
    for setup in sequence.iterfind("ViewSetups/ViewSetup"):
        traits = {each.tag: each.text or "" for each in setup.iterfind("attributes/*")}
        name = " ".join(f"{trait}{traits[trait]}" for trait in ("tile", "angle", "illumination") if trait in traits)
        lengths = setup.findtext("voxelSize/size", "0 0 0").split()[::-1]
        size = calibration.voxel_size(lengths, [setup.findtext("voxelSize/unit")] * 3)
        number, channel = int(setup.findtext("id", "")), channels.get(traits.get("channel"), "")
        positions.setdefault(name, []).append(_Setup(number, channel, calibration.unless_placeholder(size)))
    if not positions:
        raise damaged(path, "it lists no images")
    folder = path.parent / root.findtext("BasePath", ".").strip()
    return _BdvHeader(folder / images.strip(), _times(path, sequence), positions)


def _times(path: Path, sequence: Any) -> list[int]:
    """The file gives a first and a last time point, a list, or a pattern such as `0-10:2,15`."""
    first, last = (sequence.findtext(f"Timepoints/{end}") for end in ("first", "last"))
    listed = (each.text or "" for each in sequence.iterfind("Timepoints/*"))
    text = f"{first.strip()}-{last}" if first and last else ",".join(listed)
    spans = [range(int(a), int(b or a) + 1, int(step or 1)) for a, b, step in TIME_RANGE.findall(text)]
    check_counts(path, sum(map(len, spans)))
    return sorted({time for span in spans for time in span})
