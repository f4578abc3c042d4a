"""Tables as people and spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from morula.errors import MorulaError
from morula.tables.cells import GUARD, MISSING, typed

TABLE_ENDINGS = (".csv", ".tsv", ".txt")
MAX_TABLE_BYTES = 2**29
MAX_TABLE_CELLS = 2**27
MAX_TITLE_LINES = 100
"""How far down the header may be."""
SEPARATORS = ",;\t|"
UNITS = ("", "nan", "um", "um3", "frame", "min")
"""What a row of units below the header holds."""


class MissingColumnsError(MorulaError):
    """The table is of another kind than was asked for."""


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """Read a table as people save it. The named columns are found in any letter case, and returned as named.

    A column of numbers is numeric. One that holds anything else stays text: see `numbers`.
    """
    lines = text_lines(path)
    header, separator, names = _header(path, lines, required, optional)
    return parse_table(path, lines, header + 1, separator, names, required)


def parse_table(
    path: Path, lines: list[str], start: int, separator: str, names: list[str], required: Sequence[str]
) -> pd.DataFrame:
    """The rows from line `start` on, which counts from 0. Columns with an empty name are left out."""
    if len(names) * len(lines) > MAX_TABLE_CELLS:
        raise MorulaError(
            f"{path} has more cells than the limit of {MAX_TABLE_CELLS:,}. Split it, or drop some columns."
        )
    body = "".join(lines[start:])
    if separator != ",":
        _refuse_mixed_marks(path, body, separator)
    try:
        # The spare column takes what follows a separator at the end of a row, and shows rows that are too long.
        table = pd.read_csv(
            io.StringIO(separator.join(map(str, range(len(names) + 1))) + "\n" + body),
            sep=separator,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=MISSING,
            low_memory=False,
        )
        too_long = not isinstance(table.index, pd.RangeIndex) or table.iloc[:, -1].notna().any()
    except pd.errors.ParserError:
        too_long = True
    if too_long:
        rows = csv.reader(lines[start:], delimiter=separator)
        line = next((start + rows.line_num for row in rows if len(row) > len(names) and any(row[len(names) :])), 0)
        problem = (
            f"Line {line} of {path} has more cells than the header" if line else f"{path} has a ragged or open row"
        )
        raise MorulaError(f"{problem}. Check its separators and quotes, or save it again from a spreadsheet.")
    table = table.iloc[:, :-1].set_axis(names, axis="columns").dropna(how="all")
    table = table.loc[:, [bool(name) for name in names] & ~table.columns.duplicated()]
    if len(required) > 1 and (table[list(required)].dtypes == "str").sum() > 1:
        keys = table[list(required)].map(key_of)
        repeats_header = (keys == list(map(key_of, required))).all(axis=1)
        gives_units = keys.isin(UNITS).all(axis=1) & keys.isin(["um", ""]).any(axis=1)
        table = table[~(repeats_header | gives_units)]
    return pd.DataFrame({name: typed(path, table[name], separator) for name in table}).reset_index(drop=True)


def _refuse_mixed_marks(path: Path, body: str, separator: str) -> None:
    """Beside decimal commas, 1.234 may be a thousand and more, although it reads as a number as it stands."""

    def find(form: str) -> re.Match[str] | None:
        return re.search(rf"(?<![^{separator}\r\n])-?{form}(?![^{separator}\r\n])", body)

    if "," in body and find(r"\d+,(\d{1,2}|\d{4,})") and (found := find(r"[1-9]\d{0,2}\.\d{3}")):
        raise MorulaError(
            f"{path} has decimal commas, and also '{found[0]}', which could be read in two ways. "
            "Save the numbers with no thousands separator."
        )


def text_lines(path: Path, errors: str = "strict") -> list[str]:
    """A table's lines, with their endings. `errors` says what becomes of bytes that are not UTF-8."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise MorulaError(f"{path} is larger than {MAX_TABLE_BYTES // 2**20} MB. Split it, or drop some columns.")
        return io.StringIO(path.read_bytes().decode("utf-8-sig", errors), newline="").readlines()
    except OSError as error:
        raise MorulaError(f"Cannot open {path}: {error.strerror}. Check the path and its permissions.") from error
    except UnicodeDecodeError as error:
        raise MorulaError(f'{path} is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".') from error


def key_of(name: object) -> str:
    """What `z_um`, `Z (µm)` and `z [um]` have in common."""
    plain = unicodedata.normalize("NFKC", str(name)).casefold().replace("\N{GREEK SMALL LETTER MU}", "u")
    return re.sub(r"[\W_]", "", plain)


def cells_of(line: str, separator: str) -> list[str]:
    """One line as a row."""
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))


def _header(
    path: Path, lines: list[str], required: Sequence[str], optional: Sequence[str]
) -> tuple[int, str, list[str]]:
    """The header's line, the separator and the columns' names."""
    wanted = {key_of(name): name for name in [*optional, *required]}
    needed = set(map(key_of, required))
    candidates = [
        (number, separator, cells_of(line, separator))
        for number, line in enumerate(lines[:MAX_TITLE_LINES])
        for separator in SEPARATORS
        if line.strip()
    ]
    if not candidates:
        raise MorulaError(f"{path} is empty. Give a table with the columns {', '.join(required)}.")
    number, separator, cells = max(
        candidates, key=lambda each: (len(needed & set(map(key_of, each[2]))), -each[0], len(each[2]))
    )
    keys = list(map(key_of, cells))
    if lacking := [name for name in required if key_of(name) not in keys]:
        raise MissingColumnsError(
            f"{path} has no column {', '.join(lacking)}. Save it as CSV, with a header row that has "
            f"{', '.join(required)}."
        )
    if twice := [name for key, name in wanted.items() if keys.count(key) > 1]:
        raise MorulaError(f"{path} has two columns named {twice[0]}. Remove or rename one.")
    return (
        number,
        separator,
        [wanted.get(key, cell.strip().removeprefix(GUARD)) for key, cell in zip(keys, cells, strict=True)],
    )
