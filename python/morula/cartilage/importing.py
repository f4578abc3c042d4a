"""`import_model`: from a Keras file of the paper's authors to a model's folder."""

from pathlib import Path
from typing import Any

from morula.cartilage.card import Architecture, CartilageCard
from morula.errors import MorulaError
from morula.extras import require_extra
from morula.folders.digests import digest, file_digest
from morula.folders.training import TrainingRecord, training_in
from morula.networks.folder import save_model
from morula.networks.weights import Weights

PAPER_PIXEL_UM = 6.0
PUBLISHED = Architecture(convolved_shortcuts=True)


def import_model(file: str | Path, output: str | Path) -> Path:
    """Make a model of an `.h5` file of Matula and colleagues, and give its folder. Only its numbers are read."""
    require_extra("train", "Importing a model")
    path, folder = Path(file), Path(output)
    if not path.is_file():
        raise MorulaError(f"{path} is not a file. Give one model, such as val0_residual_selu_deeplysup.h5.")
    try:
        weights = Weights(path)
    except MorulaError as error:
        raise MorulaError(f"{path} is damaged or is not a Keras model. Download the .h5 file again.") from error
    try:
        model = _network(weights)
    except MorulaError as error:
        raise MorulaError(
            f"{path} is not the authors' network. Give one such as val0_residual_selu_deeplysup.h5."
        ) from error
    card = CartilageCard(architecture=PUBLISHED, pixel_um=PAPER_PIXEL_UM, intensities=(), steps=0, z_scores=True)
    with training_in(folder, TrainingRecord(key=digest(file_digest(path)))):
        save_model(folder, model, card)
    return folder


def _network(weights: Weights) -> Any:
    from morula.cartilage.network import build_network

    model = build_network(PUBLISHED)
    layers = [layer for layer in model.layers if layer.weights]
    heads = [layer for layer in layers if layer.filters == 1]
    # Kernels of one shape follow each other alike in both networks, but the authors list the deepest head first.
    for layer in [*(layer for layer in layers if layer not in heads), *reversed(heads)]:
        layer.set_weights(weights.convolution(tuple(layer.kernel.shape)))
    weights.check_all_used()
    return model
