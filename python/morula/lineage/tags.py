"""A person's own words for cells, and the columns that they become."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.lineage.pins import Nucleus
from morula.lineage.tree import Lineage

ENDING = "_tag"
TAGGED, UNTAGGED = "yes", "no"


@dataclass(frozen=True)
class Tag:
    """A word that is given to a cell, or taken from it."""

    word: str
    nuclei: tuple[Nucleus, ...]
    """The cell's nuclei. The first that is still a cell's counts, so that removing one does not lose the tag."""
    descendants: bool = False
    removed: bool = False


def tagged_tracks(lineage: Lineage, tags: Sequence[Tag]) -> dict[str, NDArray[np.bool_]]:
    """For each word, say of each track in order whether it has it. A later tag overrides an earlier one."""
    found: dict[str, NDArray[np.bool_]] = {}
    track = lineage.nuclei["track"].to_numpy() - 1
    for tag in tags:
        mothers = lineage.tracks["parent_track"].to_numpy() - 1
        tagged = found.setdefault(tag.word, np.zeros(len(mothers), bool))
        rows = np.array([lineage.index.get_loc(at) for at in tag.nuclei if at in lineage.index], int)
        cells = track[rows[np.argsort(~lineage.is_cell[rows], kind="stable")[:1]]]
        while len(cells):
            tagged[cells] = not tag.removed
            cells = np.flatnonzero(np.isin(mothers, cells) & tag.descendants)
    return found


def tag_columns(lineage: Lineage, tags: Sequence[Tag]) -> pd.DataFrame:
    """Give a column `WORD_tag` for each word, with a row for each nucleus."""
    tracks = pd.DataFrame(tagged_tracks(lineage, tags), lineage.tracks.index).add_suffix(ENDING)
    words = tracks.map({True: TAGGED, False: UNTAGGED}.get).astype("str")
    return lineage.nuclei[["track"]].join(words, on="track").drop(columns="track")


def tags_among(columns: Iterable[object]) -> list[str]:
    """Give the names of those columns that hold tags."""
    return [name for name in columns if isinstance(name, str) and name.endswith(ENDING)]


def word_of(column: str) -> str:
    """Give the tag that a column holds."""
    return column.removesuffix(ENDING)
