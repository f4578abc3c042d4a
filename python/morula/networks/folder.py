"""A trained model's folder: `model.json` says how to use it, and names the file with its layers and weights.

Both hold numbers and text alone, and are read without Keras.
"""

import json
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, Field, ValidationError

from morula.atomic import copy_file, remove_file, write_bytes
from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.folders.records import Record
from morula.networks.from_keras import Step, assemble, describe
from morula.networks.layers import Layer

CARD_FILE = "model.json"
Card = TypeVar("Card", bound=BaseModel)


class Contents(Record):
    """What `model.json` holds."""

    FILE = CARD_FILE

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
    write_bytes(folder / contents.network, content)
    contents.write(folder)
    for earlier in set(folder.glob("network-*.safetensors")) - {folder / contents.network}:
        remove_file(earlier)


def copy_model(source: Path, folder: Path) -> None:
    """Copy the weights and then the card, so that a kill leaves no card without its weights."""
    for name in (_contents(source).network, CARD_FILE):
        copy_file(source / name, folder / name)


def is_model(folder: Path) -> bool:
    """Whether a training has finished in the folder."""
    return (folder / CARD_FILE).exists()


def read_card(folder: Path, kind: type[Card]) -> Card:
    """Return the facts that a workflow stored beside the network."""
    try:
        return kind.model_validate(_contents(folder).card)
    except ValidationError as error:
        raise MorulaError(
            f"{folder} holds a model for another command, or its {CARD_FILE} was changed. Check the folder's name."
        ) from error


def model_key(folder: Path) -> str:
    """Return a digest that changes with the weights or the card."""
    contents = _contents(folder)
    return digest(contents.network, contents.card)


def read_network(folder: Path) -> Layer:
    """Return the network, ready for `compile_network`."""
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
    if not (contents := Contents.read(folder)):
        raise MorulaError(f"{folder} has no {CARD_FILE}. Give the folder that a training wrote.")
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
