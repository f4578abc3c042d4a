"""`match/stack.json`: the stained nuclei and the user's settings. The match is made from it without the stack."""

from pathlib import Path
from typing import Self

import pandas as pd

from morula.folders.records import Positive, Record
from morula.lineage import POSITION
from morula.measure.runs import Floats
from morula.results.stained import MATCH


class Stack(Record):
    """One fixed embryo."""

    FILE = "stack.json"

    name: str
    voxel_size_um: tuple[Positive, Positive, Positive] | None = None
    """None for a table."""
    stains: list[str] = []
    marks: dict[str, tuple[str | None, str | None]] = {}
    """The fates that the user gave for stains."""
    thresholds: dict[str, float] = {}
    frame: int | None = None
    """None for the movie's last."""
    notes: list[str] = []
    columns: dict[str, list[float | str | None]]

    @classmethod
    def of(cls, results: Path) -> Self | None:
        """Read that of a results folder, if it has one."""
        return cls.read(results / MATCH)

    @property
    def nuclei(self) -> pd.DataFrame:
        """`label`, the position, the volume, each stain's `NAME_mean` and `NAME_net`, and `fate`, as far as known."""
        types = dict.fromkeys(self.columns, "float") | {"label": "int64"} | {"fate": "str"}
        return pd.DataFrame(self.columns).astype({name: types[name] for name in self.columns})

    @property
    def points_um(self) -> Floats:
        """The positions."""
        return self.nuclei[POSITION].to_numpy(float)


def columns_of(nuclei: pd.DataFrame) -> dict[str, list[float | str | None]]:
    """Give a table as the record holds it."""
    return {name: nuclei[name].astype(object).where(nuclei[name].notna(), None).tolist() for name in nuclei.columns}
