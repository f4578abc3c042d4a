"""An open results folder: where each of its files lies, and how it is read."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
from pydantic import JsonValue

from morula.atomic import copy_file, remove_file
from morula.errors import MorulaError
from morula.folders.corrections import CorrectionLog
from morula.folders.digests import file_digest
from morula.folders.figures import FIGURES, discard_figures
from morula.folders.guard import discard, guarding, record_files
from morula.folders.sources import RecordedInput, open_source
from morula.images import Frame, Movie, VoxelSize
from morula.lineage import KEY, PARENT, POSITION, Lineage
from morula.mentions import option
from morula.results.cache import FrameCache
from morula.results.labels import SECOND, UNMENDED, LabelStore
from morula.results.manifest import STEPS, Manifest, StepName, StepRecord
from morula.tables import read_table, write_table

MANIFEST = Manifest.FILE
NUCLEI = "nuclei.csv"
TRANSFORMS = "transforms.csv"
REVIEW = "review.csv"
REPORT = "report.html"
CORRECTIONS = "corrections.jsonl"
WORK = ".morula"
FATES = "fates.csv"
OVERLAY = "overlay.gif"
MATCH, MATCH_CHANGES = "match", "match-changes.csv"
"""The folder of what Morula writes about a stained embryo, and the file of the matches that a person changed."""
MATCHES, STAINED_LABELS = "matches.csv", "labels.tif"
"""The table of matches and the stained nuclei's labels, in that folder."""
ANALYSIS = "analysis"
ANALYSIS_TABLES = {
    "cells.csv": "cell",
    "embryos.csv": "embryo",
    "comparisons.csv": "test",
    "stages.csv": "stage of an embryo",
    "founders.csv": "founder",
    "frames.csv": "frame",
    "positions.csv": "nucleus, with its depth and position",
    "neighbours.csv": "cell and neighbour",
}
"""The analysis's tables, and what each has a row for."""
OWN_FILES = (NUCLEI, TRANSFORMS, REVIEW, CORRECTIONS, REPORT, OVERLAY)
OWN_FOLDERS = ("labels", "uncorrected", UNMENDED, SECOND, FIGURES, ANALYSIS)
OWN_NAMES = (*OWN_FILES, *OWN_FOLDERS)


