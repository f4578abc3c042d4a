"""Parts of a frame that has been prepared without zoom, at another zoom."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.images import ArrayVolume, Volume, VoxelSize
from morula.networks.boxes import BrickMask, extent, full_box
from morula.segment.preparation import LEAST_WIDTH_UM, Prepared, prepare
from morula.segment.size import ZOOMS_PER_DOUBLING

COPY_SERVES_TO = 1.3
"""Up to this zoom, the unzoomed frame's binned copy holds enough detail, and the frame is not read again."""
MARGIN_UM = 24.0
"""The margin around what is occupied, after the zoom: the network's context, and some background for the levels."""
MOST_ZOOMED_VOXELS = 2**28
"""The most voxels of a zoomed frame, on the network's grid. Memory grows with them, and stays under 3 GB."""


@dataclass(frozen=True, eq=False)
class Zoomer:
    """Lengths are true micrometres."""

    volume: Volume
    voxel_size: VoxelSize
    unzoomed: Prepared
    skip: bool

    @cached_property
    def occupied_um(self) -> NDArray[np.float64]:
        """The two corners of the box around what is occupied, or of the frame if nothing is."""
        cells = full_box(self.unzoomed.occupied.shape)
        box = BrickMask(self.unzoomed.occupied, (1, 1, 1)).bounds(cells) or cells
        return np.asarray(np.array([(side.start, side.stop) for side in box]).T * self.unzoomed.survey.cell_um)

    def allowed(self, zoom: float) -> float:
        """The nearest zoom at which what is occupied fits into memory, and the frame is still a stack."""
        sides = np.diff(self.occupied_um, axis=0)[0] / self.unzoomed.voxel_size
        while zoom > 1 and math.prod(sides) * zoom**3 > MOST_ZOOMED_VOXELS:
            zoom = max(zoom / 2 ** (1 / ZOOMS_PER_DOUBLING), 1.0)
        narrowest = min(np.multiply(self.volume.shape, self.voxel_size)[1:])
        is_stack = zoom > COPY_SERVES_TO or self.unzoomed.binned.shape[0] > 1
        return zoom if is_stack and narrowest * zoom >= 2 * LEAST_WIDTH_UM else 1.0

    def occupied(self, zoom: float) -> Prepared:
        """The part of the frame that may hold nuclei, zoomed."""
        low, high = self.occupied_um
        part, levels = self.part((low + high) / 2, high - low + 2 * MARGIN_UM / zoom, zoom), self.unzoomed.levels
        # A specimen that fills the part can have its own glow taken for the background. The whole frame knows better.
        is_glow = part.levels.padding is None and part.levels.background > (levels.background + levels.foreground) / 2
        return replace(part, levels=levels) if is_glow else part

    def part(self, centre_um: NDArray[np.float64], sides_um: NDArray[np.float64], zoom: float) -> Prepared:
        """A box of this size, moved as far as it must to lie within the frame."""
        frame = self.unzoomed
        source, bins = (frame.binned, frame.bins) if zoom <= COPY_SERVES_TO else (self.volume, (1, 1, 1))
        size = np.multiply(self.voxel_size, bins)
        sides = np.clip(np.ceil(sides_um / size), 2, source.shape).astype(int)
        first = np.clip(np.rint(centre_um / size - sides / 2), 0, source.shape - sides).astype(int)
        z, y, x = box = tuple(map(slice, first.tolist(), (first + sides).tolist()))
        if extent(box) != source.shape:
            source = ArrayVolume(source.read((z, y, x)))
        part = prepare(source, _triple(size), frame.expects, zoom=zoom, skip=self.skip)
        origin, steps = _triple(first * bins), _triple(np.multiply(part.steps, bins))
        return replace(part, origin=origin, steps=steps, bins=_triple(np.multiply(part.bins, bins)))


def _triple(values: NDArray[Any]) -> tuple[Any, Any, Any]:
    z, y, x = values.tolist()
    return z, y, x
