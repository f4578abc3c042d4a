"""Patches and their targets, cut from a stream of scenes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from morula.images import Shape, VoxelSize
from morula.segment.levels import as_input
from morula.segment.model_input import ModelInput
from morula.train.targets import centrality, ray_lengths

SCENE_MARGIN = 1.3
"""A scene's sides over a patch's."""
PATCHES_PER_SCENE = 7
"""Making a scene costs as much as learning from a patch, so each serves several."""
POOL_VOXELS = 40_000_000
"""The scenes in use at one time hold about this many."""
RAY_STARTS = 384
"""Ray lengths are learnt at this many cells of a patch, drawn near the centres, where candidates come from."""
RAY_ALLOWANCE = 0.15
"""Voxels added to each ray. Flat faces between the rays' tips cut inside a nucleus; this gives its volume back."""
GAIN_SD = 0.3
OFFSET_SD = 0.04
SMALL_NUCLEUS_WEIGHT = 3.0
"""A nucleus smaller than `TYPICAL_CELLS` grid cells weighs up to this many times as much in each of them."""
TYPICAL_CELLS = 130
CLUTTER_LEVEL = 0.12
CLUTTER_WEIGHT = 2.0
"""The weight of cells that are `CLUTTER_LEVEL` above the background but beside no nucleus: they are few, and make most
false nuclei."""


@dataclass(frozen=True, eq=False)
class Example:
    """A stack on the network's grid, scaled but not yet compressed, and its labels."""

    image: NDArray[np.float32]
    labels: NDArray[Any]
    unknown: NDArray[np.bool_] | None = None
    """Where there may be a nucleus without a label."""


Scenes = Callable[[Shape, Generator], Example]
"""Draws an example of at least the given shape."""


@dataclass(frozen=True, eq=False)
class Layout:
    """What a network takes and gives."""

    patch: Shape
    batch_size: int
    grid: Shape
    anisotropy: VoxelSize
    directions: NDArray[np.float64]
    """The rays' directions, in voxels."""


class PatchBatches:
    """A step's batch depends on the seed and the step alone, so a resumed training sees what an unbroken one would."""

    def __init__(self, scenes: Scenes, layout: Layout, expects: ModelInput, seed: int) -> None:
        self._scenes, self._layout, self._expects, self._seed = scenes, layout, expects, seed
        depth, height, width = (round(side * SCENE_MARGIN) for side in layout.patch)
        self._scene_shape = (depth, height, width)
        self._pool = max(2, POOL_VOXELS // (depth * height * width))
        self._scene = lru_cache(2 * self._pool)(self._new_scene)

    def __call__(self, step: int) -> tuple[list[NDArray[Any]], list[NDArray[Any]]]:
        """Images and the cells where rays start; then the centrality and the ray lengths, each with a weight."""
        rng = np.random.default_rng([self._seed, 0, step])
        newest = step * self._layout.batch_size // PATCHES_PER_SCENE + self._layout.batch_size
        numbers = rng.integers(max(0, newest - self._pool), newest, self._layout.batch_size)
        patches = [self._patch(*self._scene(int(number)), rng) for number in numbers]
        images, starts, centres, lengths = (np.stack(parts) for parts in zip(*patches, strict=True))
        return [images, starts], [centres, lengths]

    def _new_scene(self, number: int) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]]:
        example = self._scenes(self._scene_shape, np.random.default_rng([self._seed, 1, number]))
        return (
            example.image,
            example.labels,
            centrality(example.labels, self._layout.anisotropy),
            _weights(example, self._layout.grid),
        )

    def _patch(
        self, image: NDArray[Any], labels: NDArray[Any], centres: NDArray[Any], weights: NDArray[Any], rng: Generator
    ) -> tuple[NDArray[Any], ...]:
        layout = self._layout
        flips = tuple(slice(None, None, step) for step in rng.choice([-1, 1], 3))
        square = layout.patch[1] == layout.patch[2] and layout.anisotropy[1] == layout.anisotropy[2]
        order = (0, 2, 1) if square and rng.random() < 0.5 else (0, 1, 2)
        image, labels, centres, weights = (part[flips].transpose(order) for part in (image, labels, centres, weights))
        # Rays are followed through the whole scene: a nucleus does not end where the patch does.
        labels = np.ascontiguousarray(labels)
        corner = rng.integers(np.subtract(image.shape, layout.patch) + 1)
        cells = tuple(map(slice, corner, corner + layout.patch, layout.grid))
        owners = labels[cells]
        target = centres[cells] / _peaks(labels, centres, corner, layout.grid)[owners]

        starts, lengths = np.zeros(RAY_STARTS, np.int32), np.zeros((RAY_STARTS, len(layout.directions)), np.float32)
        if len(inside := np.flatnonzero(target)):
            chances = target.ravel()[inside].astype(float) ** 2 * weights[cells].ravel()[inside]
            starts[:] = rng.choice(inside, RAY_STARTS, p=chances / chances.sum())
            distinct, back = np.unique(starts, return_inverse=True)
            voxels = corner + np.column_stack(np.unravel_index(distinct, target.shape)) * layout.grid
            lengths = ray_lengths(labels, voxels, layout.directions)[back] + np.float32(RAY_ALLOWANCE)

        patch = image[tuple(map(slice, corner, corner + layout.patch))]
        patch = patch * np.float32(rng.lognormal(0, GAIN_SD)) + np.float32(rng.normal(0, OFFSET_SD))
        targets = np.stack([target, weights[cells]], axis=-1, dtype=np.float32)
        return as_input(patch, self._expects)[..., None], starts, targets, lengths


def _weights(example: Example, grid: Shape) -> NDArray[np.float16]:
    """How much each voxel's centrality counts."""
    inside = example.labels > 0
    cells = np.bincount(example.labels.ravel()) / np.prod(grid)
    by_label = np.clip(TYPICAL_CELLS / np.maximum(cells, 1), 1, SMALL_NUCLEUS_WEIGHT).astype(np.float16)
    by_label[0] = 1
    weights: NDArray[np.float16] = by_label[example.labels]
    window = [2 * step + 1 for step in grid]
    glow = ndimage.uniform_filter(example.image, window)
    is_bright = glow > np.median(glow[::2, ::4, ::4]) + CLUTTER_LEVEL
    weights[is_bright & ~ndimage.maximum_filter(inside, window)] = CLUTTER_WEIGHT
    if example.unknown is not None:
        weights[example.unknown] = 0
    return weights


def _peaks(labels: NDArray[Any], centres: NDArray[Any], corner: NDArray[Any], grid: Shape) -> NDArray[np.float32]:
    """Each label's highest centrality on the grid. The grid may miss a small nucleus's heart, yet it must reach 1."""
    cells = tuple(slice(start % step, None, step) for start, step in zip(corner, grid, strict=True))
    peaks = np.full(int(labels.max()) + 1, 1e-3, np.float32)
    np.maximum.at(peaks, labels[cells].ravel(), centres[cells].ravel())
    return peaks
