"""The slices on either side of a slice, which the network sees with it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

DISTANCES_PX = (1, 3, 6)
"""The distances from a slice to its neighbours, in the model's pixels, so that they are the same in micrometres in
every scan."""


def offsets_px(neighbours: int) -> NDArray[np.int64]:
    """Each channel's distance from its slice, with so many neighbours on each side.

    The slice itself is in the middle.
    """
    after = np.array(DISTANCES_PX[:neighbours], np.int64)
    return np.concatenate([-after[::-1], [0], after])


def mirrored(z: NDArray[Any], count: int) -> NDArray[Any]:
    """Places beyond the ends of `count` slices, reflected back. To repeat the end slice would make a ball a tube."""
    last = count - 1
    return np.asarray(last - np.abs(z % (2 * last) - last)) if last else np.zeros_like(z)


def neighbourhoods(indices: Sequence[int], count: int, neighbours: int, step_px: float) -> NDArray[np.int64]:
    """A row for each index, with the slice for each channel. The scan's `count` slices are `step_px` apart."""
    offsets = np.rint(offsets_px(neighbours) / step_px).astype(np.int64)
    return mirrored(np.array(indices, np.int64)[:, None] + offsets, count)


def gathered(
    rows: NDArray[np.int64], read: Callable[[list[int]], Iterable[NDArray[Any]]]
) -> Iterator[list[NDArray[Any]]]:
    """The slices of each row of `neighbourhoods`. Each is read once, and let go after its last use."""
    last_rows = {index: place for place, row in enumerate(rows.tolist()) for index in row}
    wanted = sorted(last_rows)
    coming = zip(wanted, read(wanted), strict=True)
    held: dict[int, NDArray[Any]] = {}
    for place, row in enumerate(rows.tolist()):
        while max(row) not in held:
            held.update([next(coming)])
        yield [held[index] for index in row]
        held = {index: image for index, image in held.items() if last_rows[index] > place}
