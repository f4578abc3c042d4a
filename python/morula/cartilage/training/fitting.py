"""One network, trained as in the paper: Dice loss and AMSGrad. Importing this imports TensorFlow."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras

from morula.cartilage.network import build_network, losses
from morula.cartilage.training.batches import Batches
from morula.cartilage.training.recipe import Recipe
from morula.cartilage.training.specimens import Specimen
from morula.networks.folder import load_weights
from morula.networks.training import Run, Schedule, fit
from morula.progress import Progress

LONGEST_GRADIENT = 1.0
"""AMSGrad never forgets its largest gradient, so one wild batch would slow all later steps."""


def fitted(
    specimens: Sequence[Specimen], recipe: Recipe, start: Path | None, checkpoint: Path, task: str, progress: Progress
) -> tuple[Any, Run]:
    """A Keras model, trained from the model in `start` or from random weights."""
    keras.utils.set_random_seed(recipe.seed)
    model = build_network(recipe.architecture)
    if start:
        load_weights(start, model)
    run = fit(
        model,
        losses(len(model.outputs)),
        Batches(specimens, recipe, len(model.outputs)),
        Schedule(recipe.steps, recipe.learning_rate, recipe.minutes),
        checkpoint,
        lambda _, done, total: progress(task, done, total),
        optimiser=keras.optimizers.Adam(recipe.learning_rate, amsgrad=True, global_clipnorm=LONGEST_GRADIENT),
    )
    return model, run
