"""Fine-tuning the ResNet."""

from pathlib import Path
from typing import Any

import keras

from morula.errors import MorulaError
from morula.networks.folder import load_weights, read_card, save_model
from morula.networks.training import Schedule, fit, use_bfloat16
from morula.progress import Progress
from morula.stage.classifier import StageCard
from morula.stage.training.examples import Examples
from morula.stage.training.published import REPOSITORY, read_tensors
from morula.stage.training.resnet import resnet18, set_published

LEARNING_RATE = 1e-3
"""The paper's rate for Adam."""
FROZEN = ("conv1", "bn1", "layer1")
"""Edges and textures are the same in any picture, and learning them again would take a third of the time."""
LEAST_BFLOAT16_PX = 96
"""Below this input size the last maps are smaller than their kernels, where oneDNN's bfloat16 gradients can be NaN."""


def tune(
    start: Path,
    examples: Examples,
    card: StageCard,
    steps: int,
    minutes: float | None,
    checkpoint: Path,
    progress: Progress,
) -> None:
    """Train from a file of published weights or a stage model's folder, and save in the checkpoint's folder."""
    model = _started(start, card)
    for layer in model.layers:
        layer.trainable = not layer.name.startswith(FROZEN)
    if card.input_px >= LEAST_BFLOAT16_PX:
        use_bfloat16(model.layers[1:-1])
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    optimiser = keras.optimizers.Adam(LEARNING_RATE)
    fit(model, loss, examples.batch, Schedule(steps, LEARNING_RATE, minutes), checkpoint, progress, optimiser=optimiser)
    save_model(checkpoint.parent, model, card)


def _started(start: Path, card: StageCard) -> Any:
    model = resnet18(card.input_px, 2, len(card.stages.names))
    if start.is_file():
        try:
            set_published(model, read_tensors(start))
        except (KeyError, ValueError) as error:
            raise MorulaError(f"{start} is not a ResNet-18. Give the weights of {REPOSITORY}.") from error
        return model
    names = read_card(start, StageCard).stages.names
    load_weights(start, earlier := resnet18(card.input_px, 2, len(names)))
    weights = earlier.get_weights()
    model.set_weights(weights if names == card.stages.names else weights[:-2] + model.get_weights()[-2:])
    return model
