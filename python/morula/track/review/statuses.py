"""What each nucleus is, judged from its whole track."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.lineage import Status
from morula.track.links import Links
from morula.track.pins import Constraints
from morula.track.review.gaps import Gap
from morula.track.scene import NONE, TOUCHING, Mask, Scene

SMALL = 0.33
"""Of the usual nucleus's volume. A cell's nucleus is smaller only around a division."""
OUTSIDE, STRAY = 1.0, 1.8
"""Times the usual distance from the embryo's middle: where polar bodies lie, and where no cell does."""
LONELY = 1.7
"""Spacings from any other nucleus."""
LASTING_FRAMES = 4
"""A polar body is seen for at least so long, or throughout a shorter movie."""
SHRUNK = 0.5
"""Of its earlier volume: a nucleus that ends so small has died, and not merely left the field."""


def find_statuses(scene: Scene, links: Links, gaps: Sequence[Gap], pins: Constraints) -> NDArray[np.object_]:
    tracks = _Tracks(scene, links)
    status = np.full(scene.size, Status.OK.value, object)
    status[[gap.child for gap in gaps]] = Status.AFTER_GAP.value
    status[links.false] = Status.SPURIOUS.value
    status[links.false & (scene.touching[:, 0] > TOUCHING) & ~links.false[scene.neighbours[:, 0]]] = Status.SPLIT.value
    status[[gap.host for gap in gaps if gap.host != NONE]] = Status.MERGED.value

    # Positions alone cannot tell: a table may list only some of the cells, and those at the edge look stray.
    if scene.log_volume is not None:
        ends = (links.children[:, 0] == NONE) & ~links.false & (scene.frame < scene.frames - 1)
        shrunk = scene.log_volume < tracks.quantile(scene.log_volume, 0.5) + np.log(SHRUNK)
        status[ends & shrunk] = Status.DEATH.value

        middle = pd.DataFrame(scene.position).groupby(scene.frame).transform("median").to_numpy()
        distance = np.linalg.norm(scene.position - middle, axis=1)
        height = tracks.quantile(distance / (scene.usual(distance) + 1e-9), 0.5)
        usual = pd.Series(scene.log_volume).groupby(scene.frame).transform("quantile", 0.6).to_numpy()
        # Not frame by frame: over days of cleavage, the cells' nuclei shrink towards a polar body's size.
        small = tracks.quantile(scene.log_volume, 0.75) - tracks.quantile(usual, 0.75) < np.log(SMALL)
        lonely = tracks.quantile(np.minimum(scene.distances[:, 1] / scene.spacing, 9), 0.5) > LONELY
        stray = (height > STRAY) & lonely & (scene.counts[scene.frame] > 4)
        free = tracks.orphan & ~links.false & tracks.all(~pins.cell[:-1])
        lasting = tracks.length >= min(LASTING_FRAMES, scene.frames)
        status[free & (small | stray)] = Status.DEBRIS.value
        status[free & small & lasting & (height > OUTSIDE) & (height < 2 * STRAY)] = Status.POLAR_BODY.value
    status[pins.dies[:-1]] = Status.DEATH.value
    latest_polar, latest_cell = (tracks.quantile((pins.recency * pin)[:-1], 1) for pin in (pins.polar_body, pins.cell))
    status[latest_polar > latest_cell] = Status.POLAR_BODY.value
    status[pins.false[:-1]] = Status.SPURIOUS.value
    return status


class _Tracks:
    """Answers about each nucleus's track."""

    def __init__(self, scene: Scene, links: Links) -> None:
        self._track = links.first
        self.length = np.bincount(self._track)[self._track]
        self.orphan: Mask = ~links.newborn[links.first] & ~links.divides[links.last]

    def all(self, true: Mask) -> Mask:
        always: Mask = np.bincount(self._track, ~true)[self._track] == 0
        return always

    def quantile(self, values: NDArray[np.float64], share: float) -> NDArray[np.float64]:
        return pd.Series(values).groupby(self._track).transform("quantile", share).to_numpy()
