"""A StarDist-3D folder, checked, with what Morula must know to feed it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from morula.errors import MorulaError
from morula.segment.blastospim import BLASTOSPIM_INPUT, authors_thresholds, has_blastospim_design
from morula.segment.config import Config, Thresholds
from morula.segment.model_input import INPUT_FILE, ModelInput

Settings = TypeVar("Settings", bound=BaseModel)

BUNDLED = Path(__file__).with_name("bundled")
EARLIER = "bundled-1"
"""The model of version 0.1.0, which the results that it made go on using."""
SHIPPED = ("bundled", EARLIER)
CONFIG = "config.json"
WEIGHTS_ENDINGS = (".h5", ".hdf5")


@dataclass(frozen=True)
class Model:
    """Holds no weights, so it is cheap to send to a worker."""

    weights: Path
    config: Config
    thresholds: Thresholds
    input: ModelInput
    key: str
    """Changes with the weights, the network, the thresholds or the input's preparation."""

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def folder(self) -> Path:
        """The model's folder."""
        return self.weights.parent


def find_model(name_or_folder: str | Path = "bundled") -> Model:
    """A model that ships with Morula, or the one in a StarDist-3D folder."""
    folder = (
        BUNDLED.with_name(str(name_or_folder))
        if name_or_folder in SHIPPED
        else _unwrapped(Path(name_or_folder).expanduser().resolve())
    )
    if not (folder / CONFIG).is_file():
        raise MorulaError(
            f"{name_or_folder} is not a StarDist model: there is no config.json in it. "
            "Give the model's own folder, or bundled, or blastospim."
        )
    config = _read(folder / CONFIG, Config)
    stored = _read(path, Thresholds) if (path := folder / "thresholds.json").exists() else None
    thresholds, expects = stored or Thresholds(), ModelInput()
    if (path := folder / INPUT_FILE).exists():
        expects = _read(path, ModelInput)
    elif has_blastospim_design(config):  # StarDist stores neither voxel size nor scaling.
        thresholds, expects = authors_thresholds(config, stored) or thresholds, BLASTOSPIM_INPUT
    weights = _weights_file(folder)
    digest = hashlib.sha256(_bytes(weights))
    for part in (config, thresholds, expects):
        digest.update(part.model_dump_json().encode())
    return Model(weights, config, thresholds, expects, digest.hexdigest()[:16])


def _unwrapped(folder: Path) -> Path:
    """Return the model in the folder that Windows and Macs unpack an archive into, or else the folder itself."""
    inside = list(folder.glob(f"*/{CONFIG}"))
    return inside[0].parent if len(inside) == 1 and not (folder / CONFIG).exists() else folder


def _weights_file(folder: Path) -> Path:
    """The file that StarDist would load: the newest with `best` in its name, else the newest."""
    files = [path for path in folder.iterdir() if path.suffix in WEIGHTS_ENDINGS and not path.name.startswith(".")]
    if not files:
        raise MorulaError(f"{folder} has no weights file, such as weights_best.h5. Copy the model's whole folder.")
    return max(files, key=lambda path: ("best" in path.name, path.stat().st_mtime, path.name))


def _read(path: Path, kind: type[Settings]) -> Settings:
    try:
        return kind.model_validate_json(_bytes(path).removeprefix("\N{BYTE ORDER MARK}".encode()))
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"][:2]), first["msg"]])
        raise MorulaError(
            f"Cannot use {path} ({cause}). Correct the file, or give a StarDist-3D model for one channel."
        ) from error


def _bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise MorulaError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
