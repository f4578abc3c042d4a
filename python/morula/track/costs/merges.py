"""Two touching labels may be one nucleus split in two, or two nuclei that are one label in the next frame."""

from dataclasses import dataclass

import numpy as np

from morula.arrays import Floats
from morula.track.links import Links
from morula.track.nodes import TOUCHING, Nodes

LUMPING, PIECES_LUMPING = 0.1, 0.97
"""The chance that touching labels are one in the frame before or after: in general, and if one of them is false."""


@dataclass(frozen=True)
class Merges:
    """Each nucleus taken together with each of its two nearest neighbours."""

    chance: Floats
    shift: Floats
    """From the nucleus to the lump's centre."""
    gain: Floats
    """In log volume."""

    @classmethod
    def of(cls, nodes: Nodes, position: Floats, links: Links) -> "Merges":
        other = nodes.neighbours[:, :2]
        volume = np.zeros(nodes.size) if nodes.log_volume is None else nodes.log_volume
        gain = np.logaddexp(0, volume[other] - volume[:, None])
        pieces = (links.false[:, None] != links.false[other]) & (nodes.touching > TOUCHING)
        chance = np.where(pieces, PIECES_LUMPING, LUMPING * nodes.touching)
        chance[:, 1] *= 1 - chance[:, 0]
        return cls(chance, (position[other] - position[:, None]) * (1 - np.exp(-gain))[:, :, None], gain)

    @property
    def healing(self) -> Floats:
        """The shift that takes both pieces of a split nucleus to its centre."""
        healing: Floats = (self.shift * (self.chance > 0.5)[:, :, None]).sum(1)
        return healing
