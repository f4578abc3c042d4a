"""`morula.json`: what a results folder was made from, and how."""

from typing import Literal, get_args

from pydantic import BaseModel, JsonValue, computed_field

from morula.folders.records import Positive, Record
from morula.folders.sources import RecordedInput
from morula.specimen import Specimen

StepName = Literal["segment", "track", "measure", "report"]
STEPS: tuple[StepName, ...] = get_args(StepName)
"""The steps of a run, in the order that data flows."""
State = Literal["good", "check", "failed"]
NucleiCause = Literal["voxel size", "channel", "nucleus size", "training", "field", "movie"]
ZygoteCause = Literal["pixel size", "outlines", "frames", "pronuclei", "events"]
Cause = NucleiCause | ZygoteCause


class StepRecord(BaseModel):
    """The last run of one step."""

    settings: dict[str, JsonValue] = {}
    key: str | None = None
    """A digest of all that the output depends on; None while the output is out of date."""
    notes: list[str] = []
    """What the user should know about that run."""


class Verdict(BaseModel):
    """Whether the result can be trusted."""

    state: State
    causes: list[Cause]
    """The possible causes, likeliest first."""
    reason: str
    """What was seen, and the remedy."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def line(self) -> str:
        """The verdict in one line, for a person."""
        return f"Verdict: {self.state}. {self.reason}"


class Manifest(Record):
    """The nuclei come from `table`, else from `labels`, else from segmenting `movie`."""

    FILE = "morula.json"

    movie: RecordedInput | None = None
    labels: RecordedInput | None = None
    table: RecordedInput | None = None
    signals: dict[str, RecordedInput] = {}
    voxel_size_um: tuple[Positive, Positive, Positive] | None = None
    interval_min: Positive | None = None
    voxel_size_given: bool = False
    interval_given: bool = False
    """What the user gave stands until it is given again. What the files stated follows the files."""
    specimen: Specimen = "auto"
    shape: tuple[int, int, int] | None = None
    frames: list[int] = []
    nuclei_digests: list[str] = []
    """Digests of `nuclei.csv` as Morula wrote it, by which a person's changes are noticed."""
    stages: dict[StepName, StepRecord] = {}
    """The steps, under the name that format 1 stores them by. `Results.step` reads them."""
    mending_key: str | None = None
    """A digest of the labels as mending last left them."""
    verdict: Verdict | None = None
    """The last verdict. It is None from when the nuclei or their lineage change, until a command has judged them."""
