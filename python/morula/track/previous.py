"""The last tracking, carried over to the nuclei as they are after an edit."""

import numpy as np
import pandas as pd

from morula.arrays import Bools
from morula.lineage import KEY, NO_PARENT, POSITION, Status
from morula.register.transforms import poses_at
from morula.track.links import Links
from morula.track.nodes import NONE, Nodes
from morula.track.review.rows import Doubt
from morula.track.solution import Tracking

CONTEST_FIXES = ("link", "sister", "unlink", "spurious")
"""The solver gives the review's rows with these fixes, or about a spurious nucleus. The lineage gives the others."""


class PreviousTracking:
    """Arrays for the rows and frames of the new `Nodes`."""

    def __init__(self, nodes: Nodes, nuclei: pd.DataFrame, tracking: Tracking) -> None:
        """`nuclei` is the table that `tracking` was made from."""
        lineage, index = tracking.lineage, pd.MultiIndex.from_frame(nodes.table[KEY])
        status = lineage.nuclei["status"].to_numpy(object)
        ours = status != Status.OTHER_EMBRYO
        self.keys = set(zip(*(lineage.nuclei.loc[ours, column].tolist() for column in KEY), strict=True))
        old, new = lineage.index.get_indexer(index), index.get_indexer(lineage.index)
        kept = old != NONE
        old_parent = np.where(kept, lineage.parents[old], NO_PARENT)
        parent = np.where(old_parent == NO_PARENT, NONE, new[old_parent])
        alone = (old_parent == NO_PARENT) & (lineage.child_counts[old] == 0)
        self.links = Links(parent, kept & alone & np.isin(status, [Status.SPLIT, Status.SPURIOUS])[old])
        self.probability = lineage.nuclei["link_probability"].to_numpy(float, na_value=np.nan)[old]

        measures = [column for column in [*POSITION, "volume_um3"] if column in nuclei and column in nodes.table]
        before = nuclei[measures].to_numpy(float)[pd.MultiIndex.from_frame(nuclei[KEY]).get_indexer(index)]
        same = np.isclose(before, nodes.table[measures].to_numpy(float), rtol=1e-6, equal_nan=True).all(1)
        self.touched: Bools = ~kept | ~same | ((old_parent != NO_PARENT) & (parent == NONE))
        """Nuclei that are new or changed, or have lost their parent or a child."""
        bereft = new[lineage.parents[(new == NONE) & (lineage.parents != NO_PARENT)]]
        self.touched[bereft[bereft != NONE]] = True

        self.poses = poses_at(tracking.transforms, nodes.times)
        close = tracking.transforms.loc[tracking.transforms["close_call"].astype(bool), "t"]
        self.close_call: Bools = np.isin(nodes.times, close)
        review = tracking.review
        contests = review.loc[review["fix"].isin(CONTEST_FIXES) | (review["kind"] == "spurious"), list(Doubt._fields)]
        self.contests = [
            row
            for row in map(Doubt._make, contests.itertuples(index=False))
            if (row.t, row.label) in nodes.row_of
            and (pd.isna(row.other_t) or (row.other_t, row.other_label) in nodes.row_of)
        ]
