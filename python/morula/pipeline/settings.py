"""The options of a run, and the settings file that gives them for many embryos."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from morula.errors import MorulaError
from morula.folder_names import folder_name, name_key
from morula.images import VoxelSize
from morula.images.selection import Selection
from morula.segment import ModelChoice
from morula.specimen import Specimen

POOLED = "pooled"
"""The folder of the pooled analysis, beside the embryos' own."""


class RunSettings(BaseModel):
    """The options of a run on one embryo. `morula.run` says what each means."""

    model_config = ConfigDict(extra="forbid")

    movie: str | Path
    voxel_size: VoxelSize | None = None
    interval: float | None = None
    channel: int | str | None = None
    position: int | str | None = None
    frames: str | list[int] | None = None
    crop: str | None = None
    axes: str | None = None
    signals: dict[str, str | Path] = {}
    camera_shift: str | None = None
    model: ModelChoice | None = None
    nucleus_size: float | None = None
    mend: bool | None = None
    labels: str | Path | None = None
    embryo: int | None = None
    specimen: Specimen | None = None
    group: str | None = None
    """The experimental group, by which a pooled analysis compares embryos."""

    @property
    def selection(self) -> Selection:
        return Selection.of(
            channel=self.channel, position=self.position, frames=self.frames, crop=self.crop, axes=self.axes
        )


def read_settings(path: Path) -> dict[str, RunSettings]:
    """Each `[embryos.NAME]` table, over the settings at the top of the file. Paths count from the file's folder."""
    try:
        shared = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise MorulaError(f"Cannot open {path}: {error.strerror}. Check the path and its permissions.") from error
    except ValueError as error:
        raise MorulaError(
            f"{path} is not a TOML file in UTF-8: {error}. Put text in single quotes, such as movie = 'D:\\embryo 1'."
        ) from error
    embryos = shared.pop("embryos", None)
    if not isinstance(embryos, dict) or not embryos or not all(isinstance(own, dict) for own in embryos.values()):
        raise MorulaError(f"{path} lists no embryos. Add a table [embryos.NAME] with movie = '...' for each.")
    folders = [POOLED]
    for name in embryos:
        if name_key(name) in folders or name != folder_name(name):
            raise MorulaError(f"{path}: '{name}' cannot name a results folder of its own. Rename that embryo.")
        folders.append(name_key(name))
    return {name: _embryo_settings(path, name, shared | own) for name, own in embryos.items()}


def _embryo_settings(path: Path, name: str, given: dict[str, Any]) -> RunSettings:
    try:
        settings = RunSettings.model_validate({key.replace("-", "_"): value for key, value in given.items()})
    except ValidationError as error:
        first = error.errors()[-1]
        known = ", ".join(RunSettings.model_fields)
        raise MorulaError(
            f"{path}, embryo {name}, {first['loc'][0]}: {first['msg']}. The settings are {known}."
        ) from error

    def beside(place: str | Path) -> Path:
        return path.parent / Path(place).expanduser()

    def model(name: str | Path) -> str | Path:
        return beside(name) if beside(name).is_dir() else name

    settings.movie = beside(settings.movie)
    settings.labels = settings.labels and beside(settings.labels)
    settings.signals = {signal: beside(movie) for signal, movie in settings.signals.items()}
    if isinstance(settings.model, list):
        settings.model = [model(name) for name in settings.model]
    elif isinstance(settings.model, str | Path):
        settings.model = model(settings.model)
    return settings
