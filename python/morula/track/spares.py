"""Letting the whole-movie solve choose among the network's spare candidates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from morula.lineage import Pin
from morula.track.debris import Tracks
from morula.track.embryos import Anchor
from morula.track.links import Links
from morula.track.movie import checked, one_embryo, settle
from morula.track.nodes import NONE, SPARE, Mask, Scene, in_order
from morula.track.pins import Constraints, Decisions
from morula.track.poses import find_poses
from morula.track.probabilities import link_probabilities
from morula.track.solution import Outcome, Tracking
from morula.track.solver.rivals import find_rivals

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
    """As `track`, with those of the `spares` that the lineage needs, and a review of the labels alone.

    `nuclei` is not empty. `spares` has its columns and `SPARE`, and labels that their frames do not use.
    """
    accepted, others, _ = one_embryo(Scene(checked(nuclei)), 1 if embryo is None else embryo, anchor)
    decisions = Decisions.of(pins, accepted.row_of, others)
    poses, close_call, nearest = find_poses(accepted, Constraints(accepted, decisions))

    scene = Scene(in_order(pd.concat([accepted.table, spares[spares["t"].isin(accepted.times)]])))
    parent, rows = np.full(scene.size, NONE), np.flatnonzero(~scene.spare)
    parent[rows] = np.r_[rows, NONE][nearest.parent]
    found, poses = settle(scene, poses, Links(parent, scene.spare), Constraints(scene, decisions))
    probability = link_probabilities(scene, found, find_rivals(found.events, found.chosen, found.excess), close_call)

    links = found.belief.links
    kept = ~scene.spare | _vouched_for(scene, links)
    parent = np.r_[np.where(kept, np.cumsum(kept) - 1, NONE), NONE][links.parent[kept]]
    chosen = Scene(scene.table[kept].drop(columns=SPARE).reset_index(drop=True))
    outcome = Outcome(chosen, poses, close_call, Links(parent, links.false[kept]), probability[kept], [])
    return outcome.tracking(Constraints(chosen, decisions), others, [])


def _vouched_for(scene: Scene, links: Links) -> Mask:
    """Whether each nucleus is in a track that does not rest on spares alone."""
    tracks = Tracks(scene, links)
    share = np.bincount(links.first, scene.spare)[links.first] / tracks.length
    return np.asarray(~links.false & np.where(tracks.orphan, share <= ORPHANS_SPARES, share < 1))
