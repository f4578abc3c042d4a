"""The image on which TrackMate and Mastodon show an exported lineage.

Both open only one TIFF, and place the spots by its calibration and not by the XML's.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray

from morula.atomic import replacing
from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.images import Frame, Shape
from morula.images.calibration import same_size
from morula.lineage.formats.trackmate import Backdrop
from morula.mentions import option
from morula.progress import Progress, counted
from morula.results import Results

ENDING = ".view.tif"
MAX_VIEW_BYTES = 2**30
"""Fiji loads all of it into memory."""
SHOWN_PERCENTILES = (1, 99.95)
"""Black and white. Nuclei may fill far less than a hundredth of a light-sheet frame."""
SOFTWARE = "Morula view"


def own_movie(results: Results) -> Backdrop | None:
    """The movie, if it is one ImageJ hyperstack that Fiji would show with the results' voxels and frames."""
    manifest = results.manifest
    with suppress(MorulaError, tifffile.TiffFileError):
        movie = results.movie()
        (path, *others), size = {frame.path for frame in movie.frames.values()}, movie.voxel_size
        if not others and path.suffix.lower() in (".tif", ".tiff") and size and same_size(size, results.voxel_size):
            with tifffile.TiffFile(path) as file:
                stated, page = file.imagej_metadata or {}, file.pages.first
                shape = (stated.get("slices"), page.imagelength, page.imagewidth)
            if shape == manifest.shape and (times := stated.get("frames", 1)) > manifest.frames[-1]:
                return Backdrop(path, range(times), movie.shape, size)
    return None


def write_view(results: Results, path: Path, progress: Progress) -> Backdrop | None:
    """A small 8-bit copy of the movie; None if that cannot be reached. A copy that is up to date is left as it is."""
    manifest, images = results.manifest, results.reachable_images()
    if not manifest.shape or not images or not set(manifest.frames) <= set(images):
        return None
    frames = [images[t] for t in manifest.frames]
    steps = _steps(results, manifest.shape)
    z, y, x = (math.ceil(side / step) for side, step in zip(manifest.shape, steps, strict=True))
    depth, height, width = (side * step for side, step in zip(results.voxel_size, steps, strict=True))
    view = Backdrop(path.resolve(), manifest.frames, (z, y, x), (depth, height, width))
    interval = view.frame_step * (manifest.interval_min or 0)
    software = f"{SOFTWARE} {digest([frame.fingerprint() for frame in frames], view.voxel_size, interval)}"
    if _software(path) != software:
        stated = {"axes": "TZYX", "unit": "micron", "spacing": depth}
        with replacing(path) as partial:
            tifffile.imwrite(
                partial,
                _planes(frames, steps, progress),
                shape=(len(frames), z, y, x),
                dtype=np.uint8,
                imagej=True,
                resolution=(1 / width, 1 / height),
                metadata=stated | ({"finterval": interval, "tunit": "min"} if interval else {}),
                software=software,
            )
    return view


def check_view(path: Path) -> None:
    """Refuse to replace a file that is no earlier view."""
    if path.exists() and not _software(path).startswith(SOFTWARE):
        raise MorulaError(
            f"{path} exists, and is not an earlier export's image. Name another place with {option('output')}."
        )


def _software(path: Path) -> str:
    with suppress(OSError, tifffile.TiffFileError), tifffile.TiffFile(path) as file:
        return str(file.pages.first.software)
    return ""


def _steps(results: Results, shape: Shape) -> list[int]:
    """Every so manieth voxel is kept. The finest axes are thinned first, and y and x alike."""
    steps, size = np.ones(3, int), np.array(results.voxel_size)
    while len(results.manifest.frames) * np.ceil(np.divide(shape, steps)).prod() > MAX_VIEW_BYTES:
        steps += [1, 0, 0] if steps[0] * size[0] < steps[2] * size[2] else [0, 1, 1]
    return list(map(int, steps))


def _planes(frames: Sequence[Frame], steps: Sequence[int], progress: Progress) -> Iterator[NDArray[np.uint8]]:
    """Each pixel is the mean of a square about the voxel that it keeps, so that no place shifts."""
    from scipy.ndimage import uniform_filter1d

    def thinned(plane: NDArray[np.generic]) -> NDArray[np.float32]:
        plane = np.nan_to_num(plane.astype(np.float32))
        rows = uniform_filter1d(plane, steps[2] | 1, axis=1)[:, :: steps[2]]
        return np.asarray(uniform_filter1d(rows, steps[1] | 1, axis=0)[:: steps[1]], np.float32)

    for frame in counted(frames, "Writing the image", progress):
        small = []
        with frame.open() as volume:
            for z in range(0, volume.shape[0], steps[0]):
                volume.release(keep=(region := (slice(z, z + 1), slice(None), slice(None))))
                small.append(thinned(volume.read(region)[0]))
        black, white = np.percentile(small, SHOWN_PERCENTILES)
        for plane in small:
            yield np.clip((plane - black) * (255 / ((white - black) or 1)), 0, 255).astype(np.uint8)
