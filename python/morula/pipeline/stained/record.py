"""`match/stack.json`: the stained nuclei and the user's settings. The match is made from it without the stack."""

from pathlib import Path
from typing import Self

import pandas as pd

from morula.analyse.stains import MARKERS, Marks
from morula.arrays import Floats
from morula.folders.digests import file_digest
from morula.folders.records import Positive, Record
from morula.lineage import POSITION
from morula.pipeline.fates import browser_saves
from morula.results import Results
from morula.results.folder import MATCH, MATCH_CHANGES


class StainedStack(Record):
    """The nuclei of one fixed embryo, and what the user said of its stains."""

    FILE = "stack.json"

    name: str
    voxel_size_um: tuple[Positive, Positive, Positive] | None = None
    """The stack's voxel size; None for a table."""
    stains: list[str] = []
    marks: dict[str, tuple[str | None, str | None]] = {}
    """The fates that the user gave for stains."""
    thresholds: dict[str, float] = {}
    frame: int | None = None
    """The frame that it is matched to; None for the movie's last."""
    notes: list[str] = []
    columns: dict[str, list[float | str | None]]

    @classmethod
    def of(cls, results: Path) -> Self | None:
        """Read that of a results folder, if it has one."""
        return cls.read(results / MATCH)

    def signal_names(self, results: Results) -> dict[str, str]:
        """Give each stain's name among the folder's signals. A reporter and an antibody may be of one protein."""
        return {name: f"{name}_stain" if name in results.manifest.signals else name for name in self.stains}

    def fates_of(self, stain: str) -> Marks:
        """Give the fates that a stain tells: by the user's word, or else as a known marker."""
        return self.marks.get(stain) or MARKERS.get(stain.casefold(), (None, None))

    @property
    def nuclei(self) -> pd.DataFrame:
        """`label`, the position, the volume, each stain's `NAME_mean` and `NAME_net`, and `fate`, as far as known."""
        types = dict.fromkeys(self.columns, "float") | {"label": "int64"} | {"fate": "str"}
        return pd.DataFrame(self.columns).astype({name: types[name] for name in self.columns})

    @property
    def points_um(self) -> Floats:
        """Each stained nucleus's z, y and x."""
        return self.nuclei[POSITION].to_numpy(float)


def match_version(results: Results) -> list[str | None]:
    """Give digests that change with the stained embryo, and with a person's changes to its match."""
    if not (stack := file_digest(results.path / MATCH / StainedStack.FILE)):
        return []
    return [stack, *map(file_digest, browser_saves(results.path / MATCH_CHANGES)[-1:])]


def columns_of(nuclei: pd.DataFrame) -> dict[str, list[float | str | None]]:
    """Give a table as the record holds it."""
    return {name: nuclei[name].astype(object).where(nuclei[name].notna(), None).tolist() for name in nuclei.columns}
