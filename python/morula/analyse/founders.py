"""What each cell of the first frame has become at the end."""

import pandas as pd

from morula.analyse.composition import class_names, share
from morula.analyse.embryo import ICM, TE
from morula.analyse.position import INSIDE


def describe_founders(cells: pd.DataFrame, signals: list[str]) -> pd.DataFrame:
    """A row for the root of each tree, indexed by its track. One that `appears` later follows a broken link."""
    roots = cells[cells.index == cells["founder_track"]]
    table = roots[["name", "first_t", "first_label", "appears", "stage", "division_t"]].copy()
    last = cells["last_t"] == cells["last_t"].max()
    final = cells[last & ~cells["excluded"]]
    counted = {"cells_last": last, "lost_cells": cells["lost"], "dead_cells": cells["dies"]}
    counted["excluded_cells"] = last & cells["excluded"]
    if "last_position" in cells and final["last_position"].count():
        counted["inside_cells"] = final["last_position"] == INSIDE
    if fated := bool((fates := final["fate"]).count()):
        counted |= {"icm_cells": fates == ICM, "te_cells": fates == TE, "unknown_fates": fates.isna()}
    for name, (kinds, possible) in class_names(final, signals).items():
        if kinds.count():
            counted |= {f"{kind}_cells": kinds == kind for kind in possible}
            counted |= {f"{name}_unclassed": kinds.isna()} if name in signals else {}
    for name, which in counted.items():
        table[name] = which.groupby(cells["founder_track"]).sum().reindex(table.index, fill_value=0)
    if fated:
        table["icm_share"] = fates.groupby(final["founder_track"]).agg(lambda own: share(own, ICM)).astype(float)
        table["share_of_icm"] = table["icm_cells"] / (table["icm_cells"].sum() or float("nan"))
    return table.rename_axis("founder_track")
