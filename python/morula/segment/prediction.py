"""Runs a model over the occupied part of a frame, within a memory budget, for its candidate nuclei."""

import math
import threading
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from morula.networks.layers import Sizes
from morula.networks.runtime import compile_network
from morula.networks.tiles import Box, Mask, Tile, Tiler, coarser, extent, grown, relative, whole
from morula.networks.weights import Weights
from morula.segment.architecture import build_stages
from morula.segment.models import Model
from morula.segment.occupancy import mask_around, occupied_cells
from morula.segment.polyhedra import Polyhedra
from morula.segment.preparation import Prepared
from morula.segment.unusable import UnusableFrame

TRUNK_VALUES = 200e6
"""In the widest layer of one tile of the trunk. This sets the peak memory."""
BLOCK_VALUES = 40e6
"""The same for one block of the stem or the head."""
CONTEXT_UM = (6.0, 6.0, 6.0)
"""How much of the frame the network sees around what is occupied; beyond it, it sees an even background."""
CENTRE_MARGIN_UM = (2.0, 1.0, 1.0)
"""How far outside what is occupied a nucleus's centre is looked for."""
BRICK_UM = 2.0
"""Space is skipped in bricks of about this size."""
CANDIDATE_SPACING_UM = 0.7
"""On a finer grid only the best candidate of each such distance is kept."""
MOST_CANDIDATES = 3_000_000
LEAST_DISTANCE = 1e-3
"""StarDist's floor for a ray's length, in voxels."""
STARDIST_BORDER = 2
"""Cells at a frame's faces in which StarDist takes no centres."""

_network_in_use = threading.Lock()
"""A network takes all the cores and most of the memory, so frames take turns at it."""


def find_candidates(frame: Prepared, model: Model, *, skip: bool = True) -> Polyhedra:
    """A polyhedron for each cell of the model's grid whose probability is above the threshold."""
    occupied = occupied_cells(frame.survey, frame.levels) | (not skip)
    parts = [Polyhedra(np.empty((0, 3)), np.empty((0, model.config.n_rays), np.float32), np.empty(0, np.float32))]
    with _network_in_use:
        for part in _predictor(model).candidates(frame, occupied):
            parts.append(part)
            if sum(len(part.centres) for part in parts) > MOST_CANDIDATES:
                raise UnusableFrame(
                    "the model sees nuclei almost everywhere in it. Check that it is not saturated, and that the "
                    "channel, the voxel size and the model are right."
                )
    return Polyhedra(
        np.concatenate([part.centres for part in parts]),
        np.concatenate([part.distances for part in parts]),
        np.concatenate([part.probabilities for part in parts]),
    )


class _Predictor:
    """Boxes count cells of the model's grid, except in the stem, where they count voxels."""

    def __init__(self, model: Model) -> None:
        self.model, self.stages = model, build_stages(model.config, Weights(model.weights))
        self.grid = self.stages.stem.spacing
        self.stem, self.trunk, self.head = map(compile_network, (self.stages.stem, self.stages.trunk, self.stages.head))

    def candidates(self, frame: Prepared, occupied: NDArray[np.bool_]) -> Iterator[Polyhedra]:
        trunk, head = self.stages.trunk, self.stages.head
        z, y, x = (step * size for step, size in zip(self.grid, frame.voxel_size, strict=True))
        brick = tuple(max(1, round(BRICK_UM / size)) for size in (z, y, x))
        shape = _times(extent(coarser(whole(frame.shape), _times(self.grid, trunk.alignment))), trunk.alignment)
        centres, context = (
            mask_around(occupied, frame.survey.cell_um, margin, shape, brick, (z, y, x))
            for margin in (CENTRE_MARGIN_UM, CONTEXT_UM)
        )
        if (seen := context.bounds(whole(shape))) is None:
            return
        most = int(TRUNK_VALUES / trunk.width)
        # A very deep network gets less context than it can reach, or tiles would be all halo.
        halo = tuple(min(a + b, round(most ** (1 / 3) / 3)) for a, b in zip(trunk.reach, head.reach, strict=True))
        for tile in Tiler(halo, trunk.alignment, most).cover(centres, seen, seen):
            outer = grown(context.bounds(tile.outer) or tile.core, (0, 0, 0), trunk.alignment, whole(shape))
            features = self.trunk(self._stem_features(frame, context, centres, outer, shape))
            for block in Tiler(head.reach, (1, 1, 1), int(BLOCK_VALUES / head.width)).cover(centres, tile.core, outer):
                outputs = self.head(features[:, *relative(block.outer, outer)])
                yield self._above_threshold(outputs[:, *relative(block.core, block.outer)], block, frame, shape)

    def _stem_features(
        self, frame: Prepared, context: Mask, centres: Mask, box: Box, shape: Sizes
    ) -> NDArray[np.float32]:
        stem = self.stages.stem
        features = np.empty((stem.channels, *extent(box)), np.float32)
        skipped, background = np.ones(extent(box), bool), []
        halo = extent(coarser(whole(stem.reach), self.grid))
        most = int(BLOCK_VALUES / stem.width / math.prod(self.grid))
        for block in Tiler(halo, (1, 1, 1), most).cover(context, box, whole(shape)):
            voxels = tuple(
                slice(part.start * step, part.stop * step) for part, step in zip(block.outer, self.grid, strict=True)
            )
            core = self.stem(frame.read(voxels)[None])[:, *relative(block.core, block.outer)]
            features[:, *relative(block.core, box)] = core
            skipped[relative(block.core, box)] = False
            sample = core[:, *(slice(None, None, step) for step in context.brick)]
            background.append(sample[:, ~centres.inside(block.core)[whole(sample.shape[1:])]])
        if skipped.any():
            empty = np.concatenate(background, axis=1)
            usual = empty.sum(axis=1) / max(1, empty.shape[1])
            np.copyto(features, usual[:, None, None, None], where=skipped)
        return features

    def _above_threshold(self, outputs: NDArray[np.float32], block: Tile, frame: Prepared, shape: Sizes) -> Polyhedra:
        found = np.argwhere(outputs[0] > logit(self.model.thresholds.prob))
        cells = found + [part.start for part in block.core]
        border = 0 if self.model.input.scaling == "levels" else STARDIST_BORDER
        allowed = (cells >= border) & (cells < np.subtract(shape, border)) & (cells * self.grid < frame.shape)
        found, cells = found[allowed.all(axis=1)], cells[allowed.all(axis=1)]
        logits = outputs[0][*found.T]
        spacing = np.maximum(1, np.round(CANDIDATE_SPACING_UM / np.multiply(self.grid, frame.voxel_size))).astype(int)
        if spacing.max() > 1:
            order = np.argsort(-logits, kind="stable")
            best = order[np.unique(np.ravel_multi_index((cells[order] // spacing).T, shape), return_index=True)[1]]
            found, cells, logits = found[best], cells[best], logits[best]
        distances = np.clip(np.ascontiguousarray(outputs[1:, *found.T].T), LEAST_DISTANCE, max(frame.shape))
        return Polyhedra((cells * self.grid).astype(float), distances, expit(logits))


@lru_cache(maxsize=1)
def _predictor(model: Model) -> _Predictor:
    return _Predictor(model)


def _times(sizes: Sizes, factors: Sizes) -> Sizes:
    return tuple(size * factor for size, factor in zip(sizes, factors, strict=True))
