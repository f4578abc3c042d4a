"""An OME-TIFF whose description says, for each plane of each position, in which file and on which page it is."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.files import TIFF_ENDINGS, ending_of
from morula.images.limits import MAX_HEADER_BYTES, check_frame, check_planes
from morula.images.listed import PLANE, ListedFrame, Listing
from morula.images.naming import Series
from morula.images.stored import FileContents, damaged, reading
from morula.images.tiff.layout import count_pages
from morula.images.tiff.metadata import ome_calibration, ome_channels, ome_planes, parse_ome
from morula.words import listed


class OmeSetFrame(ListedFrame):
    """A frame of the set that the file at `path` belongs to."""

    def version(self) -> object:
        """The folder's date changes when a file of the set comes or goes."""
        return super().version(), self.path.parent.stat().st_mtime_ns

    def list_planes(self) -> Listing:
        holder, root = _description(self.path)
        images = [image for image in root.iterfind("{*}Image") if image.find("{*}Pixels/{*}TiffData") is not None]
        check_planes(self.path, sum(ome_planes(image.find("{*}Pixels")) for image in images))
        files: dict[str, int] = {}
        planes, contents = [], []
        for position, image in enumerate(images):
            pixels = image.find("{*}Pixels")
            if any(int(channel.get("SamplesPerPixel", 1)) > 1 for channel in pixels.iterfind("{*}Channel")):
                raise MorulaError(f"{self.path} is in colour. Open it in Fiji, and run that.")
            t, c, z, y, x = (int(pixels.get(f"Size{axis}")) for axis in "TCZYX")
            check_frame(self.path, (z, y, x), np.dtype(np.uint8))
            voxel_size, _, interval = ome_calibration(pixels)
            contents.append(FileContents((z, y, x), t, ome_channels(pixels, c), voxel_size, interval))
            planes.append(_planes(holder, root.get("UUID"), pixels, position, files))
        if not planes:
            raise damaged(self.path, "it lists no planes")
        names = [image.get("Name") or f"position{at}" for at, image in enumerate(images, 1)]
        return Listing(self._written(np.concatenate(planes), list(files)), names, contents, list(files))

    @contextmanager
    def reader(self, listing: Listing) -> Iterator[Callable[[np.void], NDArray[Any]]]:
        # Each file repeats the whole description, so only one is kept open.
        with ExitStack() as stack:
            opened: dict[Path, tifffile.TiffFile] = {}

            def read(plane: np.void) -> NDArray[Any]:
                with reading(path := self.path.parent / listing.files[plane["file"]]):
                    if path not in opened:
                        stack.close()
                        opened.clear()
                        opened[path] = stack.enter_context(_pages(path))
                    return opened[path].pages[int(plane["start"])].asarray(maxworkers=1)

            yield read

    def _written(self, planes: NDArray[np.void], files: list[str]) -> NDArray[np.void]:
        """A run that was stopped may list files that it never began, and pages that its last file lacks."""
        planes = planes.compress(np.array([(self.path.parent / name).is_file() for name in files])[planes["file"]])
        for file in np.unique(planes["file"][planes["time"] == planes["time"].max(initial=0)]):
            with reading(path := self.path.parent / files[file]), _pages(path) as tiff:
                planes = planes[(planes["file"] != file) | (planes["start"] < count_pages(path, tiff))]
        return planes


def whole_set(first: Path, found: list[Path], movies: list[Series]) -> tuple[OmeSetFrame, int | None, list[str]] | None:
    """Return the set that the files belong to, their position from 1 if they hold only one, and notes.

    It is None for other files, and where each holds one stack and their names number the frames.
    """
    if not _spans_files(first):
        return None
    listing = (whole := OmeSetFrame(first)).listing()
    numbers = {first.parent / name: at for at, name in enumerate(listing.files)}
    planes = listing.planes[np.isin(listing.planes["file"], [numbers[file] for file in found if file in numbers])]
    if len(found) > 1 and _are_named_stacks(listing, planes, movies):
        return None
    strangers = [file for file in found if file not in numbers]
    if other := next(filter(_spans_files, strangers), None):
        raise MorulaError(f"{first} and {other} belong to different OME-TIFF sets. Name one of them.")
    notes = [f"Left out, as not part of the set: {listed([file.name for file in strangers])}."] if strangers else []
    positions = np.unique(planes["position"])
    return whole, int(positions[0]) + 1 if len(positions) == 1 else None, notes


