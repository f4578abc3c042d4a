"""Tracking again after an edit, and changing only what the edit touches."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.ndimage import binary_dilation
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from morula.arrays import Bools, Floats, Rows
from morula.lineage import Nucleus, Pin, Status
from morula.register.pair import candidates
from morula.track.debris import never_born
from morula.track.estimate import Estimate
from morula.track.events import Events, came_from, went_to
from morula.track.links import Links
from morula.track.movie import checked, track
from morula.track.nodes import NONE, Nodes
from morula.track.pins import SKIPPED, Constraints, Decisions
from morula.track.poses import registered, revise_poses
from morula.track.previous import PreviousTracking
from morula.track.probabilities import link_probabilities
from morula.track.review.rows import rival_rows
from morula.track.solution import Solution, Tracking
from morula.track.solver.passes import run_pass
from morula.track.solver.rivals import find_rivals

PASSES = 2
"""Passes after an edit: one to follow it, and one with the costs fitted to what that found."""
OPEN_FRAMES, REFRESHED_FRAMES = 6, 2
"""The frames on each side of an edit whose links are weighed again, and whose probabilities are renewed."""
OPEN_NUCLEI, REFRESHED_NUCLEI = 120, 60
"""How many of each such frame's nuclei that is, nearest first: an edit in a crowd does not reach its far side."""
SLIGHT_SHARE = 0.02
"""An edit of fewer of a frame's nuclei cannot change how the embryo turned, unless a pinned link is in it."""
FRAME_UM = 20
"""The distance that one frame counts as, in finding the nearest earlier nucleus: about one spacing."""


class Tracker:
    """A tracked movie that follows edits. Making one solves nothing."""

    def __init__(
        self, nuclei: pd.DataFrame, tracking: Tracking, *, pins: Sequence[Pin] = (), embryo: int | None = None
    ) -> None:
        """`tracking` is what `track` or `update` gave for these nuclei and pins, or the same read back from files."""
        self.tracking, self._nuclei, self._pins, self._embryo = tracking, checked(nuclei), tuple(pins), embryo

    @staticmethod
    def warm_up() -> None:
        """Load the compiled registration now, so that the first edit does not wait for it."""
        candidates(np.eye(3), np.eye(3), 1.0)

    def update(self, nuclei: pd.DataFrame, pins: Sequence[Pin] = ()) -> Tracking:
        """Follow whatever differs in the whole table of nuclei and the whole list of pins."""
        nuclei = checked(nuclei)
        other = self._of_other_embryos(nuclei)
        if other.all() or self._nuclei.empty:
            self.tracking = track(nuclei, pins=pins, embryo=self._embryo)
        else:
            self.tracking = self._follow(Nodes(nuclei[~other].reset_index(drop=True)), nuclei[other], pins)
        self._nuclei, self._pins = nuclei, tuple(pins)
        return self.tracking

    def _follow(self, nodes: Nodes, others: pd.DataFrame, pins: Sequence[Pin]) -> Tracking:
        decisions = Decisions.of(pins, nodes.row_of, others)
        constraints, earlier = Constraints(nodes, decisions), PreviousTracking(nodes, self._nuclei, self.tracking)
        now, before = decisions.facts(), Decisions.of(self._pins, earlier.keys).facts()

        def named(facts: set[tuple[str, tuple[Nucleus, ...]]]) -> Bools:
            return np.isin(np.arange(nodes.size), [nodes.row_of.get(key, NONE) for _, keys in facts for key in keys])

        # A pin that the lineage already obeys changes no link, only how sure the links around it are.
        standing = earlier.links.events()
        broken = standing[~constraints.allow(standing) | (constraints.penalty(standing) > 0)]
        pinned = named(now - before)
        disobeys = np.isin(np.arange(nodes.size), np.r_[broken.parent, broken.child, broken.sister])
        touched = earlier.touched | named(before - now) | (pinned & disobeys)

        constraints.barren[:-1] |= never_born(nodes, earlier.links, constraints)
        is_slight = (np.bincount(nodes.frame, touched) < SLIGHT_SHARE * nodes.counts).all()
        linked = named({fact for fact in before | now if fact[0] == "link"})
        turning = touched & (not is_slight or (touched & linked).any())
        poses, close_call, matched = revise_poses(nodes, earlier.poses, earlier.close_call, turning, constraints)
        touched |= np.isin(nodes.frame, list(matched))
        solution = Solution(nodes, poses, close_call, earlier.links, earlier.probability, earlier.contests)
        if (touched | pinned).any():
            solution = _solve_again(solution, constraints, touched, touched | pinned, matched)
        notes = [note for note in self.tracking.notes if not note.startswith(SKIPPED)] + decisions.notes
        return solution.tracking(constraints, others, notes)

    def _of_other_embryos(self, nuclei: pd.DataFrame) -> Bools:
        """Whether each nucleus is another embryo's, as the nearest one of the last tracking was, in space and time."""
        earlier = self.tracking.lineage.nuclei
        other: Bools = (earlier["status"] == Status.OTHER_EMBRYO).to_numpy()
        if not other.any():
            return np.zeros(len(nuclei), bool)
        before, now = (
            each[["t", "z_um", "y_um", "x_um"]].to_numpy(float) * [FRAME_UM, 1, 1, 1] for each in (earlier, nuclei)
        )
        return other[KDTree(before).query(now)[1]]


