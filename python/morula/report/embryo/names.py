"""What the pages call a cell."""

import pandas as pd


def cell_names(cells: pd.DataFrame) -> list[str]:
    """Give the name of each row's cell. The rows may be cells or nuclei."""
    return [f"Track {track}" for track in cells["track"]]
