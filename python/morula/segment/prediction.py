"""Runs a model over the occupied part of a frame, within a memory budget, for its candidate nuclei."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from morula.networks.boxes import coarser, extent, finer, full_box, grown
from morula.networks.layers import WINOGRAD_PLANES
from morula.networks.runtime import compile_network, runs_in_float32
from morula.networks.tiles import Tiler
from morula.networks.weights import Weights
from morula.segment import memory
from morula.segment.architecture import build_parts
from morula.segment.candidates import Candidates, Head
from morula.segment.features import Stem
from morula.segment.models import Model
from morula.segment.occupancy import mask_around
from morula.segment.polyhedra import Polyhedra
from morula.segment.preparation import Prepared
from morula.segment.unusable import UnusableFrame

CONTEXT_UM = 6.0
"""How much of the frame the network sees around what is occupied; beyond it, it sees an even background."""
CONTEXT_VOXELS = 16
"""The context is at least so many voxels along x: with coarse voxels a network looks further, and costs less."""
OVERLAP = 2
"""A tile sees this many times the context beyond its seams. A network reaches further, but with little weight."""
LONG_OVERLAP = 3
"""The overlap for the bundled design, whose lowest level does weigh what lies far off."""
CENTRE_MARGIN_UM = (2.0, 1.0, 1.0)
"""How far outside what is occupied a nucleus's centre is looked for."""
BRICK_UM = 2.0
"""Space is skipped in bricks of about this size."""
MOST_CANDIDATES = 2_000_000


def find_candidates(frame: Prepared, model: Model) -> Candidates:
    """The polyhedra that the network proposes in a frame."""
    none = Polyhedra(np.empty((0, 3)), np.empty((0, model.config.n_rays), np.float32), np.empty(0, np.float32))
    parts, count = [Candidates(none, none)], 0
    with memory.turn:
        for part in _predictor(model).candidates(frame):
            parts.append(part)
            if (count := count + len(part.likely.centres) + len(part.peaks.centres)) > MOST_CANDIDATES:
                raise UnusableFrame(
                    "the model sees nuclei almost everywhere in it. Check that it is not saturated, and that the "
                    "channel, the voxel size and the model are right."
                )
    likely, peaks = zip(*parts, strict=True)
    return Candidates(_joined(likely, follows_stardist=_follows_stardist(model)), _joined(peaks))


def _joined(parts: Sequence[Polyhedra], *, follows_stardist: bool = False) -> Polyhedra:
    return Polyhedra(
        np.concatenate([part.centres for part in parts]),
        np.concatenate([part.distances for part in parts]),
        np.concatenate([part.probabilities for part in parts]),
        follows_stardist,
    )


def free_networks() -> None:
    """Give back the memory of the networks. The next frame compiles them again."""
    _predictor.cache_clear()


def _follows_stardist(model: Model) -> bool:
    """Such a model's labels are to be stock's. Those of Morula's own are to stay as they are stored, to the voxel."""
    return not model.input.has_levels


class _Predictor:
    """Boxes and masks count cells of the model's grid."""

    def __init__(self, model: Model) -> None:
        layers = build_parts(model.config, Weights(model.weights))
        self._model, self._grid = model, layers.stem.spacing
        self._alignment, stock = layers.trunk.alignment, _follows_stardist(model)
        winograd = stock and self._alignment[0] % WINOGRAD_PLANES == 0 and runs_in_float32()
        block_values = memory.WINOGRAD_BLOCK_VALUES if winograd else memory.BLOCK_VALUES
        self._stem = Stem(layers.stem, block_values, trimmed=stock, winograd=winograd)
        self._head = Head(layers, block_values, winograd=winograd)
        # Winograd's convolutions would double the trunk's memory, to save a fifth of its time.
        self._trunk = compile_network(layers.trunk)
        self._most = int(memory.TRUNK_VALUES / layers.trunk.width)
        self._reach = np.add(layers.trunk.reach, layers.head.reach)

    def candidates(self, frame: Prepared) -> Iterator[Candidates]:
        alignment = self._alignment
        padded = finer(coarser(coarser(full_box(frame.shape), self._grid), alignment), alignment)
        shape = extent(padded)
        z, y, x = (step * size for step, size in zip(self._grid, frame.voxel_size, strict=True))
        brick = tuple(max(1, round(BRICK_UM / size)) for size in (z, y, x))
        around = max(CONTEXT_UM, CONTEXT_VOXELS * frame.voxel_size[2])
        centres, context = (
            mask_around(frame.occupied, frame.survey.cell_um, margin, shape, brick, (z, y, x))
            for margin in (CENTRE_MARGIN_UM, (around, around, around))
        )
        times = LONG_OVERLAP if self._model.input.scaling == "log_levels" else OVERLAP
        overlap = np.ceil(times * around / np.multiply((z, y, x), alignment)).astype(int) * alignment
        tiler = Tiler(tuple(np.minimum(self._reach, overlap).tolist()), alignment, self._most)
        for tile in (tile for island in context.islands(padded) for tile in tiler.cover(centres, island, island)):
            box = grown(context.bounds(tile.outer) or tile.core, (0, 0, 0), alignment, padded)
            features = self._trunk(self._stem.features(frame, shape, box, context, centres))
            frame.release()
            yield from self._head.candidates(features, box, tile.core, centres, frame, shape, self._model)


@lru_cache(maxsize=1)
def _predictor(model: Model) -> _Predictor:
    return _Predictor(model)
