"""A training's folder. The same training resumes in it, and no other replaces it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from morula.atomic import remove_file
from morula.errors import MorulaError
from morula.folders.lock import remove_partial_files
from morula.folders.outputs import OutputRecord, names_in, owning


class TrainingRecord(OutputRecord):
    """What a folder's networks learn from."""

    FILE = "training.json"

    key: str
    """A digest that changes with the images, the labels, the settings and the model to start from."""


Kind = TypeVar("Kind", bound=TrainingRecord)


def checkpoint_in(folder: Path, network: str = "model") -> Path:
    """Return the file in which a network is kept while it learns."""
    return folder / f"checkpoint-{network}.npz"


@contextmanager
def training_in(folder: Path, new: Kind) -> Iterator[Kind]:
    """Hold the folder, and give the record that the same training left, else `new`. Success removes the checkpoints."""
    with owning(folder, new) as record:
        if record.key != new.key:
            if names_in(folder) != {new.FILE}:
                raise MorulaError(
                    f"{folder} holds a training on other data or with other settings. Give a new folder, or repeat "
                    "that command to finish it."
                )
            (record := new).write(folder)
        yield record
        remove_partial_files(folder, "**")
        for checkpoint in list(folder.rglob(checkpoint_in(folder, "*").name)):
            remove_file(checkpoint)
