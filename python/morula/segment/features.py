"""The stem's output for a tile, computed only near what is occupied."""

import math

import numpy as np
from numpy.typing import NDArray

from morula.networks.boxes import Box, BrickMask, coarser, extent, finer, full_box, grown, relative
from morula.networks.layers import WINOGRAD_PLANES, Layer, Sizes
from morula.networks.runtime import Network, compile_network
from morula.networks.tiles import Tile, Tiler
from morula.segment.architecture import without_margins
from morula.segment.preparation import Prepared


class Stem:
    """Boxes and masks count cells of the model's grid."""

    def __init__(self, layer: Layer, block_values: float, *, trimmed: bool, winograd: bool) -> None:
        """If `trimmed`, blocks away from the frame's sides compute no more of their halo than they need."""
        self._layer, self._inner = layer, without_margins(layer) if trimmed else None
        self._winograd = winograd
        self._networks: dict[Layer, Network] = {}
        halo = extent(coarser(full_box(layer.reach), layer.spacing))
        alignment = (WINOGRAD_PLANES if winograd else 1, 1, 1)
        self._tiler = Tiler(halo, alignment, int(block_values / layer.width / math.prod(layer.spacing)))

    def features(
        self, frame: Prepared, shape: Sizes, box: Box, context: BrickMask, occupied: BrickMask
    ) -> NDArray[np.float32]:
        """Outside `context` they are the mean of those that were computed outside `occupied`."""
        features = np.empty((self._layer.channels, *extent(box)), np.float32)
        skipped, background = np.ones(extent(box), bool), []
        blocks = list(self._tiler.cover(context, box, full_box(shape)))
        if self._inner:
            # The largest first: a network takes fresh memory, which is slow, whenever its input grows.
            blocks.sort(key=lambda block: (self._is_inner(block), -math.prod(extent(block.outer))))
        for block in blocks:
            core = self._core(frame, block)
            features[:, *relative(block.core, box)] = core
            skipped[relative(block.core, box)] = False
            sample = core[:, *(slice(None, None, step) for step in occupied.brick)]
            background.append(sample[:, ~occupied.inside(block.core)[full_box(sample.shape[1:])]])
        if self._winograd:
            # It holds many layers at once, and the trunk needs the room. Compiling it again takes a moment.
            self._networks.clear()
        if skipped.any():
            empty = np.concatenate(background, axis=1)
            usual = empty.sum(axis=1) / max(1, empty.shape[1])
            np.copyto(features, usual[:, None, None, None], where=skipped)
        return features

    def _is_inner(self, block: Tile) -> bool:
        """Whether it can be trimmed. At the frame's sides every layer must be padded, as it is in StarDist."""
        margins = np.subtract(extent(block.outer), extent(block.core))
        return self._inner is not None and bool(np.all(margins[1:] == np.multiply(self._tiler.halo[1:], 2)))

    def _core(self, frame: Prepared, block: Tile) -> NDArray[np.float32]:
        layer, held = self._layer, block.outer
        voxels = finer(held, layer.spacing)
        if self._inner and self._is_inner(block):
            layer, held = self._inner, (block.outer[0], *block.core[1:])
            voxels = grown(finer(held, layer.spacing), (0, *layer.reach[1:]), (1, 1, 1), voxels)
        if layer not in self._networks:
            # There is memory for one of the two.
            self._networks = {layer: compile_network(layer, winograd=self._winograd)}
        return self._networks[layer](frame.read(voxels)[None])[:, *relative(block.core, held)]
