"""What a click points at."""

from dataclasses import dataclass

from morula.images.regions import Point
from morula.lineage import Nucleus


@dataclass(frozen=True)
class Spot:
    """A point of one frame, in voxels."""

    t: int
    point: Point
    label: int = 0
    """The nucleus that is meant; 0 for none."""

    @property
    def nucleus(self) -> Nucleus:
        """The frame and label under the spot."""
        return self.t, self.label
