"""A scan, opened and surveyed: what both training and segmenting start from."""

import math
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.cartilage.intensities import BRIGHT, Intensities, measure_intensities
from morula.cartilage.neighbours import gathered, neighbourhoods
from morula.cartilage.resampling import resampled_shape, resized
from morula.errors import MorulaError
from morula.images import Planes, VoxelSize
from morula.images.calibration import chosen_voxel_size, overruled
from morula.mentions import option

SURVEYED_SLICES = 48
"""The grey values are measured on so many slices, so that a long scan is not read twice."""
CHECKED_ROWS = 4
"""One row in so many goes into a slice's checksum."""
MOST_RESAMPLING = 8.0
"""A scan whose pixels are more times larger or smaller than a model's has the wrong unit or the wrong model."""
MOST_SLICE_PX = 8192**2
"""The most pixels of a slice at the model's pixel size, which bounds the memory."""
PAPER_SLICE_PX = 1792 * 1280
"""The pixels to which the paper pads each slice before it is standardised."""


@dataclass(frozen=True)
class Scan:
    """A scan with its voxel size and grey values. Its slices are read when they are needed."""

    planes: Planes
    voxel_size: VoxelSize
    intensities: Intensities
    checksums: tuple[int, ...]
    """The surveyed slices' checksums: the same for a scan that is given twice, or under two names."""
    notes: tuple[str, ...]

    def shape_at(self, pixel_um: float) -> tuple[int, int]:
        """The shape of a slice after it is resampled for a model."""
        ratios = [size / pixel_um for size in self.voxel_size[1:]]
        shape = resampled_shape(self.planes.shape, self.voxel_size, pixel_um)
        if max(*ratios, 1 / min(ratios)) > MOST_RESAMPLING or math.prod(shape) > MOST_SLICE_PX:
            raise MorulaError(
                f"{self.planes.source.path} has pixels of {self.voxel_size[2]:g} um and the model of {pixel_um:g} um, "
                f"so a slice would become {shape[1]:,} x {shape[0]:,} pixels. Check that {option('voxel_size')} is in "
                "micrometres, or train a model at this scan's size."
            )
        return shape

    def in_z_scores(self, pixel_um: float) -> "Scan":
        """The scan standardised as in the paper: to mean 0 and deviation 1, with small slices padded with zeros."""
        shape, sums = self.shape_at(pixel_um), []
        for image in self.planes.stream(evenly(len(self.planes), SURVEYED_SLICES)):
            values = resized(np.nan_to_num(image, posinf=0, neginf=0), shape).astype(np.float64)
            sums.append((values.sum(), np.square(values).sum()))
        mean, square = (np.mean(sums, axis=0) / max(math.prod(shape), PAPER_SLICE_PX)).tolist()
        scale = {"dark": mean, "contrast": BRIGHT * math.sqrt(square - mean**2)}
        return replace(self, intensities=self.intensities.model_copy(update=scale))

    def neighbourhoods(self, indices: Sequence[int], neighbours: int, pixel_um: float) -> NDArray[np.int64]:
        """For each of these slices, those that a model sees with it."""
        return neighbourhoods(indices, len(self.planes), neighbours, self.voxel_size[0] / pixel_um)

    def standardised(self, indices: Iterable[int], pixel_um: float) -> Iterator[NDArray[np.float32]]:
        """Slices with the grey values and the pixel size of a model."""
        shape = self.shape_at(pixel_um)
        return (resized(self.intensities.standardised(image), shape) for image in self.planes.stream(indices))

    def stacks(self, indices: Sequence[int], neighbours: int, pixel_um: float) -> Iterator[list[NDArray[np.float32]]]:
        """Each of these slices among its neighbours, as a model takes them."""
        rows = self.neighbourhoods(indices, neighbours, pixel_um)
        return gathered(rows, lambda wanted: self.standardised(wanted, pixel_um))


def check_one_volume(planes: Planes) -> None:
    """Refuse a time series of stacks: one slice of each would pass for a scan."""
    if planes.depth:
        raise MorulaError(f"{planes.source.path} is a series of {len(planes)} stacks. Save each as a file of its own.")


def survey(planes: Planes, voxel_size: VoxelSize | None) -> Scan:
    """Settle a scan's voxel size, and measure its grey values on evenly spaced slices."""
    check_one_volume(planes)
    size = chosen_voxel_size(voxel_size, planes.voxel_size, planes.source.path)
    notes = (*planes.notes, *overruled(planes.voxel_size, size, planes.name))
    checksums = []

    def slices() -> Iterator[NDArray[Any]]:
        for image in planes.stream(evenly(len(planes), SURVEYED_SLICES)):
            checksums.append(zlib.crc32(image[::CHECKED_ROWS].tobytes()))
            yield image

    if (intensities := measure_intensities(slices())) is None:
        raise MorulaError(f"{planes.source.path} is blank: its slices have one grey value. Export the scan again.")
    return Scan(planes, size, intensities, tuple(checksums), notes)


def evenly(count: int, most: int) -> list[int]:
    """At most so many of the indices below `count`, each in the middle of an equal part."""
    parts = min(count, most)
    return [(2 * part + 1) * count // (2 * parts) for part in range(parts)]
