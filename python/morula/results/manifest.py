"""`morula.json`: what a results folder was made from, and how."""

import json
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field, JsonValue, ValidationError

from morula import __version__
from morula.errors import MorulaError

FORMAT_VERSION = 1

StageName = Literal["segment", "track", "measure", "report"]
STAGES: tuple[StageName, ...] = get_args(StageName)
"""In the order that data flows."""

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Source(BaseModel):
    """An input: a file, a folder or a glob."""

    path: str
    """Absolute."""
    relative: str
    """From the results folder, to find the input after both have been moved."""
    channel: int | str | None = None
    sample: str | None = None
    """A digest of a few voxels, which tells the moved input from another embryo's files of the same name."""


class Stage(BaseModel):
    """The last run of one stage."""

    settings: dict[str, JsonValue] = {}
    key: str | None = None
    """A digest of all that the output depends on; None while the output is out of date."""
    notes: list[str] = []
    """What the user should know about that run."""


class Manifest(BaseModel):
    """The nuclei come from `table`, else from `labels`, else from segmenting `movie`."""

    format_version: int = FORMAT_VERSION
    package_version: str = __version__
    movie: Source | None = None
    labels: Source | None = None
    table: Source | None = None
    signals: dict[str, Source] = {}
    voxel_size_um: tuple[Positive, Positive, Positive] | None = None
    interval_min: Positive | None = None
    voxel_size_given: bool = False
    interval_given: bool = False
    """What the user gave stands until it is given again. What the files stated follows the files."""
    shape: tuple[int, int, int] | None = None
    frames: list[int] = []
    nuclei_digests: list[str] = []
    """Of `nuclei.csv` as Morula wrote it, by which a person's changes are noticed."""
    stages: dict[StageName, Stage] = {}


def read_manifest(path: Path) -> Manifest:
    """Read and check a manifest."""
    remedy = "Restore it from a backup, or run Morula into a new folder."
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise MorulaError(f"{path} was written by a newer Morula. Upgrade Morula to open it.")
        return Manifest.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise MorulaError(f"{path} is damaged: {'.'.join(map(str, first['loc']))}: {first['msg']}. {remedy}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise MorulaError(f"{path} is damaged: it is not a Morula manifest ({error}). {remedy}") from error
