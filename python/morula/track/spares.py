"""Letting the whole-movie solve choose among the network's spare candidates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from morula.arrays import Bools
from morula.lineage import Pin
from morula.track.embryos import Anchor
from morula.track.links import Links
from morula.track.movie import checked, one_embryo, settle
from morula.track.nodes import NONE, SPARE, Nodes, in_order
from morula.track.pins import Constraints, Decisions
from morula.track.poses import find_poses
from morula.track.probabilities import link_probabilities
from morula.track.solution import Solution, Tracking
from morula.track.solver.rivals import find_rivals
from morula.track.tracks import Tracks

ORPHANS_SPARES = 0.5
"""The most that spares may make up of a track that is neither born nor divides. More would make a cell of a haze."""


def track_with_spares(
    nuclei: pd.DataFrame,
    spares: pd.DataFrame,
    *,
    pins: Sequence[Pin] = (),
    embryo: int | None = None,
    anchor: Anchor | None = None,
) -> Tracking:
    """Track as `track` does, with those of the `spares` that the lineage needs, and review the labels alone.

    `nuclei` is not empty. `spares` has its columns and `SPARE`, and labels that their frames do not use.
    """
    accepted, others, _ = one_embryo(Nodes(checked(nuclei)), 1 if embryo is None else embryo, anchor)
    decisions = Decisions.of(pins, accepted.row_of, others)
    poses, close_call, nearest = find_poses(accepted, Constraints(accepted, decisions))

    nodes = Nodes(in_order(pd.concat([accepted.table, spares[spares["t"].isin(accepted.times)]])))
    parent, rows = np.full(nodes.size, NONE), np.flatnonzero(~nodes.spare)
    parent[rows] = np.r_[rows, NONE][nearest.parent]
    found, poses = settle(nodes, poses, Links(parent, nodes.spare), Constraints(nodes, decisions))
    probability = link_probabilities(nodes, found, find_rivals(found.events, found.chosen, found.excess), close_call)

    links = found.estimate.links
    kept = ~nodes.spare | _vouched_for(nodes, links)
    parent = np.r_[np.where(kept, np.cumsum(kept) - 1, NONE), NONE][links.parent[kept]]
    chosen = Nodes(nodes.table[kept].drop(columns=SPARE).reset_index(drop=True))
    solution = Solution(chosen, poses, close_call, Links(parent, links.false[kept]), probability[kept], [])
    return solution.tracking(Constraints(chosen, decisions), others, [])


def _vouched_for(nodes: Nodes, links: Links) -> Bools:
    """Whether each nucleus is in a track that does not rest on spares alone."""
    tracks = Tracks(nodes, links)
    share = np.bincount(links.first, nodes.spare)[links.first] / tracks.length
    return np.asarray(~links.false & np.where(tracks.orphan, share <= ORPHANS_SPARES, share < 1))
