"""Lineages as tables: Morula's own, a truth with parent labels alone, and the one that Mastodon imports."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from morula.errors import MorulaError
from morula.images import VoxelSize
from morula.lineage.formats.graphs import (
    PARENT_KNOWN,
    LineageFile,
    checked,
    plain_names,
    radii,
    signal_columns,
    spot_names,
)
from morula.lineage.formats.spot_tables import PROGRAMS, read_spots
from morula.lineage.mending import is_guessed
from morula.lineage.status import Status
from morula.lineage.tags import tags_among
from morula.lineage.tree import KEY, NO_PARENT, PARENT, POSITION, Lineage
from morula.tables import MissingColumnsError, numbers, read_table, write_table

OWN = [*KEY, "parent_label"]
UNKNOWN = -1
"""A truth's `parent_label` where nobody has decided it; 0 is no parent."""


def read_csv(path: Path, voxel_size: VoxelSize | None = None) -> LineageFile:
    """A table of Morula's, or of another tracker's."""
    try:
        table = read_table(path, OWN, ["parent_t", *POSITION, "volume_um3", "status"])
    except MorulaError as error:
        if spots := read_spots(path, voxel_size):
            return spots
        if not isinstance(error, MissingColumnsError):
            raise
        raise MorulaError(
            f"{path} is not a table of links. Give it the columns {', '.join(OWN)}, or give a table of spots with "
            f"their frames and three coordinates, as {PROGRAMS} saves it."
        ) from error
    return LineageFile(_own(path, table))


def write_mastodon(path: Path, lineage: Lineage, time_points: Sequence[int] | None = None) -> None:
    """Write a CSV for Mastodon's importer, with parents above their children. `time_points` are the movie's frames.

    Its dialog takes the last columns whose names begin with `mother`, `name`, `tag`, `id`, `r` or `q`, and its
    parser knows no quotes. So the signals' columns have a plain word before their names.
    """
    nuclei = lineage.nuclei
    table = nuclei[[*POSITION[::-1], "t"]].set_axis(["X", "Y", "Z", "Frame"], axis="columns")
    if time_points is not None:
        table["Frame"] = np.searchsorted(time_points, nuclei["t"])
    table["ID"] = np.arange(len(nuclei))
    table["Parent ID"] = np.where(lineage.parents == NO_PARENT, -1, lineage.parents)
    table = table.assign(Label=spot_names(lineage), Radius=radii(lineage), Tag=nuclei.get("status", Status.OK))
    table[["Mother ID", "Name"]] = table[["Parent ID", "Label"]]
    if (guessed := is_guessed(nuclei)).any():
        table["Size"] = np.where(guessed, "guessed", "measured")
    if "fate" in nuclei:
        table["Tag with fate"] = nuclei["fate"].fillna(table["Tag"])
    tags = plain_names(tags_among(nuclei), r"[^\w+-]")  # "+dox" is not "-dox".
    table = table.assign(**{f"Has {plain}": nuclei[name] for name, plain in tags.items()})
    signals = plain_names(signal_columns(lineage))
    write_table(path, table.assign(**{f"Signal {plain}": nuclei[name] for name, plain in signals.items()}))


def _own(path: Path, table: pd.DataFrame) -> Lineage:
    for name in KEY:
        table[name] = numbers(path, table, name, whole=True)
    for name in table.columns.intersection([*POSITION, "volume_um3", *PARENT]):
        table[name] = numbers(path, table, name, whole=name in PARENT, empty=True)
    if "status" in table and table["status"].dtype == "str":
        words = table["status"].str.casefold().str.replace(r"[\s-]+", "_", regex=True).str.rstrip(".")
        table["status"] = words.where(words.isin(list(Status)), table["status"])
    linked = table["parent_label"] > 0
    if "parent_t" not in table:
        table["parent_t"] = table["t"] - 1
        table[PARENT_KNOWN] = table["parent_label"] != UNKNOWN
    table[PARENT] = table[PARENT].where(linked, axis="index")
    return checked(path, table)
