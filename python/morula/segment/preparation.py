"""One pass over a frame, after which any box of it can be had as the network's input."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.images import ArrayVolume, Region, Shape, Volume, VoxelSize
from morula.images.blocks import KEPT_BYTES
from morula.mentions import option
from morula.networks.boxes import Box, BrickMask, coarser, extent, full_box
from morula.segment import resampling
from morula.segment.levels import Levels, as_input, levels_of
from morula.segment.lit_blocks import LitBlocks
from morula.segment.memory import LARGE_BOX_VOXELS
from morula.segment.model_input import ModelInput
from morula.segment.occupancy import occupied_cells
from morula.segment.percentiles import Histogram, Percentiles
from morula.segment.survey import Survey, cell_bins
from morula.segment.unusable import UnusableFrame
from morula.words import sides

SLAB_VOXELS = 2**22
"""A frame is read in parts of at least this size, so that it need never be in memory whole."""
SLAB_PLANES = 8
MOST_VOXELS = 2**32
"""The most voxels in a frame at the model's voxel size."""
LEAST_WIDTH_UM = 4.0
"""Nothing narrower can hold a nucleus, so the voxel size must be wrong."""
LARGEST_VOXEL_UM = 20.0
SAMPLE_STRIDE = 16
FULL_SCALES = (2**8 - 1, 2**12 - 1, 2**14 - 1, 2**15 - 1, 2**16 - 1)
"""The values at which cameras saturate."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """A frame on the model's grid. Its micrometres are those after the zoom."""

    shape: Shape
    steps: resampling.Steps
    zoom: float
    voxel_size: VoxelSize
    survey: Survey
    levels: Levels
    occupied: NDArray[np.bool_]
    """Which cells of the survey may belong to a nucleus."""
    percentiles: Percentiles | None
    """The percentiles that scale the frame, where the model does not take its levels."""
    expects: ModelInput
    binned: Volume
    """The frame averaged over whole steps; the frame itself where those are 1."""
    bins: Shape
    """The whole steps by which the frame is binned."""
    release: Callable[[], None]
    """Gives back the memory that reading has taken."""
    origin: Shape = (0, 0, 0)
    """Where it starts in the frame's own voxels, if it is only a part."""

    def read(self, box: Box) -> NDArray[np.float32]:
        """The network's input. Past the far ends the frame is mirrored, as StarDist pads it."""
        return as_input(self.scaled(box), self.expects)

    def scaled(self, box: Box) -> NDArray[np.float32]:
        """The network's input before any compression: in proportion to the light."""
        places = [
            np.clip(resampling.binned_places(_mirrored(part, size), step, bins), 0, stored - 1)
            for part, size, step, bins, stored in zip(
                box, self.shape, self.steps, self.bins, self.binned.shape, strict=True
            )
        ]
        z, y, x = (slice(math.floor(along.min()), math.ceil(along.max()) + 1) for along in places)
        raw = _read(self.binned, (z, y, x))
        voxels = self.percentiles.scale(raw) if self.percentiles else self.levels.scale(raw, self.expects)
        for axis, part in enumerate((z, y, x)):
            voxels = resampling.interpolated(voxels, axis, places[axis] - part.start)
        return voxels


def prepare(
    volume: Volume, voxel_size: VoxelSize, expects: ModelInput, *, zoom: float = 1.0, skip: bool = True
) -> Prepared:
    """Read a frame once, and take it to be `zoom` times its true size.

    Without `skip`, all of it is decoded and counts as occupied.
    """
    seeming = _times(voxel_size, (zoom, zoom, zoom))
    steps = resampling.steps_between(seeming, expects.voxel_size_um or seeming)
    _check_size(volume.shape, voxel_size, zoom, resampling.resampled_shape(volume.shape, steps))
    if skip and (lit := LitBlocks.of(volume)):
        frame = _prepare(lit, seeming, steps, zoom, expects)
        if lit.is_trustworthy(frame.survey, frame.levels, seeming):
            return frame
    frame = _prepare(volume, seeming, steps, zoom, expects)
    return frame if skip else replace(frame, occupied=np.ones_like(frame.occupied))


