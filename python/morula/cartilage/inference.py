"""From a slice of any size to its mask, on the same pixels."""

from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue

import numpy as np
from numpy.typing import NDArray

from morula.cartilage.resampling import resized
from morula.cartilage.space_to_depth import depth_to_space, space_to_depth
from morula.networks.boxes import BrickMask, extent, full_box, relative
from morula.networks.layers import Layer
from morula.networks.runtime import compile_network
from morula.networks.tiles import Tiler
from morula.threads import THREADS

Stack = Sequence[NDArray[np.float32]]
"""A slice among its neighbours, standardised and at the model's pixel size."""

THRESHOLD = 0.5
"""The probability above which a pixel is the structure, as in the paper."""
MOST_TILE_PX = 2816**2
"""A larger slice is cut into tiles, each with all the context that the network can see."""
STREAMS = min(2, THREADS)
"""The slices that are segmented at a time. With one, all of the network's cores would wait whenever reading or writing
takes one of them."""


class SliceSegmenter:
    """A compiled network, for one thread at a time. `streams` of them share the cores.

    It pads a slice with `dark`, or without that with the slice's mirror image.
    """

    def __init__(
        self, network: Layer, most_tile_px: int = MOST_TILE_PX, *, streams: int = 1, dark: float | None = None
    ) -> None:
        self._dark = dark
        self._run = compile_network(space_to_depth(network), streams=streams)
        self._tiler = Tiler(network.reach, network.alignment, most_tile_px)

    def __call__(self, stack: Stack, own: tuple[int, ...]) -> NDArray[np.bool_]:
        """The mask of the middle slice, on the scan's `own` shape."""
        height, width = stack[0].shape
        return resized(self.probabilities(self._padded(stack))[:height, :width], own) > THRESHOLD

    def _padded(self, stack: Stack) -> NDArray[np.float32]:
        """The slices at a size that the network can halve."""
        after = [(0, -size % step) for size, step in zip(stack[0].shape, self._tiler.alignment, strict=True)]
        if not np.any(after):
            return np.stack(stack)
        if self._dark is None:
            return np.pad(stack, [(0, 0), *after], "reflect")
        return np.pad(stack, [(0, 0), *after], constant_values=self._dark)

    def probabilities(self, padded: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each pixel's probability of being the structure."""
        if padded[0].size <= self._tiler.most_voxels:
            return depth_to_space(self._run(padded))
        result, image = np.empty_like(padded[0]), full_box(padded.shape[1:])
        for tile in self._tiler.cover(BrickMask.full(extent(image), self._tiler.alignment), image, image):
            result[tile.core] = depth_to_space(self._run(padded[:, *tile.outer]))[relative(tile.core, tile.outer)]
        return np.asarray(result)


def segment_slices(
    network: Layer, stacks: Iterable[Stack], own: tuple[int, ...], dark: float | None
) -> Generator[NDArray[np.bool_], None, None]:
    """The mask of each slice, in order. Only a few are in memory at a time."""
    idle: SimpleQueue[SliceSegmenter] = SimpleQueue()
    for _ in range(STREAMS):
        idle.put(SliceSegmenter(network, streams=STREAMS, dark=dark))

    def segmented(stack: Stack) -> NDArray[np.bool_]:
        segmenter = idle.get()
        try:
            return segmenter(stack, own)
        finally:
            idle.put(segmenter)

    pending: deque[Future[NDArray[np.bool_]]] = deque()
    with ThreadPoolExecutor(STREAMS) as pool:
        for stack in stacks:
            pending.append(pool.submit(segmented, stack))
            if len(pending) > 2 * STREAMS:
                yield pending.popleft().result()
        yield from (each.result() for each in pending)
