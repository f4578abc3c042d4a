"""What each nucleus's whole track says about it."""

import numpy as np
import pandas as pd

from morula.arrays import Bools, Floats
from morula.track.links import Links
from morula.track.nodes import Nodes

OUTGROWN = 3.0
"""The factor by which the count of nuclei has grown when most cells have divided twice."""


class Tracks:
    """Arrays with a row for each nucleus."""

    def __init__(self, nodes: Nodes, links: Links) -> None:
        self._track = links.first
        self.length = np.bincount(self._track)[self._track]
        self.orphan: Bools = ~links.newborn[links.first] & ~links.divides[links.last] & ~links.false
        """Whether the track neither starts nor ends with a division."""
        grown = nodes.usual(nodes.counts[nodes.frame].astype(float))
        self.idle: Bools = self.orphan & (grown[links.last] >= OUTGROWN * grown[links.first])
        """Whether it stays so while the others go through two rounds of division."""

    def all(self, true: Bools) -> Bools:
        """Whether something holds for every nucleus of the track."""
        always: Bools = np.bincount(self._track, ~true)[self._track] == 0
        return always

    def median(self, values: Floats) -> Floats:
        """The median of the values along the track."""
        return self.quantile(values, 0.5)

    def quantile(self, values: Floats, share: float) -> Floats:
        """A quantile of the values along the track."""
        return pd.Series(values).groupby(self._track).transform("quantile", share).to_numpy()
