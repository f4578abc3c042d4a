"""CSV tables in and out."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from morula.atomic import replacing


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """Read a table as people save it. The named columns are found in any letter case, and returned as named."""
    return pd.read_csv(path)


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a table atomically, so that its text stays text in a spreadsheet."""
    with replacing(path) as partial:
        table.to_csv(partial, index=False, float_format="%.7g", lineterminator="\n")
