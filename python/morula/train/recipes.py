"""What each kind of training learns from, at which voxel size, how fast and for how long."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from morula.errors import MorulaError
from morula.images import Shape, VoxelSize
from morula.segment.model_input import ModelInput
from morula.segment.models import Model
from morula.train.batches import Example, Scenes
from morula.train.labelled import LabelledFrame
from morula.train.simulated import simulated_example
from morula.train.warping import load_source, warped_example

BUNDLED_INPUT = ModelInput(voxel_size_um=(2.0, 0.832, 0.832), scaling="log_levels", nucleus_size_um=11.0)
SCRATCH_RATE = 1.3e-3
TUNING_RATE = 6e-4
SIMULATION_STEPS = 25_000
SCRATCH_STEPS = 8000
TUNING_STEPS = 1000
REHEARSAL_SHARE = 0.25
"""This share of the scenes in fine-tuning are simulated, so that a few frames without mitosis do not make a model
forget it."""
REHEARSAL_WIDTHS_UM = (0.5, 1.5)
"""The simulator's scenes suit models whose voxels are this wide."""
NUCLEUS_VOXELS = (6, 14, 14)
"""From scratch, frames are binned until the median nucleus is about this many voxels across."""


@dataclass(frozen=True)
class Recipe:
    """`voxel_size` is the network's."""

    frames: Sequence[LabelledFrame]
    simulated_share: float
    voxel_size: VoxelSize
    input: ModelInput
    learning_rate: float
    steps: int
    frame_shares: Sequence[float] | None = None
    """How often each frame is drawn, against the others; by default equally."""

    def scenes(self, patch: Shape, reading: Callable[[Collection[LabelledFrame]], Iterable[LabelledFrame]]) -> Scenes:
        """Load the frames, which pass through `reading` so that the caller can show progress."""
        sources = [load_source(frame, self.input, patch, len(self.frames)) for frame in reading(self.frames)]
        shares = None if self.frame_shares is None else np.divide(self.frame_shares, sum(self.frame_shares))

        def draw(shape: Shape, rng: Generator) -> Example:
            if not sources or rng.random() < self.simulated_share:
                return simulated_example(self.input, shape, rng)
            return warped_example(sources[rng.choice(len(sources), p=shares)], shape, rng)

        return draw


def for_simulation(base: Model | None) -> Recipe:
    """The recipe for simulated scenes alone. Without a `base`, it trains a network of the bundled design."""
    expects = simulated_input(base)
    assert expects.voxel_size_um
    return Recipe((), 1.0, expects.voxel_size_um, expects, SCRATCH_RATE, SIMULATION_STEPS)


def for_frames(base: Model | None, frames: Sequence[LabelledFrame]) -> Recipe:
    """Fine-tuning keeps the model's voxel size and input scaling."""
    if base:
        size = base.input.voxel_size_um or frames[0].voxel_size
        return Recipe(frames, REHEARSAL_SHARE * _suits_simulator(base), size, base.input, TUNING_RATE, TUNING_STEPS)
    diameter = np.median([frame.size_um for frame in frames if frame.size_um])
    finest = np.median([frame.voxel_size for frame in frames], axis=0)
    z, y, x = (finest * np.maximum(np.round(diameter / np.multiply(NUCLEUS_VOXELS, finest)), 1)).round(6).tolist()
    return Recipe(
        frames, 0.0, (z, y, x), ModelInput(voxel_size_um=(z, y, x), scaling="log_levels"), SCRATCH_RATE, SCRATCH_STEPS
    )


def simulated_input(base: Model | None) -> ModelInput:
    """How the simulator's scenes are given to a model."""
    if base and not _suits_simulator(base):
        raise MorulaError(f"{base.folder} expects other input than the simulator gives. Train a network from scratch.")
    return base.input if base else BUNDLED_INPUT


def _suits_simulator(model: Model) -> bool:
    size, (finest, coarsest) = model.input.voxel_size_um, REHEARSAL_WIDTHS_UM
    return model.input.has_levels and size is not None and finest <= size[2] <= coarsest
