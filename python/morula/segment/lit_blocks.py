"""Decoding only the lit blocks of a compressed frame: with bzip2, decoding takes longer than the network does.

Blocks of camera noise all compress to nearly the same size, and part of a nucleus makes a block larger. That is
too weak a sign in a dim frame, so what was decoded must show that it could be trusted; else all is decoded.
"""

import itertools
import math
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.images import WHOLE, Region, Volume, VoxelSize
from morula.images.blocks import shared_part
from morula.segment.levels import Levels
from morula.segment.survey import MAD_TO_SD, Survey, noise_along_x
from morula.threads import in_threads

UNUSUAL = 4.0
"""A block is lit if its size is this many standard deviations from the usual at its place on the sensor."""
CROWDED = 0.25
"""Where more than this share of the blocks along z are lit, all blocks at that place count as lit."""
LEAST_LAYERS = 5
"""It takes this many blocks along z to tell their usual size."""
FAINTEST = 0.1
NUCLEUS_UM3 = 500.0
"""A nucleus of this volume, with `FAINTEST` of the typical contrast, must show wherever it lies."""
BYTES_PER_VOXEL = 0.24
LEAST_CONTRAST = 2.0
"""A nucleus's voxel adds `BYTES_PER_VOXEL` or more to a block if it is `LEAST_CONTRAST` times the noise or brighter."""
GROUP = (2, 2, 2)
"""A nucleus may be shared by this many blocks, so their sizes are also judged together."""
BRIGHT_SHARE = 0.25
NOTICED = 0.99
"""Of the light that has `BRIGHT_SHARE` of a typical nucleus's contrast, this share must lie in lit blocks."""
SAMPLE_SPACING = 3
"""Empty blocks are replaced by a sample of them, one for every so many along y and x."""


class LitBlocks(Volume):
    """A frame with its lit blocks and their neighbours, and elsewhere copies of empty blocks from nearby."""

    def __init__(self, volume: Volume, lit: NDArray[np.bool_], sources: NDArray[np.int64], sd: float) -> None:
        self.shape, self.dtype, self.chunks = volume.shape, volume.dtype, volume.chunks
        self._volume, self._lit, self._sources, self._sd = volume, lit, sources, sd

    @classmethod
    def of(cls, volume: Volume) -> "LitBlocks | None":
        """The frame's lit blocks; None where the blocks' sizes are unknown, or leave little to skip."""
        sizes = volume.stored_sizes()
        if sizes is None or len(sizes) < LEAST_LAYERS:
            return None
        lit, sd = _lit_blocks(sizes)
        needed = ndimage.maximum_filter(lit, 3)
        # The samples are whole blocks, so that they can stand in for any.
        samples = np.zeros_like(needed)
        deep, high, wide = np.floor_divide(volume.shape, volume.chunks)
        for y, x in itertools.product(range(1, high, SAMPLE_SPACING), range(1, wide, SAMPLE_SPACING)):
            samples[(y + x) % deep, y, x] = True
        samples &= ~needed
        if needed.mean() > 0.5 or not samples.any():
            return None
        nearest = ndimage.distance_transform_edt(~samples, (0.1, 1, 1), return_distances=False, return_indices=True)
        return cls(volume, lit, np.moveaxis(np.where(needed, np.indices(needed.shape), nearest), 0, -1), sd)

    def read(self, region: Region = WHOLE) -> NDArray[Any]:
        spans = [range(*part.indices(size)) for part, size in zip(region, self.shape, strict=True)]
        voxels = np.empty([len(span) for span in spans], self.dtype)
        touched = (range(s.start // step, -(-s.stop // step)) for s, step in zip(spans, self.chunks, strict=True))
        copies: dict[tuple[int, ...], list[tuple[int, ...]]] = {}
        for block in itertools.product(*touched):
            copies.setdefault(tuple(self._sources[block].tolist()), []).append(block)

        def fill(source: tuple[int, ...]) -> None:
            decoded = self._block(source)
            for block in copies[source]:
                start = map(operator.mul, block, self.chunks)
                target, part = zip(*map(shared_part, spans, start, self.chunks), strict=True)
                voxels[target] = decoded[part]

        in_threads(fill, list(copies))
        return voxels

    def release(self, keep: Region | None = None) -> None:
        self._volume.release()

    def is_trustworthy(self, survey: Survey, levels: Levels, voxel_size: VoxelSize) -> bool:
        """Whether the nuclei are bright enough that a far fainter one would have been noticed."""
        contrast = levels.foreground - levels.background
        bright = np.argwhere(survey.smooth > levels.background + BRIGHT_SHARE * contrast)
        blocks = ((bright + 0.5) * survey.cell_um / voxel_size // self.chunks).astype(int)
        was_noticed = self._lit[*np.minimum(blocks, np.subtract(self._lit.shape, 1)).T]
        noise = noise_along_x(self._block(tuple(self._sources[0, 0, 0].tolist())))
        added = BYTES_PER_VOXEL * NUCLEUS_UM3 / math.prod(voxel_size)
        would_show = added > (UNUSUAL + 1) * self._sd * math.sqrt(math.prod(GROUP))
        is_bright = len(bright) > 0 and FAINTEST * contrast >= LEAST_CONTRAST * noise
        return bool(would_show and is_bright and was_noticed.mean() >= NOTICED)

    def _block(self, block: tuple[int, ...]) -> NDArray[Any]:
        z, y, x = (
            slice(at * step, min((at + 1) * step, size))
            for at, step, size in zip(block, self.chunks, self.shape, strict=True)
        )
        return self._volume.read((z, y, x))


def _lit_blocks(sizes: NDArray[Any]) -> tuple[NDArray[np.bool_], float]:
    """Which blocks are lit, and the standard deviation of an empty block's size, in bytes."""
    # Hot pixels and stripes differ along the sensor, and the last layer may be thin: take both out.
    usual = np.median(sizes, axis=0)
    excess = np.log(sizes / usual)
    excess -= np.median(excess, axis=(1, 2), keepdims=True)
    excess *= np.sqrt(usual / np.median(usual))  # Small blocks at the edges vary more.
    sd = MAD_TO_SD * np.median(np.abs(excess), axis=(1, 2), keepdims=True)
    lit = np.abs(excess) > UNUSUAL * sd
    # Where the embryo fills much of the depth, the usual size is not that of an empty block.
    lit |= lit.mean(axis=0) > CROWDED
    rest = np.divide(excess, sd, out=np.zeros_like(excess), where=~lit & (sd > 0))
    groups = ndimage.uniform_filter(rest, GROUP, mode="constant") * math.sqrt(math.prod(GROUP)) > UNUSUAL
    lit |= ndimage.maximum_filter(groups, GROUP, origin=-1)
    return lit, float((sd.ravel() * np.median(sizes, axis=(1, 2))).max())
