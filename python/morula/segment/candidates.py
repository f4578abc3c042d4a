"""From the trunk's output to candidate nuclei.

The head runs over a whole block only to find the few cells that may be centres. Those are then read again in full
precision, because neighbouring cells differ in probability by less than 16-bit numbers can tell.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.special import expit, logit

from morula.networks.boxes import Box, BrickMask, relative
from morula.networks.layers import WINOGRAD_PLANES, Sizes
from morula.networks.runtime import compile_network
from morula.networks.tiles import Tiler
from morula.segment.architecture import NetworkParts
from morula.segment.models import Model
from morula.segment.polyhedra import Polyhedra
from morula.segment.preparation import Prepared
from morula.segment.spares import WEAKEST

ROUNDING = 0.1
"""Rounding to 16 bits lowers a logit by less than this."""
SPACING_UM = 0.7
"""Only the best candidate within each such distance is kept, where the grid is finer."""
CELLS_AT_ONCE = 4096
LEAST_DISTANCE = 1e-3
"""StarDist's floor for a ray's length, in voxels."""
STARDIST_BORDER = 2
"""Cells at a frame's faces in which StarDist takes no centres. Morula's own models take them everywhere."""


class Candidates(NamedTuple):
    """Polyhedra for cells of the model's grid."""

    likely: Polyhedra
    """A polyhedron for each cell whose probability is above the model's threshold."""
    peaks: Polyhedra
    """A polyhedron for each cell that is likelier than those around it, even far below that threshold."""


class Head:
    """Boxes and masks count cells of the model's grid."""

    def __init__(self, parts: NetworkParts, block_values: float, *, winograd: bool) -> None:
        self._window, self._grid = parts.window, parts.stem.spacing
        self._logits = compile_network(parts.head, winograd=winograd)
        self._reader = compile_network(parts.reader, exact=True)
        alignment = (WINOGRAD_PLANES if winograd else 1, 1, 1)
        self._tiler = Tiler(parts.head.reach, alignment, int(block_values / parts.head.width))

    def candidates(
        self,
        features: NDArray[np.float32],
        box: Box,
        part: Box,
        wanted: BrickMask,
        frame: Prepared,
        shape: Sizes,
        model: Model,
    ) -> Iterator[Candidates]:
        """The candidates in a part of the box that `features` holds; `shape` is the padded frame's."""
        least = logit(model.thresholds.prob)
        border = 0 if model.input.has_levels else STARDIST_BORDER
        for block in self._tiler.cover(wanted, part, box):
            inputs = np.ascontiguousarray(features[:, *relative(block.outer, box)])
            logits, first = self._logits(inputs)[0], [side.start for side in block.outer]
            core = logits[relative(block.core, block.outer)]
            cells = np.argwhere(core > min(least - ROUNDING, logit(WEAKEST))) + [side.start for side in block.core]
            allowed = (cells >= border) & (cells < np.subtract(shape, border)) & (cells * self._grid < frame.shape)
            cells = cells[allowed.all(axis=1)]
            peaks = _peaks(cells - first, logits) + first
            cells = cells[logits[*(cells - first).T] > least - ROUNDING]
            cells = cells[
                _best_nearby(cells, logits[*(cells - first).T], np.multiply(self._grid, frame.voxel_size), shape)
            ]
            is_peak, cells = np.repeat([False, True], [len(cells), len(peaks)]), np.concatenate([cells, peaks])
            for some, outputs in self._read(inputs, cells - first):
                distances = np.clip(outputs[1:].T, LEAST_DISTANCE, max(frame.shape)).copy(order="C")
                found = Polyhedra((cells[some] * self._grid).astype(float), distances, expit(outputs[0]))
                yield Candidates(found.take((outputs[0] > least) & ~is_peak[some]), found.take(is_peak[some]))

    def _read(
        self, inputs: NDArray[np.float32], cells: NDArray[np.int64]
    ) -> Iterator[tuple[slice, NDArray[np.float32]]]:
        if not len(cells):
            return
        padded = np.pad(inputs, [(0, 0), *(((size - 1) // 2, size // 2) for size in self._window)])
        windows = sliding_window_view(padded, (len(padded), *self._window))[0]
        for start in range(0, len(cells), CELLS_AT_ONCE):
            some = slice(start, start + CELLS_AT_ONCE)
            gathered = windows[*cells[some].T]
            yield some, self._reader(gathered.reshape(len(gathered), -1).T[:, None, None])[:, 0, 0]


def _peaks(cells: NDArray[np.int64], logits: NDArray[np.float32]) -> NDArray[np.int64]:
    """The cells that none of their 26 neighbours exceeds."""
    for step in sorted(product((-1, 0, 1), repeat=3), key=np.count_nonzero)[1:]:
        beside = np.clip(cells + step, 0, np.subtract(logits.shape, 1))
        cells = cells[logits[*cells.T] >= logits[*beside.T]]
    return cells


def _best_nearby(
    cells: NDArray[np.int64], logits: NDArray[np.float32], cell_um: NDArray[np.float64], shape: Sizes
) -> NDArray[np.int64]:
    """Which cells are the best of their `SPACING_UM`."""
    order = np.argsort(-logits, kind="stable")
    bins = cells[order] // np.maximum(1, np.round(SPACING_UM / cell_um)).astype(int)
    return order[np.unique(np.ravel_multi_index(tuple(bins.T), shape), return_index=True)[1]]
