"""What a person should check, and why."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.arrays import Bools
from morula.lineage import NOT_CELLS, Nucleus, Status
from morula.track.debris import LASTING_FRAMES
from morula.track.events import EventKind, Events
from morula.track.links import Links
from morula.track.nodes import NONE, Nodes
from morula.track.pins import Constraints
from morula.track.review.gaps import Gap
from morula.track.solver.rivals import Rivals
from morula.track.tracks import Tracks

WORTH_A_LOOK = 0.02
"""The least doubt that earns a row."""
LEAST_DOUBT = {"start": 0.6, "merged": 0.5, "turn": 0.5, "idle": 0.5, "end": 0.4, "split": 0.3, "gap": 0.3}
"""The doubt of each kind of row, which ranks it. Cells seldom come and go, and a bridged label is still wrong."""
NOT_A_CELL_DOUBT = 0.1
"""The doubt of a polar body or of debris. It is low, as their size seldom misleads."""

Fix = Literal["", "link", "sister", "unlink", "spurious", "cell", "polar_body", "merge", "split", "add"]


class Doubt(NamedTuple):
    """A row of the review table."""

    t: int
    label: int
    doubt: float
    kind: str
    reason: str
    fix: Fix
    other_t: int | None
    other_label: int | None
    z_um: float
    y_um: float
    x_um: float


def review_table(rows: Iterable[Doubt]) -> pd.DataFrame:
    """The review, most doubtful first. Of the rows about one thing, the first stays, with their greatest doubt."""
    table = pd.DataFrame(rows, columns=Doubt._fields)
    table = table.astype({"t": int, "label": int, "doubt": float, "other_t": "Int64", "other_label": "Int64"})
    same = ["t", "kind", "z_um", "y_um", "x_um"]
    table["doubt"] = table.groupby(same)["doubt"].transform("max").round(3)
    table = table.drop_duplicates(same)
    return table.sort_values(["doubt", *same], ascending=[False] + [True] * len(same), ignore_index=True)


def _row(nodes: Nodes, row: int, doubt: float, kind: str, reason: str, fix: Fix = "", other: int = NONE) -> Doubt:
    other_key = (None, None) if other == NONE else nodes.keys[other]
    return Doubt(*nodes.keys[row], doubt, kind, reason, fix, *other_key, *nodes.position[row])


def _name(nodes: Nodes, row: int) -> str:
    return "nucleus {1} of frame {0}".format(*nodes.keys[row])


def named_nuclei(row: pd.Series) -> list[Nucleus]:
    """Give the nuclei that a row's reason names, in its order."""
    return [(int(t), int(label)) for label, t in re.findall(r"nucleus (\d+) of frame (\d+)", row["reason"])]


def rival_rows(nodes: Nodes, events: Events, rivals: Rivals, wanted: Bools) -> Iterator[Doubt]:
    """A row for each close contest among the `wanted` chosen events. Its fix is the runner-up."""
    told: set[tuple[int, ...]] = set()
    doubtful = np.flatnonzero(wanted & (rivals.doubt >= WORTH_A_LOOK) & (events.kind != EventKind.EXIT))
    importance = (
        rivals.doubt[doubtful]
        + (events.kind[doubtful] == EventKind.DIVISION)
        - (events.kind[doubtful] == EventKind.FALSE)
    )
    for event in doubtful[np.argsort(-importance, kind="stable")].tolist():
        if rivals.best[event] in told:
            continue
        rival, parent = events[np.array(rivals.best[event])], events.parent[event]
        fills = {child: k for k in range(len(rival)) for child in (rival.child[k], rival.sister[k])}
        children = [child for child in (events.child[event], events.sister[event]) if child != NONE]
        child = max(children, key=lambda each: rival.parent[fills[each]] != parent)
        kind, other = rival.kind[fills[child]], rival.parent[fills[child]]
        if kind == EventKind.DIVISION and other == parent:  # It only gains a sister, whose own row tells of that.
            continue
        told.add(rivals.best[event])

        fix: Fix
        if kind == EventKind.DIVISION:
            sister = rival.child[fills[child]] + rival.sister[fills[child]] - child
            fix, instead = (
                "sister",
                f"be a daughter of {_name(nodes, other)}, with {_name(nodes, sister)} as its sister",
            )
        elif kind == EventKind.LINK:
            fix, instead = "link", f"be the same cell as {_name(nodes, other)}"
        elif kind == EventKind.FALSE:
            fix, other, instead = "spurious", NONE, "be no nucleus at all, or a piece of the one beside it"
        elif events.kind[event] == EventKind.FALSE:
            fix, instead = "cell", "be a cell that has just come into view"
        else:
            fix, other, instead = "unlink", parent, "be a cell that has just come into view"
        topic, now = {
            EventKind.LINK: ("link", f"Linked to {_name(nodes, parent)}"),
            EventKind.DIVISION: ("division", f"Taken for a daughter of {_name(nodes, parent)}"),
            EventKind.ENTRY: (
                "start",
                "A track starts here with no parent" if nodes.frame[child] else "Taken for a cell",
            ),
            EventKind.FALSE: ("spurious", "Left out as not a nucleus"),
        }[events.kind[event]]
        yield _row(nodes, child, rivals.doubt[event], topic, f"{now}, but it could {instead}.", fix, other)


