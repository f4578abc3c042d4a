"""`import_model`: from a checkpoint of the paper's authors to a model's folder."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.extras import require_extra
from morula.folders.digests import digest, file_digest
from morula.folders.training import TrainingRecord, training_in
from morula.networks.folder import save_model
from morula.stage.checkpoints import read_state
from morula.stage.classifier import StageCard
from morula.stage.cropping import NEMATODE_UM
from morula.stage.decoding import transition_chances
from morula.stage.stages import NEMATODE

CLASSES = ("proliferation", "bean", "comma", "fold", "hatch", "death", "unfertilized")
"""The stages in the order of the authors' outputs. Their checkpoints do not name them."""
PREFIX, INPUT_PX, INTERVAL_MIN = "resnet.", 224, 5.0
"""The start of the authors' tensors' names, the side of their pictures, and the minutes between their frames."""
STAY_FRAMES = 40
"""A stage is taken to last so long, since a checkpoint holds no labels to learn that from."""


def import_model(checkpoint: str | Path, output: str | Path) -> Path:
    """Make a model of a `.ckpt` file of Arcadia Science's classifier, and give its folder. Nothing in it is run."""
    require_extra("train", "Importing a model")
    path, folder = Path(checkpoint), Path(output)
    tensors = {name.removeprefix(PREFIX): value for name, value in read_state(path).items() if name.startswith(PREFIX)}
    try:
        model = _network(tensors)
    except (LookupError, ValueError) as error:
        raise MorulaError(
            f"{path} is not the authors' ResNet-18 with {len(CLASSES)} stages. Give a checkpoint of their train-models."
        ) from error
    if not all(np.isfinite(array).all() for array in model.get_weights()):
        raise MorulaError(f"{path} holds weights that are not numbers: its training failed. Give another checkpoint.")
    stays = [np.full(STAY_FRAMES, place) for place in range(len(CLASSES))]
    card = StageCard(
        stages=NEMATODE,
        input_px=INPUT_PX,
        chances=transition_chances(stays, NEMATODE).tolist(),
        embryo_size_um=NEMATODE_UM,
        interval_min=INTERVAL_MIN,
        features="paper raw" if model.input_shape[-1] == 1 else "paper",
    )
    with training_in(folder, TrainingRecord(key=digest(file_digest(path)))):
        save_model(folder, model, card)
    return folder


def _network(tensors: dict[str, NDArray[Any]]) -> Any:
    channels = tensors["conv1.weight"].shape[1]
    if channels not in (1, 2) or tensors["fc.bias"].shape != (len(CLASSES),):
        raise ValueError("other inputs or outputs")
    from morula.stage.training.resnet import resnet18, set_published

    model = resnet18(INPUT_PX, channels, len(CLASSES))
    # Their first convolution has a bias, which the normalisation after it can take in.
    set_published(model, tensors | {"bn1.running_mean": tensors["bn1.running_mean"] - tensors["conv1.bias"]})
    order = [CLASSES.index(name) for name in NEMATODE.names]
    model.layers[-1].set_weights([tensors["fc.weight"][order].T, tensors["fc.bias"][order]])
    return model
