"""A table's cell as a name."""

from typing import Any

import pandas as pd


def text_of(cell: Any) -> str:
    """A reader makes numbers of names such as 230719, and floats of them in a column with an empty cell."""
    return "" if pd.isna(cell) else str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
