"""Mending a nucleus that stays split in two for some frames.

The solver takes a piece in one frame for false. Pieces in several frames look to it like a short second track.
"""

import numpy as np

from morula.track.links import Links
from morula.track.pins import Constraints
from morula.track.scene import NONE, TOUCHING, Scene

LONGEST_SPLIT_FRAMES = 8


def mend_splits(scene: Scene, links: Links, pins: Constraints) -> Links:
    """Where one track becomes two that touch, and then one again, the larger piece carries it; the other is false."""
    parent, false = links.parent.copy(), links.false.copy()
    pinned = (pins.real | (pins.parent != NONE) | (pins.child_count > 0))[:-1]
    size = np.zeros(scene.size) if scene.log_volume is None else scene.log_volume
    nearest, ends = scene.neighbours[:, 0], (links.children[:, 0] == NONE) & ~links.false
    mended = np.zeros(scene.size, bool)

    def touch(a: int, b: int) -> bool:
        return NONE not in (a, b) and nearest[a] == b and scene.touching[a, 0] > TOUCHING

    for end in np.flatnonzero(ends & (scene.touching[:, 0] > TOUCHING) & (scene.frame < scene.frames - 1)):
        pairs = [(end, nearest[end])]
        while touch(*links.previous[list(pairs[-1])]) and len(pairs) <= LONGEST_SPLIT_FRAMES:
            pairs.append(tuple(links.previous[list(pairs[-1])]))
        rows, after = np.array(pairs[::-1]), links.next[nearest[end]]
        before = set(links.parent[rows[0]].tolist()) - {NONE}
        # With a parent for each they are two cells; with a sister elsewhere, one of them is a true daughter.
        one_before = len(before) <= 1 and links.newborn[rows[0]].sum() != 1
        free = not (pinned | mended)[[*before, *rows.flat]].any()
        if after == NONE or not one_before or not free or len(pairs) > LONGEST_SPLIT_FRAMES:
            continue
        mended[rows] = True
        main = np.where(size[rows[:, 0]] > size[rows[:, 1]], rows[:, 0], rows[:, 1])
        parent[rows], false[rows] = NONE, True
        parent[np.r_[main, after]], false[main] = np.r_[before.pop() if before else NONE, main], False
    return Links(parent, false)
