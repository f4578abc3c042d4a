"""Which well a position is in, and which condition a well has."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from morula.errors import MorulaError
from morula.mentions import option
from morula.tables import read_table
from morula.tables.cells import text_of

WELLS = (
    re.compile(r"well[-_ ]?([a-p])[-_ ]?(0?[1-9]|1[0-9]|2[0-4])(?![a-z0-9])", re.IGNORECASE),
    re.compile(r"^([A-P])[-_ ]?(0?[1-9]|1[0-9]|2[0-4])(?:[\W_]+[0-9]+)*$"),
    re.compile(r"(?<![A-Za-z0-9])([A-P])(0[1-9]|1[0-9]|2[0-4])(?![A-Za-z0-9])"),
)
"""The ways to write a well in a name. Among other words a well needs two digits: N2 and L4 are more likely a worm's
strain and age."""
KEYS = ("dataset_id", "fov_id", "position")
"""The columns that pick fields. A table with none of the last two picks them by `well`."""


def well_in(*names: str) -> str:
    """The first that the names hold, as `B03`; empty if there is none."""
    found = next(filter(None, (form.search(name) for name in names for form in WELLS)), None)
    return f"{found[1].upper()}{int(found[2]):02d}" if found else ""


@dataclass(frozen=True)
class Plate:
    """A user's table. An empty cell matches any field."""

    path: Path | None = None
    rows: tuple[dict[str, str], ...] = ()

    def describe(self, dataset: str, fov: int, position: str) -> tuple[str, str]:
        """A field's well and condition; each is empty where it is unknown."""
        well = well_in(position, dataset)
        own = {"dataset_id": dataset, "fov_id": str(fov), "position": position}
        rows = [row for row in self.rows if all(_same(row[key], own[key]) for key in KEYS if row[key])]
        picked = [row for row in rows if row["fov_id"] or row["position"]]
        well = self._one("well", picked, f"{dataset}/fov{fov}") or well
        rows = picked + [row for row in rows if row not in picked and row["well"] in ("", well)]
        return well, self._one("condition", rows, f"{dataset}/fov{fov}")

    def _one(self, column: str, rows: list[dict[str, str]], field: str) -> str:
        values = sorted({row[column] for row in rows} - {""})
        if len(values) > 1:
            raise MorulaError(f"{self.path} gives {field} two {column}s, {values[0]} and {values[1]}. Keep one.")
        return values[0] if values else ""


def read_plate(path: Path) -> Plate:
    """A table of `condition`, with `well`, `position`, `fov_id` or `dataset_id`."""
    table = read_table(path, ["condition"], ["well", *KEYS])
    if not {"well", *KEYS} & set(table):
        raise MorulaError(f"{path} does not say where its conditions are. Add a column well, position or fov_id.")
    rows, spellings = [], dict[str, str]()
    for cells in table.reindex(columns=["condition", "well", *KEYS]).to_dict("records"):
        row = {str(name): text_of(cell) for name, cell in cells.items()}
        row["fov_id"] = row["fov_id"].lower().removeprefix("fov")
        row["well"] = well_in(_plain(row["well"]).upper()) or row["well"]
        row["condition"] = spellings.setdefault(_plain(row["condition"]), row["condition"])
        if any(row[name] for name in ("well", *KEYS)):
            rows.append(row)
    return Plate(path, tuple(rows))


def _plain(text: str) -> str:
    """What `Control` and `control.` have in common."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def _same(typed: str, own: str) -> bool:
    """A reader takes the name 007 for the number 7, and a folder's name has lost its punctuation."""
    one, other = (re.sub(r"[\W_]+", "_", name.casefold()).strip("_").lstrip("0") for name in (typed, own))
    return one == other


def plate_notes(plate: Plate, embryos: pd.DataFrame) -> list[str]:
    """Notes on a table that is gone, and the embryos that it does not reach."""
    if plate.path is None:
        return []
    gone = (
        f"{plate.path} is gone, so the conditions are those that it last had. To change them, give {option('plate')}."
    )
    notes, lacking = [] if plate.path.exists() else [gone], embryos[embryos["condition"] == ""]
    if lacking.empty:
        return notes
    first = lacking.iloc[0]
    return [
        *notes,
        f"{plate.path.name} gives no condition for {len(lacking)} of {len(embryos)} embryos, such as those with "
        f"dataset_id {first['dataset_id']}, fov_id {first['fov_id']}, well {first['well'] or 'unknown'}.",
    ]
