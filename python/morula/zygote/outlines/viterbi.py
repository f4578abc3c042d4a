"""The path through a movie that gathers the most, by Viterbi's algorithm."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morula.zygote.outlines.detection import GRID_UM

Gains = NDArray[np.float32]
"""What a path gains in each cell of the grid in each frame, shaped (frames, y, x)."""

CELL_UM = float(GRID_UM[1] - GRID_UM[0])
STEP_COST = 0.008
"""The cost of each square micrometre of a step between frames. A pronucleus's radius costs about 1."""
LONGEST_STEP_CELLS = 6
"""From one frame to the next, a pronucleus moves by no more than about its own radius."""


class GridPath(NamedTuple):
    """A cell in each frame from `first` on."""

    first: int
    cells: NDArray[np.intp]

    @property
    def end(self) -> int:
        """The frame after the path's last."""
        return self.first + len(self.cells)


def best_path(gains: Gains) -> tuple[float, GridPath]:
    """The sum and the cells of the best path, which is free to begin and to end anywhere."""
    sums = _sums(gains)
    frame, y, x = map(int, np.unravel_index(sums.argmax(), sums.shape))
    return float(sums[frame, y, x]), _traced_back(sums[:frame], y, x)


def lead_in(gains: Gains, cell: NDArray[np.intp]) -> NDArray[np.intp]:
    """The cells of the best path that arrives at `cell` in the frame after these. There may be none."""
    return _traced_back(_sums(gains), *cell).cells[:-1]


def _sums(gains: Gains) -> Gains:
    """The most that a path which ends in each cell can gather."""
    sums = gains.copy()
    for frame in range(1, len(sums)):
        if sums[frame - 1].max() > 0:
            sums[frame] += _after_a_step(_after_a_step(np.maximum(sums[frame - 1], 0)).T).T
    return sums


def _after_a_step(sums: Gains) -> Gains:
    """The best that can arrive in each cell along the first axis."""
    best = sums.copy()
    for cells in range(1, LONGEST_STEP_CELLS + 1):
        paid = sums - STEP_COST * (cells * CELL_UM) ** 2
        np.maximum(best[cells:], paid[:-cells], out=best[cells:])
        np.maximum(best[:-cells], paid[cells:], out=best[:-cells])
    return best


def _traced_back(earlier: Gains, y: int, x: int) -> GridPath:
    steps = np.abs(GRID_UM[:, None] - GRID_UM)
    costs = np.where(steps <= LONGEST_STEP_CELLS * CELL_UM, STEP_COST * steps**2, np.inf)
    frame, cells = len(earlier), [(y, x)]
    while frame and (before := earlier[frame - 1] - costs[y][:, None] - costs[x]).max() > 0:
        frame, (y, x) = frame - 1, divmod(int(before.argmax()), GRID_UM.size)
        cells.append((y, x))
    return GridPath(frame, np.array(cells[::-1]))
