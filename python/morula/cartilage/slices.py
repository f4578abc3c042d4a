"""From a slice of any size to its mask, on the same pixels."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.cartilage.folding import folded, unfolded
from morula.cartilage.intensities import Intensities
from morula.cartilage.resampling import resized
from morula.networks.boxes import Mask, extent, relative, whole
from morula.networks.layers import Layer
from morula.networks.runtime import compile_network
from morula.networks.tiles import Tiler
from morula.threads import THREADS

THRESHOLD = 0.5
MOST_TILE_PX = 2816**2
"""A larger slice is cut into tiles, each with all the context that the network can see."""
STREAMS = min(2, THREADS)
"""Slices at a time. With one, all of the network's cores would wait whenever reading or writing takes one of them."""


class SliceSegmenter:
    """A compiled network, for one thread at a time. `streams` of them share the cores."""

    def __init__(self, network: Layer, most_tile_px: int = MOST_TILE_PX, *, streams: int = 1) -> None:
        self._run = compile_network(folded(network), streams=streams)
        self._tiler = Tiler(network.reach, network.alignment, most_tile_px)

    def __call__(self, image: NDArray[Any], intensities: Intensities, shape: tuple[int, int]) -> NDArray[np.bool_]:
        """`shape` is the slice's at the model's pixel size."""
        return self.mask(self.probabilities(self.prepared(image, intensities, shape)), shape, image.shape)

    def prepared(self, image: NDArray[Any], intensities: Intensities, shape: tuple[int, int]) -> NDArray[np.float32]:
        """Standardised, resampled, and padded with dark to a size that the network can halve."""
        values = resized(intensities.standardised(image), shape)
        margins = [(0, -size % step) for size, step in zip(shape, self._tiler.alignment, strict=True)]
        return np.pad(values, margins) if np.any(margins) else values

    def probabilities(self, prepared: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each pixel."""
        if prepared.size <= self._tiler.most_voxels:
            return unfolded(self._run(prepared[None]))
        result, image = np.empty_like(prepared), whole(prepared.shape)
        for tile in self._tiler.cover(Mask.whole(extent(image), self._tiler.alignment), image, image):
            result[tile.core] = unfolded(self._run(prepared[tile.outer][None]))[relative(tile.core, tile.outer)]
        return result

    @staticmethod
    def mask(probabilities: NDArray[np.float32], shape: tuple[int, int], own: tuple[int, ...]) -> NDArray[np.bool_]:
        """On the slice's `own` shape."""
        return resized(probabilities[: shape[0], : shape[1]], own) > THRESHOLD


def segment_slices(
    network: Layer, images: Iterable[NDArray[Any]], intensities: Intensities, shape: tuple[int, int]
) -> Generator[NDArray[np.bool_], None, None]:
    """The mask of each image, in order. Only a few are in memory at a time."""
    idle: SimpleQueue[SliceSegmenter] = SimpleQueue()
    for _ in range(STREAMS):
        idle.put(SliceSegmenter(network, streams=STREAMS))

    def segmented(image: NDArray[Any]) -> NDArray[np.bool_]:
        segmenter = idle.get()
        try:
            return segmenter(image, intensities, shape)
        finally:
            idle.put(segmenter)

    pending: deque[Future[NDArray[np.bool_]]] = deque()
    with ThreadPoolExecutor(STREAMS) as pool:
        for image in images:
            pending.append(pool.submit(segmented, image))
            if len(pending) > 2 * STREAMS:
                yield pending.popleft().result()
        yield from (each.result() for each in pending)
