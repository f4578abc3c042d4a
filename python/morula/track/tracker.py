"""Tracking again after an edit, and changing only what the edit touches."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.ndimage import binary_dilation
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from morula.lineage import Pin, Status
from morula.register.pair import candidates
from morula.track.costs.belief import Belief
from morula.track.earlier import Earlier
from morula.track.events import Events, came_from, went_to
from morula.track.links import Links
from morula.track.outcome import Outcome, Tracking, link_probabilities
from morula.track.pins import Constraints, Decisions
from morula.track.poses import revise_poses
from morula.track.review.rows import rival_rows
from morula.track.scene import NONE, Mask, Scene
from morula.track.solver.passes import run_pass
from morula.track.solver.rivals import find_rivals
from morula.track.whole import checked, track

PASSES = 2
OPEN_FRAMES, REFRESHED_FRAMES = 6, 2
"""On each side of an edit: where links are weighed again, and where probabilities and review rows are renewed."""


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
            self.tracking = self._follow(Scene(nuclei[~other].reset_index(drop=True)), nuclei[other], pins)
        self._nuclei, self._pins = nuclei, tuple(pins)
        return self.tracking

    def _follow(self, scene: Scene, others: pd.DataFrame, pins: Sequence[Pin]) -> Tracking:
        decisions = Decisions.of(pins, scene.row_of)
        constraints, earlier = Constraints(scene, decisions), Earlier(scene, self._nuclei, self.tracking)
        touched, standing = earlier.touched.copy(), earlier.links.events()
        for _, keys in decisions.facts() ^ Decisions.of(self._pins, earlier.keys).facts():
            touched[[scene.row_of[key] for key in keys if key in scene.row_of]] = True
        poses, close_call, matched = revise_poses(scene, earlier.poses, earlier.close_call, touched, constraints)
        touched |= np.isin(scene.frame, list(matched))
        links, probability, contests = earlier.links, earlier.probability, earlier.contests

        if touched.any():
            # An event is open if it lies wholly near the edit, or has a touched nucleus.
            ends = np.stack([standing.parent, standing.child, standing.sister])
            near = np.r_[_near(scene, touched, OPEN_FRAMES), True][ends].all(0) | np.r_[touched, False][ends].any(0)
            parents, children = (np.isin(np.arange(scene.size), rows) for rows in (ends[0, near], ends[1:, near]))
            start = links.parent.copy()
            for frame, partners in matched.items():
                start[np.isin(start, np.r_[scene.rows(frame - 1)])] = NONE
                start[scene.rows(frame)] = partners
            belief = Belief.of(Links(start, links.false))
            for _ in range(PASSES):
                found = run_pass(scene, poses, belief, constraints, parents, children)
                belief = found.belief
            best = belief.links.events()
            links = links.replaced(best[_connected(best, standing, touched)])
            changed = (links.parent != earlier.links.parent) | (links.false != earlier.links.false)

            rivals, agreed = find_rivals(found.events, found.chosen, found.excess), links.parent == belief.links.parent
            renewed = (_near(scene, touched, REFRESHED_FRAMES) | changed) & children & agreed
            probability = np.where(renewed, link_probabilities(scene, found, rivals, close_call), probability)
            contests = [row for row in contests if not renewed[scene.row_of[row.t, row.label]]]
            wanted = found.standing(links) & np.r_[renewed, False][found.events.child]
            contests += rival_rows(scene, found.events, rivals, wanted)
        notes = [note for note in self.tracking.notes if not note.startswith("A correction")] + decisions.notes
        return Outcome(scene, poses, close_call, links, probability, contests).tracking(constraints, others, notes)

    def _of_other_embryos(self, nuclei: pd.DataFrame) -> Mask:
        """As the nearest nucleus of the last tracking was, in the same frame or else in the nearest."""
        earlier = self.tracking.lineage.nuclei
        other: Mask = (earlier["status"] == Status.OTHER_EMBRYO).to_numpy()
        if not other.any():
            return np.zeros(len(nuclei), bool)
        before, now = (
            each[["t", "z_um", "y_um", "x_um"]].to_numpy(float) * [20, 1, 1, 1] for each in (earlier, nuclei)
        )
        return other[KDTree(before).query(now)[1]]


def _near(scene: Scene, touched: Mask, frames: int) -> Mask:
    return binary_dilation(np.bincount(scene.frame, touched) > 0, iterations=frames)[scene.frame]


def _connected(new: Events, old: Events, touched: Mask) -> Mask:
    """The new events that share slots with a touched nucleus, directly or by way of other new and old events."""
    slots = Events.join(new, old).slots
    event, place = np.nonzero(slots != NONE)
    anchor = slots.max(1)
    graph = sparse.coo_array((np.ones(len(event)), (anchor[event], slots[event, place])), shape=(2 * len(touched),) * 2)
    part, rows = connected_components(graph, directed=False)[1], np.flatnonzero(touched)
    return np.isin(part[anchor[: len(new)]], part[np.r_[came_from(rows), went_to(rows)]])
