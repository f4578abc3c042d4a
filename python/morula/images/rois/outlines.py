"""From pixels to outlines and back, in ImageJ's way: points are (x, y), and pixel (0, 0) spans 0 to 1."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.arrays import Bools

Loop = NDArray[Any]
"""A closed outline's corners. The last is joined to the first."""

TIE = 1e-8
"""ImageJ gives a pixel whose centre is on an edge to the edge's left side."""


def fill(loops: Sequence[Loop], shape: tuple[int, int]) -> tuple[tuple[int, int], Bools]:
    """The pixels whose centres are inside an odd number of the loops: a box's first (y, x), and its mask."""
    starts = np.concatenate(loops).astype(float)
    ends = np.concatenate([np.roll(loop, -1, axis=0) for loop in loops]).astype(float)
    left, top = np.clip(np.floor(starts.min(axis=0)), 0, shape[::-1]).astype(int).tolist()
    right, bottom = np.clip(np.ceil(starts.max(axis=0)), 0, shape[::-1]).astype(int).tolist()
    first, last = (
        np.clip(np.floor(side(starts[:, 1], ends[:, 1]) + 0.5), top, bottom).astype(int)
        for side in (np.minimum, np.maximum)
    )
    edge = np.repeat(np.arange(len(starts)), last - first)
    y = first[edge] + np.arange(len(edge)) - np.searchsorted(edge, edge)
    (x0, y0), (x1, y1) = starts[edge].T, ends[edge].T
    x = np.clip(np.floor(x0 + (y + 0.5 - y0) * (x1 - x0) / (y1 - y0) + 0.5 + TIE), left, right).astype(int)
    crossings = np.zeros((bottom - top, right - left + 1), bool)
    np.logical_xor.at(crossings, (y - top, x - left), True)
    return (top, left), np.logical_xor.accumulate(crossings, axis=1)[:, :-1]


def trace(mask: Bools) -> list[Loop]:
    """Loops along the pixels' edges that `fill` turns back into the mask: one round each island and each hole."""
    padded = np.zeros((mask.shape[0] + 2, mask.shape[1] + 2), bool)  # `np.pad` would take a third of the time.
    padded[1:-1, 1:-1] = mask
    corners = padded[:-1, :-1] ^ padded[:-1, 1:] ^ padded[1:, :-1] ^ padded[1:, 1:]
    # Corners pair up along each row and each column. Where pixels touch diagonally the outline crosses itself.
    y, x = np.nonzero(corners)
    by_column = np.lexsort((y, x))
    upright = np.empty_like(by_column)
    upright[by_column] = by_column[np.arange(len(x)) ^ 1]
    partner, seen, loops = upright.tolist(), [False] * len(x), []
    for corner in range(0, len(x), 2):
        order = []
        while not seen[corner]:
            order += [corner, corner ^ 1]
            seen[corner] = seen[corner ^ 1] = True
            corner = partner[corner ^ 1]
        if order:
            loops.append(np.column_stack([x[order], y[order]]))
    return loops
