"""The output folder of a training or an evaluation: locked, resumed if it is the same job, and never overwritten."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from morula import __version__
from morula.atomic import DESKTOP_FILES, copy_file, write_text
from morula.errors import MorulaError
from morula.networks.folder import CARD_FILE
from morula.results.lock import locked

RECORD, LOCK, CHECKPOINT = "job.json", ".lock", "checkpoint.npz"


class Job(BaseModel):
    """What makes the folder's contents."""

    command: str
    inputs: str
    """A digest of the frames, their labels and the model to start from."""
    settings: dict[str, Any]
    morula_version: str = __version__


@contextmanager
def holding(folder: Path, job: Job) -> Iterator[None]:
    """Checkpoints are deleted once the block has succeeded."""
    if (job.settings["steps"] is not None and job.settings["steps"] < 1) or not 0 <= job.settings["seed"] < 2**31:
        raise MorulaError("--steps must be at least 1, and --seed from 0 to 2 billion. Give other numbers.")
    names = {path.name for path in folder.glob("[!.]*")} - set(DESKTOP_FILES)
    if names and RECORD not in names:
        raise MorulaError(f"{folder} has other files in it. Give a new folder.")
    with locked(folder, folder / LOCK):
        if {path.name for path in folder.glob("[!.]*")} - {RECORD, *DESKTOP_FILES} and not _is_of(folder, job):
            raise MorulaError(
                f"{folder} holds work on other frames or with other settings. Give a new folder; to go on from a "
                "model, name it with --model."
            )
        write_text(folder / RECORD, job.model_dump_json(indent=2) + "\n")
        yield
        for checkpoint in list(folder.rglob(CHECKPOINT)):
            checkpoint.unlink()


def checkpoint_in(folder: Path) -> Path:
    """Where the network of a folder is kept while it learns."""
    return folder / CHECKPOINT


def is_trained(folder: Path) -> bool:
    """Whether a model's folder is complete."""
    return (folder / CARD_FILE).exists()


def copy_network(source: Path, folder: Path) -> None:
    """One network's weights, and then its card."""
    for path in [*source.glob("network-*.safetensors"), source / CARD_FILE]:
        copy_file(path, folder / path.name)


def _is_of(folder: Path, job: Job) -> bool:
    try:
        return Job.model_validate_json((folder / RECORD).read_bytes()) == job
    except (OSError, ValidationError):
        return False
