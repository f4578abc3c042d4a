"""Tables in, as people and spreadsheets save them; and tables out, whose text stays text in a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from morula.atomic import write_text
from morula.errors import MorulaError

MAX_TABLE_BYTES = 2**29
MAX_TITLE_LINES = 100
"""How far down the header may be."""
SEPARATORS = ",;\t|"
MISSING = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "#N/A", "<NA>"]
UNITS = ("", "nan", "um", "um3", "frame", "min")
"""What a row of units below the header holds."""
GUARD = "'"
"""Before a cell, this makes a spreadsheet take it as text."""
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
NOT_PLAIN_TEXT = re.compile(
    rf"[\s=+\-@'].*|.*\s|[\d.,:/ e+%-]*\d[.%]?|{_MONTH}[ -]?\d+|\d+[ -]?{_MONTH}|true|false|inf|infinity"
    rf"|{'|'.join(MISSING[1:])}",
    re.IGNORECASE | re.DOTALL,
)
"""Text that a spreadsheet, or the reader here, would take for a formula, a number, a date (Oct4) or an empty cell."""


class MissingColumnsError(MorulaError):
    """The table is of another kind than was asked for."""


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """Read a table as people save it. The named columns are found in any letter case, and returned as named.

    A column of numbers is numeric. One that holds anything else stays text: see `numbers`.
    """
    lines = io.StringIO(_text(path), newline="").readlines()
    header, separator, names = _header(path, lines, required, optional)
    body = "".join(lines[header + 1 :])
    try:
        # The spare column takes what follows a separator at the end of a row, and shows rows that are too long.
        table = pd.read_csv(
            io.StringIO(separator * len(names) + "\n" + body),
            sep=separator,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=MISSING,
            low_memory=False,
            float_precision="round_trip",
        )
        too_long = not isinstance(table.index, pd.RangeIndex) or table.iloc[:, -1].notna().any()
    except pd.errors.ParserError:
        too_long = True
    if too_long:
        rows = csv.reader(lines[header + 1 :], delimiter=separator)
        line = next((header + 1 + rows.line_num for row in rows if len(row) > len(names) and any(row[len(names) :])), 0)
        problem = (
            f"Line {line} of {path} has more cells than the header" if line else f"{path} has a ragged or open row"
        )
        raise MorulaError(f"{problem}. Check its separators and quotes, or save it again from a spreadsheet.")
    table = table.iloc[:, :-1].set_axis(names, axis="columns").dropna(how="all")
    table = table.loc[:, [bool(name) for name in names] & ~table.columns.duplicated()]
    if len(required) > 1 and (table[list(required)].dtypes == "str").sum() > 1:
        keys = table[list(required)].map(_key)
        repeats_header = (keys == list(map(_key, required))).all(axis=1)
        table = table[~(repeats_header | keys.isin(UNITS).all(axis=1) & (keys == "um").any(axis=1))]
    return pd.DataFrame({name: _typed(path, table[name], separator) for name in table}).reset_index(drop=True)


def numbers(path: Path, table: pd.DataFrame, name: str, *, whole: bool = False, empty: bool = False) -> pd.Series:
    """A column as floats, or an error that names its first wrong cell. `empty` allows empty cells."""
    values = pd.to_numeric(table[name], errors="coerce").astype(float)
    right = (values.abs() < 2**53) & ((values % 1 == 0) | (not whole)) | (table[name].isna() & empty)
    if not right.all():
        row = int((~right).argmax())
        found = "empty" if pd.isna(cell := table[name].iloc[row]) else f"'{cell}'"
        wanted = "a whole number" if whole else "a number"
        raise MorulaError(f"{path}: {name} is {found} in row {row + 1} below the header. Make it {wanted}.")
    return values


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a table atomically, so that its text stays text in a spreadsheet and `read_table` gives it back."""
    guarded = pd.DataFrame({_guarded(name): _written(table[name]) for name in table})
    # A lone carriage return in a cell is quoted only if it is part of the line ending.
    text = guarded.to_csv(index=False, float_format="%.7g", lineterminator="\r\n")
    parts = text.split('"')
    parts[::2] = [outside_quotes.replace("\r\n", "\n") for outside_quotes in parts[::2]]
    # Excel takes a file for UTF-8 only if it starts with this mark.
    write_text(path, ("" if text.isascii() else "\ufeff") + '"'.join(parts))


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise MorulaError(f"{path} is larger than {MAX_TABLE_BYTES // 2**20} MB. Split it, or drop some columns.")
        return path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise MorulaError(f"Cannot open {path}: {error.strerror}. Check the path and its permissions.") from error
    except UnicodeDecodeError as error:
        raise MorulaError(f'{path} is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".') from error


