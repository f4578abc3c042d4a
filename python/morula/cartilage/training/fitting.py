"""One network, trained with AMSGrad. Importing this imports TensorFlow."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras

from morula.cartilage.network import build_network, losses
from morula.cartilage.training.batches import SliceBatches
from morula.cartilage.training.recipe import CartilageRecipe
from morula.cartilage.training.specimens import LabelledScan
from morula.networks.folder import load_weights
from morula.networks.training import FitState, Schedule, fit
from morula.progress import Progress

LONGEST_GRADIENT = 1.0
"""AMSGrad never forgets its largest gradient, so one wild batch would slow all later steps."""
NARROW_INPUTS = 72
"""A layer that sums no more values than this learns at the full rate."""
PAPER_RATE = 1e-4
"""The paper's learning rate, which is safe for the widest layers."""


class AmsGrad(keras.optimizers.Adam):  # type: ignore[misc]
    """AMSGrad, slower in the wide layers, down to the paper's rate: at the full rate they grow without bound."""

    def __init__(self, rate: float) -> None:
        super().__init__(rate, amsgrad=True, global_clipnorm=LONGEST_GRADIENT)
        self._least_share = PAPER_RATE / rate

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        share = min(1.0, max(self._least_share, NARROW_INPUTS / math.prod(variable.shape[:-1])))
        super().update_step(gradient, variable, learning_rate * share)


def fitted(
    specimens: Sequence[LabelledScan],
    recipe: CartilageRecipe,
    start: Path | None,
    checkpoint: Path,
    task: str,
    progress: Progress,
) -> tuple[Any, FitState]:
    """A Keras model, trained from the model in `start` or from random weights."""
    keras.utils.set_random_seed(recipe.seed)
    model = build_network(recipe.architecture)
    if start:
        load_weights(start, model)
    run = fit(
        model,
        losses(len(model.outputs), recipe.cross_entropy),
        SliceBatches(specimens, recipe, len(model.outputs)),
        Schedule(recipe.steps, recipe.learning_rate, recipe.minutes),
        checkpoint,
        progress,
        task=task,
        optimiser=AmsGrad(recipe.learning_rate),
    )
    return model, run