def _solve_again(old: Solution, pins: Constraints, touched: Bools, edited: Bools, matched: dict[int, Rows]) -> Solution:
    """Weigh the links around `edited` nuclei again, and take the changes that reach `touched` ones.

    `matched` has the nearest links into frames that now turn otherwise, which replace the old ones as a start.
    """
    nodes, standing = old.nodes, old.links.events()
    # An event is open if it lies wholly near the edit, or has an edited nucleus.
    ends = np.stack([standing.parent, standing.child, standing.sister])
    rank = _rank_by_distance(nodes, old.poses, edited)
    around = _near(nodes, edited, OPEN_FRAMES) & (rank < OPEN_NUCLEI)
    is_open = np.r_[around, True][ends].all(0) | np.r_[edited, False][ends].any(0)
    parents, children = (np.isin(np.arange(nodes.size), rows) for rows in (ends[0, is_open], ends[1:, is_open]))
    start = old.links.parent.copy()
    for frame, partners in matched.items():
        start[np.isin(start, np.r_[nodes.rows(frame - 1)])] = NONE
        start[nodes.rows(frame)] = partners
    estimate = Estimate.of(Links(start, old.links.false))
    for _ in range(PASSES):
        found = run_pass(nodes, old.poses, estimate, pins, parents, children)
        estimate = found.estimate
    best = estimate.links.events()
    links = old.links.replaced(best[_connected(best, standing, touched)])

    changed = (links.parent != old.links.parent) | (links.false != old.links.false)
    beside = _near(nodes, edited, REFRESHED_FRAMES) & (rank < REFRESHED_NUCLEI)
    renewed = (beside | changed) & children & (links.parent == estimate.links.parent)
    rivals = find_rivals(found.events, found.chosen, found.excess)
    probability = np.where(renewed, link_probabilities(nodes, found, rivals, old.close_call), old.probability)
    contests = [row for row in old.contests if not renewed[nodes.row_of[row.t, row.label]]]
    contests += rival_rows(
        nodes, found.events, rivals, found.standing(links) & np.r_[renewed, False][found.events.child]
    )
    return replace(old, links=links, probability=probability, contests=contests)


def _near(nodes: Nodes, touched: Bools, frames: int) -> Bools:
    return binary_dilation(np.bincount(nodes.frame, touched) > 0, iterations=frames)[nodes.frame]


def _rank_by_distance(nodes: Nodes, poses: Floats, edited: Bools) -> Rows:
    """Each nucleus's least rank in its frame by distance from any edited one. It is 0 for all where many are edited."""
    rank = np.zeros(nodes.size, np.intp)
    if edited.sum() > REFRESHED_NUCLEI or nodes.counts.max() <= OPEN_NUCLEI:
        return rank
    position = registered(nodes, poses)
    for frame in np.unique(nodes.frame[_near(nodes, edited, OPEN_FRAMES)]):
        rows = nodes.rows(frame)
        rank[rows] = cdist(position[edited], position[rows]).argsort(axis=1).argsort(axis=1).min(axis=0)
    return rank


def _connected(new: Events, old: Events, touched: Bools) -> Bools:
    """The new events that share slots with a touched nucleus, directly or by way of other new and old events."""
    slots = Events.join(new, old).slots
    event, place = np.nonzero(slots != NONE)
    anchor = slots.max(1)
    graph = sparse.coo_array((np.ones(len(event)), (anchor[event], slots[event, place])), shape=(2 * len(touched),) * 2)
    part, rows = connected_components(graph, directed=False)[1], np.flatnonzero(touched)
    return np.isin(part[anchor[: len(new)]], part[np.r_[came_from(rows), went_to(rows)]])
