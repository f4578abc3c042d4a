"""The events that are worth weighing."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.spatial import KDTree

from morula.track.events import Events, Kind
from morula.track.model import Model
from morula.track.pins import Constraints
from morula.track.scene import NONE, Mask, Rows

NEAREST = (7, 2, 2, 1, 1, 1)
"""How many nuclei may be a nucleus's child in each of the following frames."""
LINK_CHOICES = 5
"""Of those in the next frame, how many may be the same cell. Daughters land further away."""
LOPSIDED = 1.5
"""Spacings from a mother to the middle of her daughters, beyond which a division is not weighed."""
HOPELESS_NATS = 3.0
"""An event is dropped if ending and starting tracks instead would be this much cheaper."""


def propose(model: Model, pins: Constraints, open_parent: Mask, open_child: Mask) -> Events:
    """The allowed events among the nuclei whose child, or whose parent, is to be decided."""
    scene = model.scene
    parents, children = np.flatnonzero(open_parent), np.flatnonzero(open_child)
    both = np.flatnonzero(open_parent & open_child)
    entry, exit_ = np.zeros((2, scene.size))
    entry[children], exit_[parents] = model.entry(children), model.exit(parents)
    reachable = _reachable(model, parents, children)
    _put_pinned_first(reachable, parents, children, pins)
    pinned = (pins.child_count > 0) | pins.divides

    row, column = np.nonzero(reachable != NONE)
    wanted = (column < LINK_CHOICES) | (column >= NEAREST[0])
    parent, child = parents[row[wanted]], reachable[row, column][wanted]
    links = Events.of(Kind.LINK, model.link(parent, child), parent, child)
    links = links[(links.cost < exit_[parent] + entry[child] + HOPELESS_NATS) | pinned[parent]]

    # One daughter may be missed at first, so the second comes from the next frame or the one after.
    first, second = np.array([pair for pair in combinations(range(sum(NEAREST[:2])), 2) if pair[0] < NEAREST[0]]).T
    offset = ((model.position[reachable] - model.motion.ahead[parents, None]) / scene.spacing[parents, None, None]).T
    balanced = sum((axis[first] + axis[second]) ** 2 for axis in offset).T < (2 * LOPSIDED) ** 2
    wanted = (balanced | pinned[parents, None]) & (reachable[:, first] != NONE) & (reachable[:, second] != NONE)
    row, pair = np.nonzero(wanted)
    parent, child, sister = parents[row], reachable[row, first[pair]], reachable[row, second[pair]]
    divisions = Events.of(Kind.DIVISION, model.division(parent, child, sister), parent, child, sister)
    divisions = divisions[(divisions.cost < exit_[parent] + entry[child] + entry[sister]) | pinned[parent]]

    events = Events.join(
        links,
        divisions,
        Events.of(Kind.ENTRY, entry[children], child=children),
        Events.of(Kind.EXIT, exit_[parents], parent=parents),
        Events.of(Kind.FALSE, model.false(both), both, both),
    )
    events = events[pins.allow(events)]
    return replace(events, cost=events.cost + pins.penalty(events))


def _reachable(model: Model, parents: Rows, children: Rows) -> Rows:
    """For each parent, the `NEAREST` children in each of the following frames, side by side."""
    scene = model.scene
    reachable = np.full((len(parents), sum(NEAREST)), NONE)
    columns = np.r_[0, np.cumsum(NEAREST)]
    parent_bounds, child_bounds = np.searchsorted(parents, scene.bounds), np.searchsorted(children, scene.bounds)
    for frame in np.unique(scene.frame[children]):
        here = children[child_bounds[frame] : child_bounds[frame + 1]]
        tree, rows = KDTree(model.position[here]), np.r_[here, NONE]
        for back, count in enumerate(NEAREST[:frame]):
            those = slice(parent_bounds[frame - back - 1], parent_bounds[frame - back])
            _, found = tree.query(model.motion.ahead[parents[those]], count)
            reachable[those, columns[back] : columns[back + 1]] = rows[found].reshape(-1, count)
    return reachable


def _put_pinned_first(reachable: Rows, parents: Rows, children: Rows, pins: Constraints) -> None:
    """A pinned child is within reach however far away it is."""
    for child in children[pins.parent[children] != NONE]:
        row = reachable[np.searchsorted(parents, pins.parent[child])]
        row[:] = np.r_[child, row[row != child]][: len(row)]
