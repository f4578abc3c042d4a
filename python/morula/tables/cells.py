"""Between the text of a cell and its value."""

import math
import re
from pathlib import Path
from typing import Any

import pandas as pd

from morula.errors import MorulaError

MISSING = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "#N/A", "<NA>"]
EXACT_BELOW = 2**53
"""A 64-bit float holds every whole number below this."""
GUARD = "'"
"""Before a cell, this makes a spreadsheet take it as text."""
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
NOT_PLAIN_TEXT = re.compile(
    rf"[\s=+\-@'].*|.*\s|(?!e)[\d.,:/ e+%-]*\d[.%]?|{_MONTH}[ -]?\d+|\d+[ -]?{_MONTH}|true|false|inf|infinity"
    rf"|{'|'.join(MISSING[1:])}",
    re.IGNORECASE | re.DOTALL,
)
"""Text that a spreadsheet, or the reader here, would take for a formula, a number, a date (Oct4) or an empty cell."""


def numbers(
    path: Path, table: pd.DataFrame, name: str, *, whole: bool = False, empty: bool = False, above: float = -math.inf
) -> pd.Series:
    """A column as floats, or an error that names its first wrong cell. `empty` allows empty cells."""
    values = pd.to_numeric(table[name], errors="coerce").astype(float)
    right = (values > above) & (values.abs() < EXACT_BELOW) & ((values % 1 == 0) | (not whole))
    right |= table[name].isna() & empty
    if not right.all():
        row = int((~right).argmax())
        found = "empty" if pd.isna(cell := table[name].iloc[row]) else f"'{cell}'"
        wanted = "a whole number" if whole else "a number"
        if above > -math.inf:
            wanted += f" from {above + 1:g}" if whole else f" above {above:g}"
        raise MorulaError(f"{path}: {name} is {found} in row {row + 1} below the header. Make it {wanted}.")
    return values


def text_of(cell: Any) -> str:
    """A cell as a name. The reader makes numbers of names such as 230719, and floats of them beside an empty cell."""
    return "" if pd.isna(cell) else str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def guarded(cell: object) -> object:
    return GUARD + cell if isinstance(cell, str) and NOT_PLAIN_TEXT.fullmatch(cell) else cell


def typed(path: Path, column: pd.Series, separator: str) -> pd.Series:
    """Numbers that were typed in another way become numbers, and guarded text loses its guard."""
    if column.dtype != "str":
        whole = column.dtype == float and column.notna().all() and len(column) and (column.abs() < EXACT_BELOW).all()
        return column.astype("int64") if whole and (column % 1 == 0).all() else column
    text = column.str.strip()
    text = text.mask(text.isin(MISSING))
    plain = (
        text.str.normalize("NFKC")
        .str.replace("\N{MINUS SIGN}", "-")
        .str.replace(r"(?<=\d)[\s'\u00a0\u202f](?=\d{3}\b)", "", regex=True)
    )
    if not plain.dropna().str.fullmatch(r"[-+]?[0-9.,]+(?:[eE][-+]?[0-9]+)?").all():
        return text.mask(column.str.startswith(GUARD), column.str.removeprefix(GUARD))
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
