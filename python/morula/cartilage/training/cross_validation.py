"""The networks of one training: one for each fold of a cross-validation, then the model itself."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from morula.atomic import remove_file
from morula.cartilage.card import CartilageCard
from morula.cartilage.scan import evenly
from morula.cartilage.training.record import CartilageTrainingRecord
from morula.cartilage.training.scores import scored
from morula.cartilage.training.specimens import LabelledScan
from morula.folders.training import checkpoint_in
from morula.networks.folder import read_card, save_model
from morula.networks.from_keras import layers_of
from morula.progress import Progress, silent

OWN_SLICES = 8
"""On so many slices of each specimen, a model is checked for having learnt at all."""


def cross_validate(
    training: CartilageTrainingRecord, specimens: Sequence[LabelledScan], start: Path | None, progress: Progress
) -> None:
    """Score each specimen with a network that never saw it. Folds that are already scored are passed over."""
    recipe = training.recipe
    scans = list(dict.fromkeys(each.scan.checksums for each in specimens))
    places = dict(zip(scans, np.random.default_rng(recipe.seed).permutation(len(scans)), strict=True))
    for fold in range(folds := recipe.folds or 0):
        test = f"fold {fold + 1}"
        if any(score.test == test for score in training.scores):
            continue
        held = [each for each in specimens if places[each.scan.checksums] % folds == fold]
        learnt = [each for each in specimens if places[each.scan.checksums] % folds != fold]
        checkpoint = checkpoint_in(training.folder, f"fold-{fold + 1}")
        model, _ = _fitted(learnt, recipe, start, checkpoint, f"Training {test}", progress)
        training.scores += scored(layers_of(model), held, recipe, test, progress)
        training.save()
        remove_file(checkpoint)


def train_final(
    training: CartilageTrainingRecord,
    learnt: Sequence[LabelledScan],
    held: Sequence[LabelledScan],
    start: Path | None,
    progress: Progress,
) -> None:
    """Train, score and save the model."""
    recipe, pixel_um = training.recipe, training.recipe.model_voxel_size
    model, run = _fitted(learnt, recipe, start, checkpoint_in(training.folder), "Training", progress)
    network = layers_of(model)
    training.scores += scored(network, held, recipe, "held out", progress)
    samples = [
        replace(each, indices=[each.indices[at] for at in evenly(len(each.indices), OWN_SLICES)]) for each in learnt
    ]
    training.own_dice = float(np.median([score.dice for score in scored(network, samples, recipe, "", silent)]))
    earlier = read_card(start, CartilageCard).intensities if start else ()
    intensities = tuple(dict.fromkeys([*earlier, *(each.scan.intensities for each in learnt)]))
    dice = float(np.median([score.dice for score in training.scores] or training.own_dice))
    card = CartilageCard(
        architecture=recipe.architecture,
        pixel_um=pixel_um,
        intensities=intensities,
        steps=run.steps,
        dice=dice,
        mirrored_edges=True,
    )
    save_model(training.folder, model, card)
    training.steps, training.minutes = run.steps, run.seconds / 60
    training.save()


def _fitted(*arguments: Any) -> tuple[Any, Any]:
    """TensorFlow takes seconds to import, so mistakes in the input are reported before it is."""
    from morula.cartilage.training.fitting import fitted

    return fitted(*arguments)
