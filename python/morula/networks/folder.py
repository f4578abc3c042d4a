"""A trained model's folder: `model.json` says how to use it, and names the file with its layers and weights.

Both hold numbers and text alone, and are read without Keras.
"""

import json
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, Field, ValidationError

from morula import __version__
from morula.atomic import replacing, write_text
from morula.errors import MorulaError
from morula.networks.from_keras import Step, assemble, describe
from morula.networks.layers import Layer
from morula.results.digests import digest

CARD_FILE = "model.json"
FORMAT_VERSION = 1
Card = TypeVar("Card", bound=BaseModel)


class Contents(BaseModel):
    """`model.json`."""

    format_version: int = FORMAT_VERSION
    morula_version: str = __version__
    network: str = Field(pattern=r"^network-[0-9a-f]+\.safetensors$")
    card: dict[str, Any]
    """The workflow's own facts about the model."""


def save_model(folder: Path, model: Any, card: BaseModel) -> None:
    """Store a Keras model. A kill leaves the folder's earlier model or this one."""
    steps, output = describe(model)
    layout = [(step.kind, step.inputs, step.settings, len(step.weights)) for step in steps]
    arrays = {
        f"{place}.{index}": np.ascontiguousarray(array)
        for place, step in enumerate(steps)
        for index, array in enumerate(step.weights)
    }
    content = safetensors.numpy.save(arrays, {"morula": json.dumps({"steps": layout, "output": output})})
    contents = Contents(network=f"network-{digest(content)}.safetensors", card=card.model_dump(mode="json"))
    with replacing(folder / contents.network) as partial:
        partial.write_bytes(content)
    write_text(folder / CARD_FILE, contents.model_dump_json(indent=2) + "\n")
    for earlier in set(folder.glob("network-*.safetensors")) - {folder / contents.network}:
        earlier.unlink()


def read_card(folder: Path, kind: type[Card]) -> Card:
    """What was stored beside the network."""
    try:
        return kind.model_validate(_contents(folder).card)
    except ValidationError as error:
        raise MorulaError(
            f"{folder} holds a model for another command, or its {CARD_FILE} was changed. Check the folder's name."
        ) from error


def model_key(folder: Path) -> str:
    """Text that changes with the weights or the card."""
    contents = _contents(folder)
    return digest(contents.network, contents.card)


def read_network(folder: Path) -> Layer:
    """The network, ready for `compile_network`."""
    steps, output = _steps(folder)
    try:
        return assemble(steps, output)
    except (ValueError, LookupError, TypeError) as error:
        raise _damaged(folder) from error


def load_weights(folder: Path, model: Any) -> None:
    """Put the stored weights into a Keras model of the same architecture, to train it further."""
    stored = [step.weights for step in _steps(folder)[0] if step.weights]
    try:
        for layer, weights in zip([layer for layer in model.layers if layer.weights], stored, strict=True):
            layer.set_weights(weights)
    except ValueError as error:
        raise MorulaError(f"{folder} holds a network of another design. Train with the same options as it.") from error


def _contents(folder: Path) -> Contents:
    try:
        contents = Contents.model_validate_json((folder / CARD_FILE).read_bytes())
    except (FileNotFoundError, NotADirectoryError) as error:
        raise MorulaError(f"{folder} has no {CARD_FILE}. Give the folder that a training wrote.") from error
    except ValidationError as error:
        raise _damaged(folder) from error
    if contents.format_version > FORMAT_VERSION:
        raise MorulaError(f"{folder} was made by Morula {contents.morula_version}. Upgrade Morula to use it.")
    return contents


def _steps(folder: Path) -> tuple[list[Step], int]:
    try:
        with safetensors.safe_open(folder / _contents(folder).network, "numpy") as file:
            layout = json.loads(file.metadata()["morula"])
            steps = [
                Step(kind, inputs, settings, [file.get_tensor(f"{place}.{index}") for index in range(count)])
                for place, (kind, inputs, settings, count) in enumerate(layout["steps"])
            ]
            output = int(layout["output"])
    except (safetensors.SafetensorError, FileNotFoundError, ValueError, LookupError, TypeError) as error:
        raise _damaged(folder) from error
    if not all(np.isfinite(array).all() for step in steps for array in step.weights):
        raise _damaged(folder)
    return steps, output


def _damaged(folder: Path) -> MorulaError:
    return MorulaError(f"The model in {folder} is damaged or incomplete. Copy its whole folder again.")