def _prepare(
    volume: Volume, voxel_size: VoxelSize, steps: resampling.Steps, zoom: float, expects: ModelInput
) -> Prepared:
    shape = resampling.resampled_shape(volume.shape, steps)
    bins = resampling.whole_steps(steps)
    binned_um = _times(voxel_size, bins)
    cell = cell_bins(binned_um)
    histogram = None if expects.has_levels else Histogram(volume.dtype, math.prod(volume.shape))
    copy = None if bins == (1, 1, 1) else np.empty(extent(coarser(full_box(volume.shape), bins)), np.float32)
    cells, rows, samples = [], [], []
    for planes in _slabs(volume, bins[0] * cell[0]):
        voxels = _read(volume, (planes, slice(None), slice(None)))
        samples.append(voxels[:, ::SAMPLE_STRIDE, ::SAMPLE_STRIDE].flatten())
        if histogram:
            histogram.add(voxels)
        if copy is not None:
            voxels = resampling.binned(voxels, bins)
            copy[planes.start // bins[0] :][: len(voxels)] = voxels
        cells.append(resampling.binned(voxels, cell))
        rows.append(voxels[:, ::SAMPLE_STRIDE].copy())
        volume.release()
    survey = Survey.of(np.concatenate(cells), _times(binned_um, cell))
    levels = levels_of(survey, np.concatenate(rows))
    percentiles = histogram.percentiles(blastospim=expects.scaling == "blastospim") if histogram else None
    if copy is None and math.prod(volume.shape) <= SLAB_VOXELS:
        copy = voxels  # One slab held the whole frame, and an array is quicker to read again than a file's blocks.
    stored = volume if copy is None else ArrayVolume(copy)
    occupied = occupied_cells(survey, levels) & (not _is_saturated(np.concatenate(samples)))
    release = partial(volume.release, _worth_keeping(occupied, np.multiply(bins, cell), volume.shape))
    release()
    return Prepared(
        shape,
        steps,
        zoom,
        _times(voxel_size, steps),
        survey,
        levels,
        occupied,
        percentiles,
        expects,
        stored,
        bins,
        release,
    )


def _worth_keeping(occupied: NDArray[np.bool_], cell: NDArray[np.int64], shape: Shape) -> Region:
    """The box around what is occupied, which will be read again; nothing, if that is too large to hold."""
    box = BrickMask(occupied, tuple(cell.tolist())).bounds(full_box(shape))
    if box is None or math.prod(extent(box)) > LARGE_BOX_VOXELS:
        box = full_box((0, 0, 0))
    return box[0], box[1], box[2]


def _is_saturated(sample: NDArray[Any]) -> bool:
    """What is left of such a frame is noise, in which a network would see nuclei."""
    return bool(float(top := sample.max()) in FULL_SCALES and np.mean(sample == top) > 0.5)


def _check_size(shape: Shape, voxel_size: VoxelSize, zoom: float, resampled: Shape) -> None:
    if shape[0] < 2:
        raise UnusableFrame("it has one plane, and the model needs a stack. Give 3D frames.")
    is_tiny = min(np.multiply(shape, voxel_size)[1:]) * zoom < LEAST_WIDTH_UM
    if is_tiny or max(voxel_size) > LARGEST_VOXEL_UM or math.prod(resampled) > MOST_VOXELS:
        size, span = sides(voxel_size), sides(np.multiply(shape, voxel_size))
        raise UnusableFrame(
            f"with voxels of {size} um it spans {span} um, which is out of range for finding nuclei. Give "
            f"{option('voxel_size')} as z, y and x in micrometres, or crop a very large frame."
        )


def _slabs(volume: Volume, multiple: int) -> Iterator[slice]:
    planes, height, width = volume.shape
    deep = volume.chunks[0]
    # Deep blocks are read in thinner slabs, unless the volume could not keep them decoded from one to the next.
    if deep * height * width * volume.dtype.itemsize <= KEPT_BYTES:
        deep = min(deep, SLAB_PLANES)
    least = max(deep, -(-SLAB_VOXELS // (height * width)))
    depth = -(-least // multiple) * multiple
    return (slice(start, min(start + depth, planes)) for start in range(0, planes, depth))


def _read(volume: Volume, region: Region) -> NDArray[Any]:
    voxels = volume.read(region)
    if voxels.dtype.kind in "iu":
        # Numba would misread the other byte order, which an array mapped from one of ImageJ's files has.
        return voxels.astype(voxels.dtype.newbyteorder("="), copy=False)
    # Registration and deconvolution leave NaN where they have no data.
    return np.nan_to_num(voxels.astype(np.float32), copy=False, posinf=0, neginf=0)


def _mirrored(part: slice, size: int) -> NDArray[np.int64]:
    return np.pad(np.arange(size), (0, max(0, part.stop - size)), mode="reflect")[part]


def _times(voxel_size: VoxelSize, factors: tuple[float, float, float]) -> VoxelSize:
    return voxel_size[0] * factors[0], voxel_size[1] * factors[1], voxel_size[2] * factors[2]