def lists_its_planes(path: Path) -> bool:
    """Whether a file that stands alone has several stacks' descriptions, or fewer planes than were planned."""
    with suppress(MorulaError), reading(path):  # A damaged file fails when it is opened.
        if (root := _own_description(path)) is None or _spans_files(path):
            return False
        described = root.findall("{*}Image/{*}Pixels[{*}TiffData]")
        if sum(int(pixels.get("SizeZ", 1)) > 1 for pixels in described) > 1:
            return True
        with _pages(path) as tiff:
            return count_pages(path, tiff) * tiff.pages.first.samplesperpixel < sum(map(ome_planes, described))
    return False


def _spans_files(path: Path) -> bool:
    with suppress(MorulaError), reading(path):
        if (root := _own_description(path)) is None:
            return False
        if (other := root.find("{*}BinaryOnly")) is not None:
            return bool((path.parent / other.get("MetadataFile")).is_file())
        return len({_file_of(data, path, root.get("UUID")) for data in root.iterfind(".//{*}TiffData")}) > 1
    return False


def _are_named_stacks(listing: Listing, planes: NDArray[np.void], movies: list[Series]) -> bool:
    stacks = np.unique(planes[["position", "channel", "time", "file"]])
    frames = np.unique(planes[["position", "channel", "time"]])
    if not len(stacks) == len(frames) == len(np.unique(stacks["file"])) > 0:
        return False
    own = stacks[(stacks["position"] == stacks["position"][0]) & (stacks["channel"] == stacks["channel"][0])]
    order = [listing.files[file] for file in own["file"]]
    return any([path.name for _, path in sorted(series.files)] == order for series in movies)


def _own_description(path: Path) -> Any:
    if ending_of(path) not in TIFF_ENDINGS:
        return None
    with _pages(path) as tiff:
        return parse_ome(tiff.ome_metadata)


def _pages(path: Path) -> tifffile.TiffFile:
    return tifffile.TiffFile(path, is_mmstack=False, is_ndtiff=False)


def _description(path: Path) -> tuple[Path, Any]:
    """Return the file that describes the set, which may be another or a companion file, and its XML."""
    if path.suffix.lower() in (".ome", ".xml"):
        with path.open("rb") as file:
            return path, parse_ome(file.read(MAX_HEADER_BYTES))
    if (root := _own_description(path)) is None:
        raise MorulaError(f"{path} has no OME description, unlike the other frames. Export them all alike.")
    other = root.find("{*}BinaryOnly")
    return (path, root) if other is None else _description(path.parent / other.get("MetadataFile"))


def _file_of(data: Any, holder: Path, own_id: str | None) -> str:
    """A file that was renamed still knows its own planes by its UUID."""
    named = data.find("{*}UUID")
    return holder.name if named is None or named.text == own_id else str(named.get("FileName", holder.name))


def _planes(holder: Path, own_id: str | None, pixels: Any, position: int, files: dict[str, int]) -> NDArray[np.void]:
    order = pixels.get("DimensionOrder")[:1:-1]
    sizes = [int(pixels.get(f"Size{axis}")) for axis in order]
    planes = np.zeros(math.prod(sizes), PLANE)
    planes["position"], planes["file"] = position, -1
    for axis, numbers in zip(order, np.unravel_index(np.arange(len(planes)), sizes), strict=True):
        planes[{"T": "time", "C": "channel", "Z": "z"}[axis]] = numbers
    for data in pixels.iterfind("{*}TiffData"):
        first = int(np.ravel_multi_index([int(data.get(f"First{axis}", 0)) for axis in order], sizes))
        # Without a count, an entry means one page if it names one, and else all the pages of its file.
        count = int(data.get("PlaneCount", data.get("NumPlanes", 1 if "IFD" in data.attrib else len(planes))))
        run = planes[first : first + count]
        run["file"] = files.setdefault(_file_of(data, holder, own_id), len(files))
        run["start"] = int(data.get("IFD", 0)) + np.arange(len(run))
    return planes[planes["file"] >= 0]
