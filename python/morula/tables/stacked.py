"""Tables as tracking programs save them, whose header may have several rows: keys, names and units."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import pandas as pd

from morula.errors import MorulaError
from morula.tables.reading import MAX_TITLE_LINES, SEPARATORS, cells_of, key_of, parse_table, text_lines

FURTHER_HEADER_ROWS = 3
"""TrackMate has so many below its keys, and Mastodon one fewer."""
LONGEST_NAME = 200
NUMBER = re.compile(r"\s*[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?\s*")
UNIT = re.compile(r"(.*?)\s*[(\[](.+)[)\]]")
"""A name, if there is one, and its unit in brackets."""


class StackedTable:
    """The header is the first row that has the most of the `known` names."""

    def __init__(self, path: Path, known: Sequence[str]) -> None:
        self.path = path
        # Java writes in the computer's own code page. Only numbers and units matter here, and of their letters only
        # the first of a micrometre is not ASCII.
        self._lines = text_lines(path, errors="replace")
        wanted = set(map(key_of, known))

        def score(row: int, separator: str) -> int:
            return len(wanted.intersection(key_of(_named(cell)[0]) for cell in cells_of(self._lines[row], separator)))

        # btrack separates its cells with spaces.
        choices = [
            (row, separator)
            for row, line in enumerate(self._lines[:MAX_TITLE_LINES])
            for separator in [each for each in SEPARATORS if each in line] or " "
        ]
        self._top, self._separator = max(choices, key=lambda choice: score(*choice), default=(0, ","))
        filled = (at for at in range(self._top, len(self._lines)) if self._lines[at].strip(f"{self._separator} \r\n"))
        places = list(islice(filled, 1 + FURTHER_HEADER_ROWS))
        rows = [cells_of(self._lines[at], self._separator) for at in places]
        below = next((n for n, row in enumerate(rows) if n and any(NUMBER.fullmatch(c) for c in row)), len(rows))
        self._body = places[below - 1] + 1 if places else 0
        self._columns = _columns(rows[:below])

    def has(self, *names: str) -> bool:
        """Whether it has all of these columns, in any letter case and punctuation."""
        return set(map(key_of, names)) <= {key_of(name) for name, _ in self._columns}

    def unit(self, name: str) -> str | None:
        """What the header gives as a column's unit."""
        return next((unit for each, unit in self._columns if key_of(each) == key_of(name)), None)

    def read(self, names: Sequence[str]) -> pd.DataFrame:
        """Read these columns, under these names."""
        wanted = {key_of(name): name for name in names}
        header = [wanted.get(key_of(name), "") for name, _ in self._columns]
        if twice := [name for name in names if header.count(name) > 1]:
            raise MorulaError(f"{self.path} has two columns named {twice[0]}. Remove or rename one.")
        last = self._lines[-1]
        named = max(at + 1 for at, (name, _) in enumerate(self._columns) if name)
        if last.strip() and last[-1] not in "\r\n" and len(cells_of(last, self._separator)) < named:
            raise MorulaError(f"{self.path} is cut short: its last row is not whole. Copy or export it again.")
        return parse_table(self.path, self._lines, self._body, self._separator, header, names)


def _columns(rows: list[list[str]]) -> list[tuple[str, str | None]]:
    """Each column's name and unit. Columns under one name are told apart by the row below: `Spot position X`."""
    stacks = pd.DataFrame(rows).fillna("").T.to_numpy().tolist()
    tops = [stack[0] for stack in stacks]
    columns = []
    for top, *below in stacks:
        name, unit = _named(top)
        units = [unit, *(unit for rest, unit in map(_named, below) if not rest)]
        part = below[0] if below and tops.count(top) > 1 else ""
        columns.append((f"{name} {part}".strip(), next(filter(None, units), None)))
    return columns


def _named(cell: str) -> tuple[str, str | None]:
    found = UNIT.fullmatch(cell.strip()[:LONGEST_NAME])
    return (found[1], found[2]) if found else (cell.strip(), None)
