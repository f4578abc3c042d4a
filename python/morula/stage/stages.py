"""A species' stages, their order, and which can follow which."""

import unicodedata
from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError, model_validator

from morula.errors import MorulaError
from morula.mentions import option
from morula.tables import read_table, write_table
from morula.tables.cells import text_of

DEATH = ("death", "dead")
HATCH = ("hatch", "hatched")
UNFERTILIZED = ("unfertilized", "unfertilised")
UNKNOWN = "unknown"
"""The stage, in every frame, of an embryo that is unlike those that the model learnt from."""
MAX_STAGES = 50


def stage_name(text: object) -> str:
    """A stage's name in its usual form. Letter case and spare spaces do not tell stages apart."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).split()).lower()


class Stages(BaseModel, frozen=True):
    """An embryo may be in any stage when its movie starts. From then on it stays, or takes one of the `steps`."""

    names: tuple[str, ...]
    steps: tuple[tuple[str, str], ...]
    """The changes that can happen, each from a stage to one that is later in `names`."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 2 <= len(self.names) <= MAX_STAGES or len(set(self.names)) < len(self.names):
            raise ValueError(f"There must be from 2 to {MAX_STAGES} stages, each named once")
        for before, after in self.steps:
            if before not in self.names or after not in self.names[self.names.index(before) + 1 :]:
                raise ValueError(f"{before} becomes {after}, so {after} must be listed after it")
        return self

    @classmethod
    def in_order(cls, names: Sequence[str]) -> "Stages":
        """Each leads to the next. Death can follow any but hatching, and an unfertilized egg stays as it is."""
        deaths = [name for name in names if name in DEATH]
        living = [name for name in names if name not in DEATH + UNFERTILIZED]
        steps = list(pairwise(living))
        steps += [(name, death) for name in living if name not in HATCH for death in deaths]
        return cls(names=(*(name for name in names if name not in DEATH), *deaths), steps=tuple(steps))

    def only(self, kept: Collection[str]) -> "Stages":
        """These stages without the others: what led to one of those now leads to what followed it."""
        steps = set(self.steps)
        for gone in (name for name in self.names if name not in kept):
            steps |= {(before, after) for before, to in steps for of, after in steps if to == of == gone}
            steps = {step for step in steps if gone not in step}
        return Stages(names=tuple(name for name in self.names if name in kept), steps=tuple(sorted(steps)))

    def with_unknown(self) -> "Stages":
        """These stages and `UNKNOWN`, for showing results."""
        return self.model_copy(update={"names": tuple(dict.fromkeys((*self.names, UNKNOWN)))})

    @property
    def possible(self) -> NDArray[np.bool_]:
        """Whether the row's stage in one frame can be the column's in the next."""
        possible = np.eye(len(self.names), dtype=bool)
        for before, after in self.steps:
            possible[self.names.index(before), self.names.index(after)] = True
        return possible


NEMATODE = Stages.in_order(["unfertilized", "proliferation", "bean", "comma", "fold", "hatch", "death"])

StagesGiven = Stages | Sequence[str] | str | Path
"""Names in order, as a list or between commas; or a table with the columns `stage` and `next`."""


def read_stages(given: StagesGiven) -> Stages:
    """Stages, from any of the forms in which a user can give them."""
    if isinstance(given, Stages):
        return given
    try:
        if isinstance(given, Path) or (isinstance(given, str) and (given.lower().endswith(".csv") or "," not in given)):
            return _from_table(Path(given))
        return Stages.in_order(_names(given) if isinstance(given, str) else [stage_name(name) for name in given])
    except ValidationError as error:
        raise MorulaError(f"The stages {given}: {error.errors()[0]['ctx']['error']}.") from error


def write_stages(path: Path, stages: Stages) -> None:
    """Write stages as the table that `read_stages` reads."""
    later = [", ".join(after for before, after in stages.steps if before == name) for name in stages.names]
    write_table(path, pd.DataFrame({"stage": stages.names, "next": later}))


def _names(text: str) -> list[str]:
    return [stage_name(name) for name in text.replace(";", ",").split(",") if name.strip()]


def _from_table(path: Path) -> Stages:
    if not path.exists():
        raise MorulaError(
            f"{option('stages', path)} is no file. Give a table, or the stages in order: "
            f"{option('stages', 'alive,dead')}."
        )
    table = read_table(path, ["stage", "next"]).dropna(subset="stage")
    rows = [(stage_name(text_of(name)), text_of(later)) for name, later in table[["stage", "next"]].to_numpy()]
    steps = tuple((name, after) for name, later in rows for after in _names(later))
    return Stages(names=tuple(name for name, _ in rows), steps=steps)