def _key(name: object) -> str:
    """What `z_um`, `Z (µm)` and `z [um]` have in common."""
    plain = unicodedata.normalize("NFKC", str(name)).casefold().replace("\N{GREEK SMALL LETTER MU}", "u")
    return re.sub(r"[\W_]", "", plain)


def _header(
    path: Path, lines: list[str], required: Sequence[str], optional: Sequence[str]
) -> tuple[int, str, list[str]]:
    """The header's line, the separator and the columns' names."""
    wanted = {_key(name): name for name in [*optional, *required]}
    needed = set(map(_key, required))
    candidates = [
        (
            number,
            separator,
            next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)),
        )
        for number, line in enumerate(lines[:MAX_TITLE_LINES])
        for separator in SEPARATORS
        if line.strip()
    ]
    if not candidates:
        raise MorulaError(f"{path} is empty. Give a table with the columns {', '.join(required)}.")
    number, separator, cells = max(
        candidates, key=lambda each: (len(needed & set(map(_key, each[2]))), -each[0], len(each[2]))
    )
    keys = list(map(_key, cells))
    if lacking := [name for name in required if _key(name) not in keys]:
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


def _typed(path: Path, column: pd.Series, separator: str) -> pd.Series:
    """Numbers that were typed in another way become numbers, and guarded text loses its guard."""
    if column.dtype != "str":
        whole = column.dtype == float and column.notna().all() and len(column) and (column.abs() < 2**53).all()
        return column.astype("int64") if whole and (column % 1 == 0).all() else column
    text = column.str.strip()
    text = text.mask(text.isin(MISSING))
    plain = text.str.replace("\N{MINUS SIGN}", "-").str.replace(r"(?<=\d)[\s'\u00a0\u202f](?=\d{3}\b)", "", regex=True)
    if not plain.dropna().str.fullmatch(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?").all():
        return text.str.removeprefix(GUARD)
    readings = [_reading(plain, decimal, group) for decimal, group in (".,", ",.")]
    possible = [values for values in readings if values is not None]
    if len(possible) == 2 and not possible[0].equals(possible[1]):
        example = text[possible[0].ne(possible[1]) & text.notna()].iloc[0]
        if separator != ";" or "." in example:
            raise MorulaError(
                f"{path}: '{example}' in the column {column.name} could be read in two ways. Save the numbers with "
                "a decimal point and no thousands separator."
            )
        return possible[1]  # Spreadsheets separate with semicolons where the comma is the decimal mark.
    return possible[0] if possible else text


def _reading(text: pd.Series, decimal: str, group: str) -> pd.Series | None:
    """The numbers, if every cell is one with this decimal mark and this thousands separator."""
    form = rf"[-+]?(?:\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?"
    if not (text.dropna().str.fullmatch(form) & text.dropna().str.match(r"[^eE]*\d")).all():
        return None
    return pd.to_numeric(text.str.replace(group, "").str.replace(decimal, ".").astype(object))


def _guarded(cell: object) -> object:
    return GUARD + cell if isinstance(cell, str) and NOT_PLAIN_TEXT.fullmatch(cell) else cell


def _written(column: pd.Series) -> pd.Series:
    if pd.api.types.is_float_dtype(column):
        known = column.dropna()
        # Labels are floats in a column that has empty cells, and must not be rounded.
        return column.astype("Int64") if ((known.abs() < 2**53) & (known % 1 == 0)).all() else column
    return column if pd.api.types.is_numeric_dtype(column) else column.astype(object).map(_guarded)
