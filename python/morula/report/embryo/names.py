"""What the pages call a cell."""

import pandas as pd

from morula.lineage.names import NAME


def cell_names(cells: pd.DataFrame) -> list[str]:
    """Give the name of each row's cell. The rows may be cells or nuclei."""
    return cells[NAME].tolist()
