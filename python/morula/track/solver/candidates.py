"""The events that are worth weighing."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from morula.arrays import Bools, Rows
from morula.track.costs.model import CostModel
from morula.track.events import EventKind, Events
from morula.track.nodes import NONE
from morula.track.pins import Constraints
from morula.track.solver.solve import rough_prices

NEAREST = (7, 3, 2, 1, 1, 1)
"""How many nuclei may be a nucleus's child in each of the following frames."""
LINK_CHOICES = 5
"""How many of those in the next frame may be the same cell. Daughters land further away."""
LOPSIDED = (1.2, 0.6)
"""The spacings from a mother to the middle of her daughters, beyond which a division is not weighed: if both are in the
next frame, and if not."""
HOPELESS_NATS = 9.0
"""An event is dropped if it costs this much more than its slots are worth in a lineage without divisions."""
MOTHERS_AT_ONCE = 2000
"""So many mothers' divisions are weighed together, which bounds the memory."""


def propose(model: CostModel, pins: Constraints, open_parent: Bools, open_child: Bools) -> Events:
    """The allowed events among the nuclei whose child, or whose parent, is to be decided."""
    parents, children = np.flatnonzero(open_parent), np.flatnonzero(open_child)
    both = np.flatnonzero(open_parent & open_child)
    reachable = _reachable(model, parents, children)
    _put_pinned_first(reachable, parents, children, pins)
    row, column = np.nonzero(reachable != NONE)
    wanted = (column < LINK_CHOICES) | (column >= NEAREST[0])
    parent, child = parents[row[wanted]], reachable[row, column][wanted]
    simple = Events.join(
        Events.of(EventKind.LINK, model.link(parent, child), parent, child),
        Events.of(EventKind.ENTRY, model.entry(children), child=children),
        Events.of(EventKind.EXIT, model.exit(parents), parent=parents),
        Events.of(EventKind.FALSE, model.false(both), both, both),
    )
    simple = simple[pins.allow(simple)]
    price = rough_prices(simple, 2 * model.nodes.size + 1)  # The last, zero, answers for NONE.
    pinned = (pins.child_count > 0) | pins.divides

    def hopeful(events: Events) -> Events:
        cheap = events.cost - price[events.slots].sum(1) < HOPELESS_NATS
        return events[cheap | pinned[events.parent] | (events.kind >= EventKind.ENTRY)]

    blocks = (slice(start, start + MOTHERS_AT_ONCE) for start in range(0, len(parents), MOTHERS_AT_ONCE))
    divisions = (_divisions(model, parents[block], reachable[block], pinned) for block in blocks)
    events = Events.join(hopeful(simple), *map(hopeful, divisions))
    events = events[pins.allow(events)]
    return replace(events, cost=events.cost + pins.penalty(events))


def _divisions(model: CostModel, mothers: Rows, reachable: Rows, pinned: Bools) -> Events:
    """The mother may be missed at the last, or a daughter at first, so daughters come from the next two frames."""
    first, second = np.triu_indices(sum(NEAREST[:2]), 1)
    offset = (model.position[reachable] - model.motion.ahead[mothers, None]) / model.nodes.spacing[mothers, None, None]
    lopsided = np.sqrt(sum((axis[first] + axis[second]) ** 2 for axis in offset.T)).T / 2
    wanted = (lopsided < np.where(second < NEAREST[0], *LOPSIDED)) | pinned[mothers, None]
    row, pair = np.nonzero(wanted & (reachable[:, first] != NONE) & (reachable[:, second] != NONE))
    mother, child, sister = mothers[row], reachable[row, first[pair]], reachable[row, second[pair]]
    return Events.of(EventKind.DIVISION, model.division(mother, child, sister), mother, child, sister)


def _reachable(model: CostModel, parents: Rows, children: Rows) -> Rows:
    """For each parent, the `NEAREST` children in each of the following frames, side by side."""
    nodes = model.nodes
    reachable = np.full((len(parents), sum(NEAREST)), NONE)
    columns = np.r_[0, np.cumsum(NEAREST)]
    parent_bounds, child_bounds = np.searchsorted(parents, nodes.bounds), np.searchsorted(children, nodes.bounds)
    for frame in np.unique(nodes.frame[children]):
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
