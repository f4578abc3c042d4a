"""From links to the tables that users read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from morula.arrays import Bools, Floats, Rows
from morula.lineage import KEY, NOT_CELLS, PARENT, Lineage, Status
from morula.register.transforms import transform_table
from morula.track.links import Links
from morula.track.nodes import NONE, Nodes
from morula.track.pins import Constraints
from morula.track.poses import registered
from morula.track.review.gaps import find_gaps
from morula.track.review.rows import Doubt, lineage_rows, review_table
from morula.track.review.statuses import find_statuses


@dataclass(frozen=True)
class Tracking:
    """A lineage, with the embryo's turns and what a person should check."""

    lineage: Lineage
    """The nuclei as given, with `parent_t, parent_label, link_probability, status, track`."""
    transforms: pd.DataFrame
    """A row for each frame that has nuclei: see `morula.register.transforms`."""
    review: pd.DataFrame
    """What a person should check, most doubtful first: see `morula.track.review.rows.Doubt`."""
    notes: tuple[str, ...] = ()
    """Sentences for the user, such as which of several embryos was tracked."""


@dataclass(frozen=True)
class Solution:
    """One embryo's tracking as arrays, before it becomes tables."""

    nodes: Nodes
    poses: Floats
    close_call: Bools
    links: Links
    probability: Floats
    """The chance that each nucleus's link to its parent is right."""
    contests: Sequence[Doubt]

    def tracking(self, pins: Constraints, others: pd.DataFrame, notes: Sequence[str]) -> Tracking:
        """`others` are the nuclei of other embryos."""
        nodes, links, position = self.nodes, self.links, registered(self.nodes, self.poses)
        gaps = find_gaps(nodes, self.poses, position, links)
        status = find_statuses(nodes, position, links, gaps, pins)
        linked = links.parent != NONE
        table = with_parents(nodes.table, links.parent).assign(
            link_probability=np.where(linked, np.where(pins.parent[:-1] == NONE, self.probability, 1), np.nan),
            status=pd.array(status, "str"),
        )
        if len(others):
            table = pd.concat([table, others.assign(status=Status.OTHER_EMBRYO.value)])

        step = pd.Series(np.linalg.norm(position - position[links.parent], axis=1)).where(links.previous != NONE)
        transforms = transform_table(
            nodes.times, self.poses, step.groupby(nodes.frame).median().to_numpy(), self.close_call
        )

        pieces = {nodes.keys[at] for at in np.flatnonzero(status == Status.SPLIT)}

        def matters(row: Doubt) -> bool:
            """Whether a doubt is open: no person has decided it, and no row of a piece or of debris covers it."""
            at = nodes.row_of[row.t, row.label]
            if row.kind == "spurious":
                return bool(status[at] == Status.SPURIOUS and not pins.false[at])
            decided = pins.real[at] if row.kind == "start" else pins.parent[at] != NONE
            return not (decided or status[at] in NOT_CELLS or (row.other_t, row.other_label) in pieces)

        rows = [*filter(matters, self.contests), *lineage_rows(nodes, links, status, gaps, self.close_call, pins)]
        return Tracking(Lineage(table), transforms, review_table(rows), tuple(notes))


def with_parents(nuclei: pd.DataFrame, parent: Rows) -> pd.DataFrame:
    """The table with the columns that name these rows of it as parents."""
    names = [pd.arrays.IntegerArray(nuclei[column].to_numpy(np.int64)[parent], parent == NONE) for column in KEY]
    return nuclei.assign(**dict(zip(PARENT, names, strict=True)))