def lineage_rows(
    nodes: Nodes, links: Links, status: NDArray[np.object_], gaps: Sequence[Gap], close_call: Bools, pins: Constraints
) -> Iterator[Doubt]:
    """Rows for what is unusual in the lineage itself, less what a person has accepted."""

    def row(at: int, kind: str, reason: str, fix: Fix = "", other: int = NONE) -> Doubt:
        return _row(nodes, at, LEAST_DOUBT.get(kind, NOT_A_CELL_DOUBT), kind, reason, fix, other)

    cell = ~pd.Series(status).isin(NOT_CELLS).to_numpy()
    unpinned = ~(pins.real | pins.false)[:-1]
    for at in np.flatnonzero(cell & unpinned & (links.parent == NONE) & (nodes.frame > 0)).tolist():
        yield row(at, "start", "A track starts here with no parent. A division or a link may have been missed.")
    for at in np.flatnonzero(
        cell & unpinned & (links.children[:, 0] == NONE) & (nodes.frame < nodes.frames - 1)
    ).tolist():
        fate = "shrinks and is taken to die" if status[at] == Status.DEATH else "died, left the field or was lost"
        yield row(at, "end", f"The track ends here: the cell {fate}.")
    for at in np.flatnonzero(unpinned & (status == Status.SPLIT) & cell[nodes.neighbours[:, 0]]).tolist():
        host = nodes.neighbours[at, 0]
        yield row(at, "split", f"Looks like a piece of {_name(nodes, host)}, so it is not counted.", "merge", host)
    tracks = Tracks(nodes, links)
    # What is seen only briefly can be a cell only as a part of another's track, and then a rival tells of it.
    lasting = tracks.length >= min(LASTING_FRAMES, nodes.frames)
    accepted = np.isin(links.first, links.first[pins.polar_body[:-1]])
    for kind, reason in (
        (Status.POLAR_BODY, "Small, at the embryo's edge and never dividing: taken for a polar body, and not counted."),
        (Status.DEBRIS, "Too small or too far from the embryo to be a cell's nucleus, so it is not counted."),
    ):
        for at in np.flatnonzero((status == kind) & (links.parent == NONE) & ~accepted & unpinned & lasting).tolist():
            yield row(at, kind.value, reason, "cell")
    for at in np.flatnonzero(cell & tracks.idle & tracks.all(unpinned) & (links.parent == NONE)).tolist():
        yield row(at, "idle", "Counted as a cell, but it never divides while the others do so twice.", "polar_body")
    for gap in gaps:
        z, y, x = gap.place
        if cell[gap.child] and gap.host != NONE and unpinned[gap.host]:
            reason = f"This label seems to cover two nuclei: the cell of {_name(nodes, gap.parent)} should be here too."
            yield row(gap.host, "merged", reason, "split", gap.parent)._replace(z_um=z, y_um=y, x_um=x)
        elif cell[gap.child] and gap.host == NONE and pins.parent[gap.child] == NONE:
            reason = f"A nucleus is missing here, between {_name(nodes, gap.parent)} and {_name(nodes, gap.child)}."
            missing = row(gap.child, "gap", reason, "add", gap.parent)
            yield missing._replace(t=nodes.times[gap.frame], label=0, z_um=z, y_um=y, x_um=x)
    for frame in np.flatnonzero(close_call).tolist():
        rows = np.r_[nodes.rows(frame)]
        if (pins.parent[rows] == NONE).all() and unpinned[rows].all():
            at = rows[np.argmax(cell[rows] & (links.parent[rows] != NONE))]
            yield row(at, "turn", "How the embryo turned before this frame is unclear. Check a few of its links.")
