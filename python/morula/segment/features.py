"""The stem's output for a tile, computed only near what is occupied."""

import math

import numpy as np
from numpy.typing import NDArray

from morula.networks.boxes import Box, Mask, coarser, extent, finer, relative, whole
from morula.networks.layers import Layer, Sizes
from morula.networks.runtime import compile_network
from morula.networks.tiles import Tiler
from morula.segment.preparation import Prepared


class Stem:
    """Boxes and masks count cells of the model's grid."""

    def __init__(self, layer: Layer, block_values: float) -> None:
        self._layer, self._network = layer, compile_network(layer)
        halo = extent(coarser(whole(layer.reach), layer.spacing))
        self._tiler = Tiler(halo, (1, 1, 1), int(block_values / layer.width / math.prod(layer.spacing)))

    def features(self, frame: Prepared, shape: Sizes, box: Box, context: Mask, occupied: Mask) -> NDArray[np.float32]:
        """Outside `context` they are the mean of those that were computed outside `occupied`."""
        features = np.empty((self._layer.channels, *extent(box)), np.float32)
        skipped, background = np.ones(extent(box), bool), []
        for block in self._tiler.cover(context, box, whole(shape)):
            voxels = frame.read(finer(block.outer, self._layer.spacing))
            core = self._network(voxels[None])[:, *relative(block.core, block.outer)]
            features[:, *relative(block.core, box)] = core
            skipped[relative(block.core, box)] = False
            sample = core[:, *(slice(None, None, step) for step in occupied.brick)]
            background.append(sample[:, ~occupied.inside(block.core)[whole(sample.shape[1:])]])
        if skipped.any():
            empty = np.concatenate(background, axis=1)
            usual = empty.sum(axis=1) / max(1, empty.shape[1])
            np.copyto(features, usual[:, None, None, None], where=skipped)
        return features