class Results:
    """The files of one embryo's results. Get one from `open_results` to read, or from `writing` to write."""

    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.manifest = manifest
        self.work = path / WORK
        """What Morula can compute again."""
        self.labels = LabelStore(path)
        self.cache = FrameCache(self.work)
        self.corrections = CorrectionLog(path / CORRECTIONS)
        self.notes: list[str] = []
        """What the user should know about this command, beside the steps' own notes."""

    @property
    def voxel_size(self) -> VoxelSize:
        """The voxel size in micrometres, along z, y and x."""
        if self.manifest.voxel_size_um is None:
            raise MorulaError(f"{self.path} was made from a table and has no label images. Start from a movie.")
        return self.manifest.voxel_size_um

    def movie(self) -> Movie:
        """Open the movie of the histone channel."""
        if self.manifest.movie is None:
            raise MorulaError(
                f"{self.path} was made without images. Use `morula run` on the movie, with {option('labels')}."
            )
        return self.open(self.manifest.movie)

    def reachable_images(self) -> Mapping[int, Frame]:
        """The histone channel's frames, if there is one and its drive is connected."""
        with suppress(MorulaError):
            return self.movie().frames
        return {}

    def open(self, source: RecordedInput) -> Movie:
        """Open one of the manifest's inputs."""
        if movie := open_source(source, self.path):
            return movie
        raise MorulaError(
            f"{source.path}, an input of {self.path}, is no longer there, or holds other images. Connect its drive, "
            "or name its place again in `morula run`, with the same results folder."
        )

    def nuclei(self) -> pd.DataFrame:
        """A row for each nucleus."""
        return self._table(NUCLEI, [*KEY, *POSITION])

    def lineage(self) -> Lineage:
        """The nuclei and their links."""
        nuclei = self.nuclei()
        if not set(PARENT) <= set(nuclei.columns):
            raise MorulaError(f"{self.path} is not tracked yet. Run `morula track` on it first.")
        if self.step("track").key is None:
            raise MorulaError(f"{self.path} has changes that are newer than its lineage. Run `morula track` on it.")
        try:
            return Lineage(nuclei)
        except (MorulaError, ValueError, TypeError) as error:
            raise MorulaError(
                f"{self.path / NUCLEI} was changed in another program, and no longer holds a lineage. Move it away, "
                "and repeat the command that made this folder."
            ) from error

    def transforms(self) -> pd.DataFrame:
        """A row for each frame."""
        return self._table(TRANSFORMS, ["t", "turn_deg"])

    def review(self) -> pd.DataFrame:
        """What a person should check, most doubtful first."""
        return self._table(REVIEW, KEY)

    def write_nuclei(self, nuclei: pd.DataFrame) -> None:
        """Replace the table of nuclei."""
        if self.manifest.nuclei_digests:  # An older Morula guarded this file alone, by the manifest.
            record_files(self.path, {NUCLEI: " ".join(self.manifest.nuclei_digests)})
            self.manifest.nuclei_digests = []
            self.save()
        self.write_table(NUCLEI, nuclei)

    def write_table(self, name: str, table: pd.DataFrame) -> None:
        """Replace one of the folder's tables. If somebody changed it in another program, that version is kept."""
        write_table(draft := self.work / name, table)
        with guarding(self.path, [name], {name: file_digest(draft)}) as notes:
            copy_file(draft, self.path / name)
        remove_file(draft)
        self.notes += notes

    @contextmanager
    def guarding(self, *names: str, inside: str = "") -> Iterator[None]:
        """The block writes or removes these files, of which a person's versions are kept."""
        with guarding(self.path / inside, names, home=self.path) as notes:
            yield
        self.notes += notes

    def discard(self, *names: str, inside: str = "") -> None:
        """Remove these files, of which a person's versions are kept."""
        self.notes += discard(self.path / inside, names, home=self.path)

    def discard_report(self) -> None:
        """Remove the report with its figures and tables, which would otherwise go on showing an older lineage."""
        self.step("report").key = None
        self.discard(REPORT, OVERLAY)
        self.discard(*ANALYSIS_TABLES, inside=ANALYSIS)
        self.notes += discard_figures(self.path)

    def has_step(self, name: StepName) -> bool:
        """Whether this step was ever begun in the folder."""
        return name in self.manifest.stages

    def step(self, name: StepName) -> StepRecord:
        """The last run of a step; empty where there was none."""
        return self.manifest.stages.get(name, StepRecord())

    def is_current(self, name: StepName, key: str, *files: str) -> bool:
        """Whether the step last finished with this key, and its files are still there."""
        return self.step(name).key == key and all((self.path / file).exists() for file in files)

    def remember(self, name: StepName, settings: Mapping[str, JsonValue]) -> None:
        """Record a step's settings before it runs, so that a killed run resumes with them."""
        self.manifest.stages[name] = self.step(name).model_copy(update={"settings": dict(settings)})
        self.save()

    def begin(self, name: StepName) -> None:
        """Call before writing a step's output: it and the later steps are out of date until each finishes."""
        for later in STEPS[STEPS.index(name) :]:
            self.step(later).key = None
            self.step(later).notes = []
        if name in ("segment", "track"):
            self.manifest.verdict = None
        self.save()

    def finish(self, name: StepName, key: str, settings: Mapping[str, JsonValue], notes: Iterable[str] = ()) -> None:
        """Call after writing a step's output."""
        self.manifest.stages[name] = StepRecord(settings=dict(settings), key=key, notes=list(notes))
        self.save()

    def save(self) -> None:
        """Write the manifest, if it has changed."""
        self.manifest.write(self.path)

    def _table(self, name: str, required: list[str]) -> pd.DataFrame:
        if not (self.path / name).exists():
            raise MorulaError(f"{self.path} has no {name} yet. Finish the run that began it first.")
        return read_table(self.path / name, required)
