"""Intensities that another program measured, joined to a lineage."""

import numpy as np
import pandas as pd

from morula.lineage import KEY, Lineage

LEAST_PAIRS = 30
"""The fewest links over which a correlation is believed."""
LEAST_LIKENESS = 0.4
"""The correlation between a cell's successive values, each ranked in its frame, that chance does not reach."""


def join_intensities(lineage: Lineage, name: str, table: pd.DataFrame) -> Lineage:
    """`table` has `t,label,mean,volume_voxels`. The lineage gains `NAME_mean`, `NAME_total` and `volume_voxels`."""
    rows = lineage.nuclei[KEY].merge(table, how="left")
    own = [f"{name}_{kind}" for kind in ("net", "ratio")]
    nuclei = lineage.nuclei.drop(columns=own, errors="ignore")
    nuclei[f"{name}_mean"], nuclei[f"{name}_total"] = rows["mean"], rows["mean"] * rows["volume_voxels"]
    nuclei["volume_voxels"] = rows["volume_voxels"].fillna(nuclei.get("volume_voxels", np.nan))
    return Lineage(nuclei)


def follows_cells(lineage: Lineage, columns: list[str]) -> bool:
    """Whether any of these measures stays alike along a track.

    Labels count from 1 in every embryo, so the table of another embryo joins almost as well as the right one. But its
    values then jump from frame to frame.
    """
    nuclei, likeness = lineage.nuclei, []
    for column in columns:
        ranks = nuclei.groupby("t")[column].rank(pct=True).dropna()
        before = ranks.groupby(nuclei["track"]).shift().dropna()
        if len(before) >= LEAST_PAIRS and before.nunique() > 1 and ranks[before.index].nunique() > 1:
            likeness.append(ranks.corr(before))
    return max(likeness, default=1.0) >= LEAST_LIKENESS
