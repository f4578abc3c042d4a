"""The events that are worth weighing."""

from itertools import combinations

import numpy as np
from scipy.spatial import KDTree

from morula.track.events import Events, Kind
from morula.track.model import Model
from morula.track.scene import NONE, Mask, Rows

NEAREST = (6, 2, 1, 1, 1)
"""How many nuclei may be a nucleus's child in each of the following frames."""
LINK_CHOICES = 4
"""Of those in the next frame, how many may be the same cell. Daughters land further away."""
HOPELESS_NATS = 3.0
"""An event is dropped if ending and starting tracks instead would be this much cheaper."""


def propose(model: Model, open_parent: Mask, open_child: Mask) -> Events:
    """Events among the nuclei whose child, or whose parent, is still to be decided."""
    parents, children = np.flatnonzero(open_parent), np.flatnonzero(open_child)
    reachable = _reachable(model, parents, children)
    entry, exit_ = np.zeros((2, model.scene.size))
    entry[children], exit_[parents] = model.entry(children), model.exit(parents)

    row, column = np.nonzero(reachable != NONE)
    wanted = (column < LINK_CHOICES) | (column >= NEAREST[0])
    parent, child = parents[row[wanted]], reachable[row, column][wanted]
    links = Events.of(Kind.LINK, model.link(parent, child), parent, child)
    links = links[links.cost < exit_[parent] + entry[child] + HOPELESS_NATS]

    # One daughter may be missed at first, so the second comes from the next frame or the one after.
    pairs = np.array([pair for pair in combinations(range(sum(NEAREST[:2])), 2) if pair[0] < NEAREST[0]])
    parent, (child, sister) = np.repeat(parents, len(pairs)), reachable[:, pairs].reshape(-1, 2).T
    wanted = (child != NONE) & (sister != NONE)
    parent, child, sister = parent[wanted], child[wanted], sister[wanted]
    divisions = Events.of(Kind.DIVISION, model.division(parent, child, sister), parent, child, sister)
    divisions = divisions[divisions.cost < exit_[parent] + entry[child] + entry[sister] - HOPELESS_NATS]

    both = np.flatnonzero(open_parent & open_child)
    return Events.join(
        links,
        divisions,
        Events.of(Kind.ENTRY, entry[children], child=children),
        Events.of(Kind.EXIT, exit_[parents], parent=parents),
        Events.of(Kind.FALSE, model.false(both), both, both),
    )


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
