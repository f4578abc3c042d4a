"""The folder that `morula train` writes. It becomes a model only when all of it is there."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from morula.atomic import rename, write_text
from morula.errors import MorulaError
from morula.folders.lock import locked
from morula.folders.outputs import names_in
from morula.segment import Model
from morula.segment.model_input import ModelInput

WORK = ".training"
CONFIG = "config.json"


def check_free(output: Path) -> None:
    """Refuse a folder that holds anything but an unfinished training."""
    if (output / CONFIG).exists():
        raise MorulaError(f"{output} already holds a model, which training would overwrite. Choose another folder.")
    if output.exists() and not (output / WORK).is_dir() and (output.is_file() or names_in(output)):
        raise MorulaError(f"{output} is not an empty folder. Give a new folder for the model.")


@contextmanager
def drafting(output: Path) -> Iterator[Path]:
    """Give an empty folder, whose files move into `output` if the block succeeds. Until then, those beside it stay."""
    with locked(output, output / WORK / "lock"):
        check_free(output)
        draft = output / WORK / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        yield draft
        # A folder counts as a model once it has its config, so that comes last.
        for path in sorted(draft.iterdir(), key=lambda path: path.name == CONFIG):
            rename(path, output / path.name)
    shutil.rmtree(output / WORK, ignore_errors=True)


def read_settings(model: Model) -> dict[str, Any]:
    """All of a model's `config.json`, unchecked: to be handed on, never to StarDist or Keras."""
    return dict(json.loads((model.folder / CONFIG).read_bytes()))


def write_settings(folder: Path, settings: dict[str, Any], expects: ModelInput) -> None:
    """Write `config.json` and `input.json`."""
    write_text(folder / CONFIG, json.dumps(settings) + "\n")
    expects.write(folder)
