"""Tables whose text stays text in a spreadsheet."""

from pathlib import Path

import pandas as pd

from morula.atomic import write_text
from morula.tables.cells import EXACT_BELOW, guarded


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a table atomically, so that its text stays text in a spreadsheet and `read_table` gives it back."""
    cells = pd.DataFrame({guarded(name): _written(table[name]) for name in table})
    # A lone carriage return in a cell is quoted only if it is part of the line ending.
    text = cells.to_csv(index=False, float_format="%.7g", lineterminator="\r\n")
    parts = text.split('"')
    parts[::2] = [outside_quotes.replace("\r\n", "\n") for outside_quotes in parts[::2]]
    # Excel takes a file for UTF-8 only if it starts with this mark.
    write_text(path, ("" if text.isascii() else "\ufeff") + '"'.join(parts))


def _written(column: pd.Series) -> pd.Series:
    if pd.api.types.is_float_dtype(column):
        known = column.dropna()
        # Labels are floats in a column that has empty cells, and must not be rounded.
        return column.astype("Int64") if ((known.abs() < EXACT_BELOW) & (known % 1 == 0)).all() else column
    return column if pd.api.types.is_numeric_dtype(column) else column.astype(object).map(guarded)
