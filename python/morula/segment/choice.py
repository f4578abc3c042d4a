"""What `--model` names: one model, or an early and a late one."""

from collections.abc import Sequence
from pathlib import Path

from morula.errors import MorulaError
from morula.networks.weights import Weights
from morula.progress import Progress, silent
from morula.segment.architecture import build_parts
from morula.segment.models import SHIPPED, Model, find_model
from morula.segment.rays import rays_of

ModelChoice = str | Path | Sequence[str | Path]
"""`bundled`, `blastospim`, a StarDist-3D folder, or two models: as a pair, or as the text `EARLY,LATE`."""
NAMES = (*SHIPPED, "blastospim")


def model_names(choice: ModelChoice) -> list[str]:
    """One or two names or absolute paths, which mean the same from any working folder."""
    parts = _split(choice) if isinstance(choice, str) else [choice] if isinstance(choice, Path) else list(choice)
    if len(parts) not in (1, 2) or (len(parts) == 2 and "blastospim" in parts):
        raise MorulaError(
            f"Cannot pair the models {', '.join(map(str, parts))}. Give one model, or two as EARLY,LATE; "
            "blastospim is a pair already."
        )
    return [str(part) if part in NAMES else str(Path(part).expanduser().resolve()) for part in parts]


def find_models(names: Sequence[str], progress: Progress = silent) -> list[Model]:
    """The models of `model_names`, checked through to their weights, so that a bad one stops a run at its start."""
    if list(names) == ["blastospim"]:
        from morula.segment.download import blastospim_models

        return list(blastospim_models(progress))
    models = [find_model(name) for name in names]
    for model in models:
        rays_of(model)
        build_parts(model.config, Weights(model.weights))
    return models


def _split(text: str) -> list[str | Path]:
    """A comma may also be part of a folder's name."""

    def exists(name: str) -> bool:
        return name in NAMES or Path(name).expanduser().is_dir()

    if exists(text):
        return [text]
    halves = ((text[:at].strip(), text[at + 1 :].strip()) for at, sign in enumerate(text) if sign == ",")
    return list(next((pair for pair in halves if all(map(exists, pair))), [part.strip() for part in text.split(",")]))
